"""What a file shows about how its numbers and dates are written, and the rules for each column that follow."""

from collections.abc import Mapping
from typing import Any

from pipeline.core.currencies import currency_in_header
from pipeline.core.memory import Fact, Memory, Topic
from pipeline.core.names import fold
from pipeline.core.table import Column
from pipeline.core.units import UNITS, Unit, unit_in_header
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.source import Source
from pipeline.values.dates import DateParser
from pipeline.values.decimals import DecimalRule
from pipeline.values.evidence import Evidence
from pipeline.values.loose_marks import LooseMarks
from pipeline.values.money import CurrencyRule

# In a dump, the key of what is no column's. No header is empty.
WHOLE_FILE = ""


class Notation:
    """Columns go by their header in the file, or by their name if a rule made them."""

    def __init__(self, source: Source, memory: Memory) -> None:
        self.columns: dict[str, Evidence] = {}
        self.delimiter: str | None = None
        self.remembered_mark = memory.recall(Topic.DECIMAL_MARK)
        self.loose_marks = LooseMarks()
        self._source = source
        self._memory = memory

    def dump(self) -> dict[str, Any]:
        of_file = {
            "delimiter": self.delimiter,
            "remembered_mark": self.remembered_mark,
            "loose": self.loose_marks.dump(),
        }
        of_columns = {key: dumped for key, evidence in self.columns.items() if (dumped := evidence.dump())}
        return {WHOLE_FILE: of_file, **of_columns}

    def load(self, dumped: Mapping[str, Any]) -> None:
        for key, found in dumped.items():
            if key == WHOLE_FILE:
                self.delimiter, self.remembered_mark = found["delimiter"], found["remembered_mark"]
                self.loose_marks = LooseMarks(found["loose"])
            else:
                self.columns.setdefault(key, Evidence()).merge(found)

    def end_survey(self) -> None:
        """Every chunk has been seen."""
        for evidence in self.columns.values():
            evidence.is_counted |= bool(evidence.amounts)

    @property
    def decimal_marks(self) -> frozenset[str]:
        """Those that the file's stored columns show."""
        stored = (evidence for evidence in list(self.columns.values()) if evidence.is_stored)
        return frozenset().union(*(evidence.decimal_marks for evidence in stored))

    def decimals(self, key: str) -> DecimalRule:
        return DecimalRule(
            self._source.decimal_separator,
            frozenset(self._of(key).decimal_marks),
            self.decimal_marks,
            (None if self.decimal_marks else self.loose_marks.agreed) or self.remembered_mark,
            among_semicolons=self.delimiter == ";",
        )

    def dates(self, key: str) -> DateParser:
        return DateParser(self._source.date_order, frozenset(self._of(key).date_orders))

    def money(self, key: str, prop: PropertyDefinition) -> CurrencyRule:
        source, cells = self._source, dict(self._of(key).amounts)
        return CurrencyRule(prop.currency, currency_in_header(key), source.currency, source.exchange_rates, cells)

    def bare_units(self, name: str, column: Column, family: str) -> list[Unit]:
        """What a column's numbers without a unit may be in: one unit, several, or none if nothing tells."""
        key, units = column.header or name, self._source.units
        folded = {fold(header): symbol for header, symbol in units.items()}
        for header in (key, *column.aliases, name):
            if symbol := units.get(header) or folded.get(fold(header)):
                return [UNITS[symbol]]
        if unit := unit_in_header(key, family):
            return [unit]
        approved = self._memory.recall(Topic.UNIT, key)
        symbols = sorted({*self._of(key).units, *filter(None, [approved])})
        return [UNITS[symbol] for symbol in symbols if UNITS[symbol].family == family]

    def choices(self) -> dict[str, dict[str, str]]:
        """The decimalSeparator and dateOrder of each column where one mattered and was settled."""
        choices = {}
        for key, evidence in self.columns.items():
            used = {}
            rule = self.decimals(key)
            if rule.mark and (evidence.decimal_marks or evidence.doubtful_marks):
                used["decimalSeparator"] = rule.mark
            elif rule.assumes_point and "." in evidence.doubtful_marks:
                used["decimalSeparator"] = "."
            orders = set(map(self.dates(key).order, evidence.date_separators))
            if named := ", ".join(sorted(filter(None, orders))):
                used["dateOrder"] = named
            if used:
                choices[key] = used
        return choices

    def facts(self) -> list[Fact]:
        """A file with both marks leaves the next nothing to go by."""
        marks = self.decimal_marks
        return [Fact(Topic.DECIMAL_MARK, "", min(marks) if len(marks) == 1 else "")] if marks else []

    def _of(self, key: str) -> Evidence:
        return self.columns.get(key) or Evidence()
