"""A change set as people read it: its figures, in all and per property, and its values before and after."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from pipeline.catalog.change_set import (
    AFTER,
    BEFORE,
    CHANGE_SCHEMA,
    CLEARED,
    CREATE,
    DELETE,
    FIELD_SLUGS,
    ChangeList,
    ChangeSet,
)
from pipeline.catalog.edits import differences
from pipeline.catalog.stored import NO_VALUES, as_text, text_fragment
from pipeline.core import codes
from pipeline.core.codes import DOUBTFUL_ENCODING, ROUTINE_NOTICES, UNKNOWN_REFERENCE
from pipeline.core.issues import ERROR
from pipeline.core.listed_columns import columns_in
from pipeline.core.sheets import Sheets
from pipeline.formats.writing import PLAIN_NUMBER, write_table
from pipeline.results.issue_list import IssueGroup, IssueList, issue_groups
from pipeline.results.reader import Results

SKIPPED, NOT_STORED = "skipped", "not-stored"
PER_PROPERTY = ("created", "changed", CLEARED, SKIPPED, NOT_STORED)
_VALUE_LEFT_OUT = (codes.UNKNOWN_OPTION, UNKNOWN_REFERENCE, codes.REFUSED_CELL)
_SHOWN_AS_HOLDS = (codes.UNIT_ASSUMED, DOUBTFUL_ENCODING, codes.CONSTANT_LIKE_HEADER)
COLUMN_LEFT_OUT = (codes.UNKNOWN_COLUMN, codes.ARCHIVED_COLUMN, codes.COMPETING_COLUMNS, codes.NOT_IN_TYPE)
_HEADER = ["Action", "Scope", "Id", "Name", "Row", "Property", "Before", "After"]
_STATES = ("before", "after")
# A record can make dozens of lines, so a part is taken apart in slices.
_RECORDS_AT_ONCE = 5_000


@dataclass
class Figures:
    """The figures of a review. They come from the two manifests and the warnings about columns."""

    changes: ChangeSet
    results: Results

    @cached_property
    def groups(self) -> list[IssueGroup]:
        return issue_groups(self.results)

    @property
    def groups_to_mend(self) -> list[IssueGroup]:
        """The causes that call for a fix: neither routine notices nor those that a hold shows."""
        return [group for group in self.groups if group.kind not in (*ROUTINE_NOTICES, *_SHOWN_AS_HOLDS)]

    @property
    def cleared(self) -> int:
        """How many records lose a value."""
        return len(ChangeList(self.changes, CLEARED))

    @property
    def members_removed(self) -> int:
        summary = self.changes.summary
        return sum(tally["deletes"] for tally in [*summary["assortments"].values(), *summary["projects"].values()])

    @property
    def values_not_stored(self) -> int:
        refused = sum(group.count for group in self.groups if group.kind in _VALUE_LEFT_OUT)
        return refused + sum(self._left_out.values())

    @property
    def columns_not_stored(self) -> int:
        return len(columns_left_out(self.results))

    @property
    def _left_out(self) -> dict[str, int]:
        return self.changes.summary.get("leftOut", {})

    def per_property(self) -> dict[str, Counter[str]]:
        """The figures of PER_PROPERTY, for each slug that has any."""
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for slug, tally in self.changes.summary["properties"].items():
            found[slug].update({figure: tally.get(figure, 0) for figure in PER_PROPERTY})
            found[slug]["changed"] += tally.get("added", 0)
        for group in self.groups:
            figure = _figure_of(group)
            if figure and (slug := self._slug_of(group.column)):
                found[slug][figure] += group.count
        for header, count in self._left_out.items():
            if slug := self._slug_of(header):
                found[slug][NOT_STORED] += count
        return {slug: tally for slug, tally in found.items() if tally.total()}

    def explains(self, group: IssueGroup, figure: str, slug: str = "") -> bool:
        """Whether these issues are behind SKIPPED or NOT_STORED, in all or for one property."""
        is_of_any_column = group.kind in (codes.OPTION_VALUES_UNUSED, codes.NOT_IN_TYPE)
        return _figure_of(group) == figure and (is_of_any_column or slug in ("", self._slug_of(group.column)))

    def _slug_of(self, header: str | None) -> str | None:
        """The stored column that an issue names by its header in the file."""
        stored = self.results.steps[-1].columns
        return next((column.name for column in stored if header == (column.header or column.name)), None)


def _figure_of(group: IssueGroup) -> str | None:
    """The figure that these issues count towards, if any."""
    if group.kind.severity == ERROR:
        return SKIPPED
    return NOT_STORED if group.kind in (*_VALUE_LEFT_OUT, *COLUMN_LEFT_OUT, codes.OPTION_VALUES_UNUSED) else None


def columns_left_out(results: Results) -> set[str]:
    """The headers of the columns that are not stored."""
    return columns_in(frame for kind in COLUMN_LEFT_OUT for frame in IssueList(results, code=kind.code).frames())


def values_left_out(results: Results, constructed: int) -> dict[str, int]:
    """Count, by header, the values of those columns, and an option's values on a row without an option."""
    counts: Counter[str] = Counter()
    entry = results.steps[constructed]
    if unused := columns_left_out(results):
        for table in results.tables(entry.origin, unused):
            counts.update({header: column.text.count() for header, column in table.columns.items()})
    # A column may be stored for some types of row, and left out for the others.
    if partly_stored := {column.header: column.name for column in entry.columns if column.header in counts}:
        for table in results.tables(constructed, set(partly_stored.values())):
            counts.subtract({header: table[name].text.count() for header, name in partly_stored.items() if header})
    headers = {column.name: column.header or column.name for column in entry.columns}
    for issues in IssueList(results, code=codes.OPTION_VALUES_UNUSED.code).frames():
        for name, count in issues["value"].str.split(", ").explode().drop_nulls().value_counts().iter_rows():
            counts[headers[name]] += count
    return dict(sorted((+counts).items()))


def value_changes(changes: pl.DataFrame) -> pl.DataFrame:
    """Each value that differs: `index`, `slug`, and the fragments `before` and `after`. Own fields come first."""
    # The record of an entity that a person has deleted is kept, but shows nothing.
    changes = changes.with_columns(
        pl.when(pl.col("action") != CREATE).then(pl.col(BEFORE)),
        pl.when(pl.col("action") != DELETE).then(pl.col(AFTER)),
    )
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


def difference_csv(changes: ChangeSet, sheets: Sheets | None = None) -> Iterator[bytes]:
    """The file, with one line for each value."""
    numbers = [pl.col(f"{state}_is_number").alias(state) for state in _STATES]
    return write_table("csv", _HEADER, map((sheets or Sheets()).for_download, _frames(changes)), numbers)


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
