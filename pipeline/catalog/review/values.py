"""Changes taken apart into the values that differ."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from pipeline.catalog.change_set import CHANGE_SCHEMA, FIELD_SLUGS
from pipeline.catalog.stored import NO_VALUES, differences, text_fragment


def value_changes(changes: pl.DataFrame) -> pl.DataFrame:
    """Each value that differs: `index`, `slug`, and the fragments `before` and `after`. Own fields come first."""
    found = []
    for field, slug in FIELD_SLUGS.items():
        before, after = (text_fragment(pl.col(f"{state}_{field}").replace("", None)) for state in ("before", "after"))
        differing = changes.with_row_index().select("index", slug=pl.lit(slug), before=before, after=after)
        found.append(differing.filter(pl.col("before").ne_missing(pl.col("after"))))
    values = differences(changes["before_data"].fill_null(NO_VALUES), changes["after_data"].fill_null(NO_VALUES))
    return pl.concat([*found, values.sort("index", "slug")]).sort("index", maintain_order=True)


def with_values(changes: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each change with its `values`, and the `name` and `type` that its record has last."""
    found: list[dict[str, Any]] = []
    for change in changes:
        latest = {field: change[f"after_{field}"] or change[f"before_{field}"] for field in ("name", "type")}
        found.append(change | latest | {"values": []})
    for value in value_changes(pl.DataFrame(changes, CHANGE_SCHEMA)).iter_rows(named=True):
        found[value.pop("index")]["values"].append(value)
    return found
