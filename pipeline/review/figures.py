"""What a process does in numbers, in all and per property. All of it comes from the two manifests."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from pipeline.catalog.change_set import CLEARED, ChangeList, ChangeSet
from pipeline.codes.catalog import UNKNOWN_REFERENCE
from pipeline.codes.loading import (
    ARCHIVED_COLUMN,
    COMPETING_COLUMNS,
    CONSTANT_LIKE_HEADER,
    NOT_IN_TYPE,
    REFUSED_CELL,
    UNKNOWN_COLUMN,
    UNKNOWN_OPTION,
)
from pipeline.codes.reading import DOUBTFUL_ENCODING, ROUTINE_NOTICES
from pipeline.codes.values import UNIT_ASSUMED
from pipeline.issues import ERROR
from pipeline.results.issue_list import IssueGroup, issue_groups
from pipeline.results.reader import Results

SKIPPED, NOT_STORED = "skipped", "not-stored"
PER_PROPERTY = ("created", "changed", CLEARED, SKIPPED, NOT_STORED)
_VALUE_LEFT_OUT = (UNKNOWN_OPTION, UNKNOWN_REFERENCE, REFUSED_CELL)
_SHOWN_AS_HOLDS = (UNIT_ASSUMED, DOUBTFUL_ENCODING, CONSTANT_LIKE_HEADER)
_COLUMN_LEFT_OUT = (UNKNOWN_COLUMN, ARCHIVED_COLUMN, COMPETING_COLUMNS, NOT_IN_TYPE)


@dataclass
class Figures:
    changes: ChangeSet
    results: Results

    @cached_property
    def groups(self) -> list[IssueGroup]:
        return issue_groups(self.results)

    @property
    def groups_to_mend(self) -> list[IssueGroup]:
        return [group for group in self.groups if group.kind not in (*ROUTINE_NOTICES, *_SHOWN_AS_HOLDS)]

    @property
    def cleared(self) -> int:
        """How many records lose a value."""
        return len(ChangeList(self.changes, CLEARED))

    @property
    def members_removed(self) -> int:
        summary = self.changes.summary
        return sum(tally["deletes"] for homes in ("assortments", "projects") for tally in summary[homes].values())

    @property
    def values_not_stored(self) -> int:
        return sum(group.count for group in self.groups if group.kind in _VALUE_LEFT_OUT)

    @property
    def columns_not_stored(self) -> int:
        general = (step.general.counts for step in self.results.steps if step.general)
        columns = {column for counts in general for kind in _COLUMN_LEFT_OUT for column in counts.get(kind.code, ())}
        return len(columns - {""})

    def per_property(self) -> dict[str, Counter[str]]:
        """The figures of PER_PROPERTY, for each slug that has any."""
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for slug, tally in self.changes.summary["properties"].items():
            found[slug].update({figure: tally.get(figure, 0) for figure in PER_PROPERTY})
            found[slug]["changed"] += tally.get("added", 0)
        for group in self.groups:
            if (figure := _figure_of(group)) and (slug := self._slug_of(group)):
                found[slug][figure] += group.count
        return {slug: tally for slug, tally in found.items() if tally.total()}

    def explains(self, group: IssueGroup, figure: str, slug: str = "") -> bool:
        """Whether these issues are behind SKIPPED or NOT_STORED, in all or for one property."""
        return _figure_of(group) == figure and slug in ("", self._slug_of(group))

    def _slug_of(self, group: IssueGroup) -> str | None:
        """Issues name a column by its header in the file."""
        stored = self.results.steps[-1].columns
        return next((column.name for column in stored if group.column == (column.header or column.name)), None)


def _figure_of(group: IssueGroup) -> str | None:
    if group.kind.severity == ERROR:
        return SKIPPED
    return NOT_STORED if group.kind in (*_VALUE_LEFT_OUT, *_COLUMN_LEFT_OUT) else None
