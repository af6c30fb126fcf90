"""What a process does in numbers, in all and per property. All of it comes from the two manifests."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from pipeline.catalog.change_set import CLEARED, ChangeList, ChangeSet
from pipeline.catalog.left_out import COLUMN_LEFT_OUT, columns_left_out
from pipeline.core import codes
from pipeline.core.codes import DOUBTFUL_ENCODING, ROUTINE_NOTICES, UNKNOWN_REFERENCE
from pipeline.core.issues import ERROR
from pipeline.results.issue_list import IssueGroup, issue_groups
from pipeline.results.reader import Results

SKIPPED, NOT_STORED = "skipped", "not-stored"
PER_PROPERTY = ("created", "changed", CLEARED, SKIPPED, NOT_STORED)
_VALUE_LEFT_OUT = (codes.UNKNOWN_OPTION, UNKNOWN_REFERENCE, codes.REFUSED_CELL)
_SHOWN_AS_HOLDS = (codes.UNIT_ASSUMED, DOUBTFUL_ENCODING, codes.CONSTANT_LIKE_HEADER)


@dataclass
class Figures:
    """The figures of a review."""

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
