"""A change set as a CSV file, with one line for each value."""

from collections.abc import Iterator

import polars as pl

from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.review.values import value_changes
from pipeline.catalog.stored import as_text
from pipeline.formats.writing import PLAIN_NUMBER, write_table

_HEADER = ["Action", "Scope", "Id", "Name", "Row", "Property", "Before", "After"]
_STATES = ("before", "after")
# A record can make dozens of lines, so a part is taken apart in slices.
_RECORDS_AT_ONCE = 5_000


def difference_csv(changes: ChangeSet) -> Iterator[bytes]:
    numbers = [pl.col(f"{state}_is_number").alias(state) for state in _STATES]
    return write_table("csv", _HEADER, _frames(changes), numbers)


def _frames(changes: ChangeSet) -> Iterator[pl.DataFrame]:
    for part in changes.frames():
        for records in part.iter_slices(_RECORDS_AT_ONCE):
            yield _lines(records)
    if (missing := changes.attachment("missing")) is not None:
        blanks = dict.fromkeys(("name", "row", "slug", *_STATES), None)
        yield _cells(missing.select(action=pl.lit("missing"), scope=None, id="id", **blanks).cast(pl.String))


def _lines(records: pl.DataFrame) -> pl.DataFrame:
    """A line for each value that these records change."""
    values = value_changes(records)
    owners = records.select("action", "scope", "id", name=pl.coalesce("after_name", "before_name"), row="row")
    return _cells(owners[values["index"]].hstack(values.drop("index")))


def _cells(lines: pl.DataFrame) -> pl.DataFrame:
    """The lines with their values as text, and with a note of which are numbers."""
    masks = [pl.col(state).str.contains(PLAIN_NUMBER).alias(f"{state}_is_number") for state in _STATES]
    return lines.with_columns(*masks, **{state: as_text(pl.col(state)) for state in _STATES})
