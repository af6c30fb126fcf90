"""The columns of a warning that is about several at once. It has no column of its own, and lists them as its value."""

from collections.abc import Iterable

import polars as pl

_BETWEEN = "\n"  # no header holds one


def as_one_value(headers: Iterable[str]) -> str:
    return _BETWEEN.join(dict.fromkeys(headers))


def columns_in(frames: Iterable[pl.DataFrame]) -> set[str]:
    """The headers that some issues with the whole file are about."""
    named = (column or value for frame in frames for column, value in frame.select("column", "value").iter_rows())
    return {header for headers in named if headers for header in headers.split(_BETWEEN)}
