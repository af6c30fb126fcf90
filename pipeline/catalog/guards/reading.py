"""The guards against storing what a step had to guess. Each goes by that step's warning, and asks once."""

from collections.abc import Iterator
from typing import Any

from pipeline.catalog.guards.base import EXAMPLES, Guard, Hold, counted
from pipeline.core.codes import ASSUMED_ENCODING, CONSTANT_LIKE_HEADER, DOUBTFUL_ENCODING, UNIT_ASSUMED
from pipeline.core.issues import quoted
from pipeline.core.memory import Fact, Topic
from pipeline.core.names import quote
from pipeline.core.units import UNITS
from pipeline.values.reader import needs_unit


class EncodingGuard(Guard):
    """Holds a file whose encoding is a doubtful guess."""

    key = "encoding"
    title = "Are these letters right?"

    def holds(self) -> Iterator[Hold]:
        for issue in self.load.issues(DOUBTFUL_ENCODING):
            if issue["value"] != self.context.memory.recall(Topic.ENCODING):
                advice = "If they are right, approve. If not, choose the right reading (encoding)."
                yield self.hold(issue["message"], advice, values=[issue["value"]])

    def facts(self) -> Iterator[Fact]:
        for issue in [*self.load.issues(ASSUMED_ENCODING), *self.load.issues(DOUBTFUL_ENCODING)]:
            if issue["value"]:
                yield Fact(Topic.ENCODING, "", issue["value"])


class ConstantGuard(Guard):
    """Holds a mapping that gives a fixed text which looks like one of the file's headers."""

    key = "constant"
    title = "A mapping may be mistyped"

    def holds(self) -> Iterator[Hold]:
        for issue in self._issues():
            target, text, header = issue["name"], issue["value"], issue["column"]
            rows = counted(self.load.results.height(-1), "row")
            yield self.hold(
                f"The {target} of {rows} would be the text {quote(text)}, because no column has that name.",
                f"If the column {quote(header)} was meant, correct the mapping. Approve only if the text was.",
                subject=target,
                values=[header],
            )

    def facts(self) -> Iterator[Fact]:
        return (Fact(Topic.CONSTANT, issue["name"], issue["value"]) for issue in self._issues())

    def _issues(self) -> list[dict[str, Any]]:
        return [issue for issue in self.load.issues(CONSTANT_LIKE_HEADER) if issue["value"]]


class UnitGuard(Guard):
    """Holds measurements whose unit is named neither in the cell nor in the header."""

    key = "unit"
    title = "Which unit are these numbers in?"

    def holds(self) -> Iterator[Hold]:
        for header, unit in self._assumed().items():
            for table in self.load.file_column(header):
                bare = table.filter(needs_unit(table[header], UNITS[unit].family))
                first = bare.slice(0, EXAMPLES)
                cells = first[header].text
                examples = "row " + self.load.results.sheets.labelled(first.rows) + ": " + quoted(cells)
                examples += " → " + cells + f" {unit}"
                self.found.add(header, bare.height, examples)
            numbers = counted(self.found.counts[header], "number") if self.found.counts[header] else "numbers"
            yield self.hold(
                f"{quote(header)} has {numbers} without a unit in the cell or the header.",
                f"Name the unit (units), or approve to have this column read as {unit} from now on.",
                examples=self.found.examples[header],
                subject=header,
                values=[unit],
            )

    def facts(self) -> Iterator[Fact]:
        return (Fact(Topic.UNIT, header, unit) for header, unit in self._assumed().items())

    def _assumed(self) -> dict[str, str]:
        """By header, the unit that was taken, for the columns that are stored."""
        warned = {issue["column"] for issue in self.load.issues(UNIT_ASSUMED)}
        stored = self.load.properties.items()
        return {header: prop.unit for header, props in stored if header in warned for prop in props if prop.unit}
