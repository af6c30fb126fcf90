"""What a step changed, as a person would see it."""

import polars as pl

from pipeline.core.table import Column, Kind, Table


def predecessor(name: str, base: str | None, before: set[str], after: set[str]) -> str | None:
    """The column to compare with: the one of the same name, or the one that was renamed. A copy has none."""
    if name in before:
        return name
    return base if base is not None and base not in after else None


def predecessors(before: Table, after: Table) -> dict[str, str | None]:
    old_names, new_names = set(before.columns), set(after.columns)
    return {name: predecessor(name, column.base, old_names, new_names) for name, column in after.columns.items()}


def changed_cells(old: Column | None, new: Column) -> pl.Series | None:
    """The mask of the cells that look different. None where the two share their cells, as they usually do."""
    if old is None:
        return new.is_filled()
    if new.text is old.text and new.kind is old.kind:
        return None
    became_boolean = new.is_kind(Kind.BOOLEAN) != old.is_kind(Kind.BOOLEAN)
    return became_boolean if new.text is old.text else became_boolean | new.text.ne_missing(old.text)
