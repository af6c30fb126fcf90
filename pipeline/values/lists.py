"""Cells that hold several values."""

from collections.abc import Callable

import polars as pl

from pipeline.core.names import SPACES
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, only, spread

# A cell is split on the first of these that it holds, so that a member may hold a later one.
_SEPARATORS = (r"\|", ";", r"[\r\n]", ",")
_BLANK = f"[{SPACES}]"


def split_cells(column: Column, is_one_member: Callable[[str], bool] | None = None) -> Column:
    """Every filled cell as a LIST of trimmed members. One with nothing but separators is empty."""
    pending = column.text.is_not_null() & ~column.is_kind(Kind.LIST)
    if not pending.any():
        return column
    text = only(column.text, pending)
    distinct = text.drop_nulls().unique()
    members = _members(distinct)
    if is_one_member:
        members = distinct.zip_with(pl.Series(map(is_one_member, distinct.to_list()), dtype=pl.Boolean), members)
    lists = column.put(pending, spread(text, distinct, members), Kind.LIST)
    return lists.put(lists.text.eq_missing(""), None, Kind.RAW)


def _members(text: pl.Series) -> pl.Series:
    members = text
    for separator in reversed(_SEPARATORS):
        holds = text.str.contains(separator)
        if holds.any():
            parts = text.str.replace_all(rf"{_BLANK}*{separator}(?:{_BLANK}|{separator})*", MEMBER_SEPARATOR)
            members = parts.zip_with(holds, members)
    return members.str.strip_chars(MEMBER_SEPARATOR)
