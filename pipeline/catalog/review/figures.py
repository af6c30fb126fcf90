"""What a process does in numbers, in all and per property, and how many of its values no property takes."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from pipeline.catalog.change_set import CLEARED, ChangeList, ChangeSet
from pipeline.core import codes
from pipeline.core.codes import DOUBTFUL_ENCODING, ROUTINE_NOTICES, UNKNOWN_REFERENCE
from pipeline.core.issues import ERROR
from pipeline.results.issue_list import IssueGroup, IssueList, issue_groups
from pipeline.results.reader import Results

SKIPPED, NOT_STORED = "skipped", "not-stored"
PER_PROPERTY = ("created", "changed", CLEARED, SKIPPED, NOT_STORED)
_VALUE_LEFT_OUT = (codes.UNKNOWN_OPTION, UNKNOWN_REFERENCE, codes.REFUSED_CELL)
_SHOWN_AS_HOLDS = (codes.UNIT_ASSUMED, DOUBTFUL_ENCODING, codes.CONSTANT_LIKE_HEADER)
COLUMN_LEFT_OUT = (codes.UNKNOWN_COLUMN, codes.ARCHIVED_COLUMN, codes.COMPETING_COLUMNS, codes.NOT_IN_TYPE)


@dataclass
class Figures:
    """The figures of a review. All of them come from the two manifests."""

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
    general = (step.general.counts for step in results.steps if step.general)
    return {column for counts in general for kind in COLUMN_LEFT_OUT for column in counts.get(kind.code, ())} - {""}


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
