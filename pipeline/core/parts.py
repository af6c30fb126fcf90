"""The column by which a file says that it is only a part of its supplier's rows, such as those that were mended."""

from collections.abc import Iterable

import polars as pl

from pipeline.core.names import fold

REASONS = "What to mend"
_SIGNATURE = r"\(load ([0-9]{1,18})\)$"


def marks_part(header: str) -> bool:
    return fold(header) == fold(REASONS)


def own_headers(headers: Iterable[str]) -> list[str]:
    """The headers without the one that marks a part."""
    return [header for header in headers if not marks_part(header)]


def signed(reasons: str, load: int) -> str:
    """A cell of the column. It names the load, so that a part is known to be as old as that load's file."""
    return f"{reasons} (load {load})"


def load_named(cells: pl.Series) -> int | None:
    """The load that the first `signed` cell names."""
    return next(map(int, cells.str.extract(_SIGNATURE).drop_nulls()), None)
