"""The guard against a number being stored in another unit than the column beside it names."""

import re
from collections.abc import Iterator
from functools import cached_property

from pipeline.catalog.guards.base import EXAMPLES, Guard, Hold, counted
from pipeline.core.issues import quoted
from pipeline.core.memory import Fact, Topic
from pipeline.core.names import quote
from pipeline.core.table import Column, map_distinct
from pipeline.core.units import UNITS, Unit, find_unit, unit_in_header
from pipeline.values.reader import needs_unit

_UNIT_HEADER = re.compile(
    r"(?i)(?:units?(?:[ _]?of[ _]?measure(?:ment)?|[ _]?code)?|uom|s?einheit|unité|unidad|unità|eenheid|enhet)$"
)
# `weight.value` and `weight.unit` are about one thing.
_BESIDES_THE_SUBJECT = re.compile(r"(?i)[\W_]|(?:value|amount|wert)$")


class UnitColumnGuard(Guard):
    """Holds bare numbers that would be read in another unit than their row names."""

    key = "unitColumn"
    title = "Another column names another unit"

    def holds(self) -> Iterator[Hold]:
        for (header, beside), taken in self._contradicted.items():
            subject = f"{header}|{beside}"
            yield self.hold(
                f"{counted(self.found.counts[subject], 'number')} in {quote(header)} would be read as {taken}, "
                f"but the column {quote(beside)} says otherwise.",
                "If all are in one unit, name it (units). If not, discard this load and ask for the unit in each cell. "
                "Approve only if that column is about something else.",
                examples=self.found.examples[subject],
                subject=header,
                values=[taken],
            )

    def facts(self) -> Iterator[Fact]:
        """Remember the unrelated columns. One such as `Weight unit` never is, so it is asked about each time."""
        pairs = [(header, beside) for header, beside in self._contradicted if _subject(beside) != _subject(header)]
        return (Fact(Topic.OTHER_UNITS, header, beside) for header, beside in pairs)

    @cached_property
    def _contradicted(self) -> dict[tuple[str, str], str]:
        """By a measurement's header and that of its units, the unit that is taken."""
        found = {}
        for header, props in self.load.properties.items():
            prop = next((prop for prop in props if prop.unit), None)
            if not prop or not prop.unit or header not in self.load.headers:
                continue
            family = UNITS[prop.unit].family
            known = self.context.values.notation.bare_units(prop.slug, Column.absent(0, header), family)
            taken = known[0] if known else UNITS[prop.unit]
            for beside in self._unit_columns(header, family):
                if len(known) < 2 and self._count_others(header, beside, taken):
                    found[header, beside] = taken.symbol
        return found

    def _unit_columns(self, header: str, family: str) -> list[str]:
        """The columns that may name this one's unit: its own or else those, such as `Unit`, that are no other's."""
        subjects = {other: _subject(other) for other in self.load.headers if _UNIT_HEADER.search(other)}
        if own := [other for other, subject in subjects.items() if subject == _subject(header) and other != header]:
            return own
        if unit_in_header(self.context.values.notation.full_header(header), family):
            return []
        claimed = {_subject(other) for other in self.load.headers if other not in subjects}
        unrelated = self.context.memory.recall(Topic.OTHER_UNITS, header)
        return [other for other, subject in subjects.items() if subject not in claimed and other != unrelated]

    def _count_others(self, header: str, beside: str, taken: Unit) -> int:
        """Count the bare numbers whose row names another unit than the one taken."""

        def other_unit(text: str) -> str | None:
            unit = find_unit(text, taken.family)
            return unit.symbol if unit and unit.family == taken.family and unit is not taken else None

        subject = f"{header}|{beside}"
        results = self.load.results
        for table in results.tables(results.steps[-1].origin, [header, beside]):
            if header not in table or beside not in table:
                continue
            names_another = map_distinct(table[beside].text, other_unit).is_not_null()
            others = table.filter(needs_unit(table[header], taken.family) & names_another)
            first = others.slice(0, EXAMPLES)
            numbers = first[header].text
            written = "row " + results.sheets.labelled(first.rows) + ": " + quoted(numbers + " " + first[beside].text)
            self.found.add(subject, others.height, written + " → " + numbers + f" {taken.symbol}")
        return self.found.counts[subject]


def _subject(header: str) -> str:
    """What a header is about, without the words for a unit or a value."""
    return _BESIDES_THE_SUBJECT.sub("", _UNIT_HEADER.sub("", header)).casefold()
