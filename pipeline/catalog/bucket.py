"""The unit in which compared records pass from a plan to the change set and the guards."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pipeline.catalog.change_set import UPDATE
from pipeline.context.records import is_member
from pipeline.core.names import fold


@dataclass
class Bucket:
    """Some records in order of id, unchanged ones too, with their action and their state before and after."""

    records: pl.DataFrame
    # The `stored.differences` of the updated records.
    differences: pl.DataFrame | None = None

    @cached_property
    def replaced_values(self) -> pl.DataFrame:
        """`id`, `slug`, `before` and `after` of each stored value that changes, as fragments."""
        if self.differences is None or self.differences.is_empty():
            return pl.DataFrame(schema=dict.fromkeys(["id", "slug", "before", "after"], pl.String))
        edits = self.differences.filter(pl.col("before").is_not_null()).sort("index", "slug")
        return edits.select(self.records["id"].gather(edits["index"]), "slug", "before", "after")

    @cached_property
    def renamed(self) -> pl.DataFrame:
        """The entities that get another name. Case and spacing make none."""
        before, after = pl.col("before_name"), pl.col("after_name")
        changed = self.records.filter(~is_member(pl.col("scope")), before != after, before != "", action=UPDATE)
        pairs = changed.select(before, after).iter_rows()
        return changed.filter(pl.Series([fold(old) != fold(new) for old, new in pairs], dtype=pl.Boolean))
