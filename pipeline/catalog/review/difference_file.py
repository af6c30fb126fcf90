"""A change set as a CSV file, with one line for each value."""

from collections.abc import Iterator

import polars as pl

from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.review.values import value_changes
from pipeline.catalog.stored import as_text
from pipeline.formats.writing import PLAIN_NUMBER, write_table

_HEADER = ["Action", "Scope", "Id", "Name", "Row", "Property", "Before", "After"]
_SIDES = ("before", "after")
# A record can make dozens of lines, so a part is taken apart in slices.
_RECORDS_AT_ONCE = 5_000


def difference_csv(changes: ChangeSet) -> Iterator[bytes]:
    numbers = [pl.col(f"{side}_is_number").alias(side) for side in _SIDES]
    return write_table("csv", _HEADER, _frames(changes), numbers)


def _frames(changes: ChangeSet) -> Iterator[pl.DataFrame]:
    for part in changes.frames():
        for records in part.iter_slices(_RECORDS_AT_ONCE):
            yield _lines(records)
    if (missing := changes.side_frame("missing")) is not None:
        blanks = dict.fromkeys(("name", "row", "slug", *_SIDES), None)
        yield _cells(missing.select(action=pl.lit("missing"), scope=None, id="id", **blanks).cast(pl.String))


def _lines(records: pl.DataFrame) -> pl.DataFrame:
    values = value_changes(records)
    owners = records.select("action", "scope", "id", name=pl.coalesce("after_name", "before_name"), row="row")
    return _cells(owners[values["index"]].hstack(values.drop("index")))


def _cells(lines: pl.DataFrame) -> pl.DataFrame:
    masks = [pl.col(side).str.contains(PLAIN_NUMBER).alias(f"{side}_is_number") for side in _SIDES]
    return lines.with_columns(*masks, **{side: as_text(pl.col(side)) for side in _SIDES})
