"""Changes taken apart into the values that differ, for a page or as a CSV file."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from pipeline.catalog.change_set import CHANGE_SCHEMA, FIELD_SLUGS, ChangeSet
from pipeline.catalog.stored import NO_VALUES, as_text, differences, text_fragment
from pipeline.formats.writing import PLAIN_NUMBER, write_table

_HEADER = ["Action", "Scope", "Id", "Name", "Row", "Property", "Before", "After"]
_STATES = ("before", "after")
# A record can make dozens of lines, so a part is taken apart in slices.
_RECORDS_AT_ONCE = 5_000


def value_changes(changes: pl.DataFrame) -> pl.DataFrame:
    """Each value that differs: `index`, `slug`, and the fragments `before` and `after`. Own fields come first."""
    found = []
    for field, slug in FIELD_SLUGS.items():
        before, after = (text_fragment(pl.col(f"{state}_{field}").replace("", None)) for state in _STATES)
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


def difference_csv(changes: ChangeSet) -> Iterator[bytes]:
    """The file, with one line for each value."""
    numbers = [pl.col(f"{state}_is_number").alias(state) for state in _STATES]
    return write_table("csv", _HEADER, _frames(changes), numbers)


def _frames(changes: ChangeSet) -> Iterator[pl.DataFrame]:
    for part in changes.frames():
        for records in part.iter_slices(_RECORDS_AT_ONCE):
            values = value_changes(records)
            owners = records.select("action", "scope", "id", name=pl.coalesce("after_name", "before_name"), row="row")
            yield _cells(owners[values["index"]].hstack(values.drop("index")))
    if (missing := changes.attachment("missing")) is not None:
        blanks = dict.fromkeys(("name", "row", "slug", *_STATES), None)
        yield _cells(missing.select(action=pl.lit("missing"), scope=None, id="id", **blanks).cast(pl.String))


def _cells(lines: pl.DataFrame) -> pl.DataFrame:
    """The lines with their values as text, and with a note of which are numbers."""
    masks = [pl.col(state).str.contains(PLAIN_NUMBER).alias(f"{state}_is_number") for state in _STATES]
    return lines.with_columns(*masks, **{state: as_text(pl.col(state)) for state in _STATES})
