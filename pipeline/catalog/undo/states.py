"""The four states of a record that an undo looks at.

`was` is the record before the load and `wrote` after it. `before` is the record today, and `after` once it is undone.
"""

import polars as pl

from pipeline.catalog.change_set import beside_stored
from pipeline.context.records import FIELDS, KEY, Catalog

EXISTS = pl.col("pk").is_not_null()


def with_today(changes: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """A load's changes as `was`, `wrote` and `before`, with what the load `did` and each one's `position`."""
    was = {f"was_{field}": f"before_{field}" for field in FIELDS}
    wrote = {f"wrote_{field}": f"after_{field}" for field in FIELDS}
    frame = changes.select(*KEY, did="action", first_creator="creator", **was, **wrote)
    return beside_stored(frame, catalog).with_row_index("position")


def same(one: str, other: str) -> pl.Expr:
    """Whether a record is equal in these two states."""
    return pl.all_horizontal(pl.col(f"{one}_{field}").eq_missing(pl.col(f"{other}_{field}")) for field in FIELDS)


def after_as(state: str) -> dict[str, str]:
    """The columns that make a record's `after` equal to this state."""
    return {f"after_{field}": f"{state}_{field}" for field in FIELDS}
