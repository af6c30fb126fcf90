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
from pipeline.values.evidence import Evidence, LooseMarks
from pipeline.values.money import CurrencyRule

# In a dump, the key of what is no column's. No header is empty.
WHOLE_FILE = ""


def with_unit(header: str, unit_row: Mapping[str, str]) -> str:
    """A header as it would be written without a row of units: `Weight (g)`."""
    return f"{header} ({unit_row[header]})" if header in unit_row else header


class Notation:
    """The evidence of all a file's columns. Each goes by its header, or by its name if a rule made it."""

    def __init__(self, source: Source, memory: Memory) -> None:
        self.columns: dict[str, Evidence] = {}
        self.delimiter: str | None = None
        self.unit_row: Mapping[str, str] = {}  # by header
        self.remembered_mark = memory.recall(Topic.DECIMAL_MARK)
        self.loose_marks = LooseMarks()
        self._source = source
        self._memory = memory

    def dump(self) -> dict[str, Any]:
        of_file = {
            "delimiter": self.delimiter,
            "remembered_mark": self.remembered_mark,
            "loose": self.loose_marks.dump(),
            "unit_row": dict(self.unit_row),
        }
        of_columns = {key: dumped for key, evidence in self.columns.items() if (dumped := evidence.dump())}
        return {WHOLE_FILE: of_file, **of_columns}

    def load(self, dumped: Mapping[str, Any]) -> None:
        for key, found in dumped.items():
            if key == WHOLE_FILE:
                self.delimiter = found["delimiter"]
                self.remembered_mark = found["remembered_mark"]
                self.loose_marks = LooseMarks(found["loose"])
                self.unit_row = found.get("unit_row", {})
            else:
                self.columns.setdefault(key, Evidence()).merge(found)

    def learned(self) -> dict[str, Any]:
        of_columns = {key: evidence.learned() for key, evidence in self.columns.items()}
        return {WHOLE_FILE: self.dump()[WHOLE_FILE], **of_columns}

    def learn(self, learned: Mapping[str, Any]) -> None:
        self.load({WHOLE_FILE: learned[WHOLE_FILE]})
        for key, found in learned.items():
            if key != WHOLE_FILE:
                self.columns.setdefault(key, Evidence()).learn(found)

    def end_survey(self) -> None:
        """Stops counting currencies, once every chunk has been seen."""
        for evidence in self.columns.values():
            evidence.is_counted |= bool(evidence.amounts)

    @property
    def decimal_marks(self) -> frozenset[str]:
        """The decimal marks that the file's stored columns show."""
        stored = (evidence for evidence in list(self.columns.values()) if evidence.is_stored)
        return frozenset().union(*(evidence.decimal_marks for evidence in stored))

    def full_header(self, key: str) -> str:
        return with_unit(key, self.unit_row)

    def decimals(self, key: str) -> DecimalRule:
        in_file = self.decimal_marks
        loose_mark = None if in_file else self.loose_marks.agreed
        return DecimalRule(
            setting=self._source.decimal_separator,
            seen=frozenset(self._of(key).decimal_marks),
            in_file=in_file,
            remembered=loose_mark or self.remembered_mark,
            among_semicolons=self.delimiter == ";",
        )

    def dates(self, key: str) -> DateParser:
        return DateParser(self._source.date_order, frozenset(self._of(key).date_orders))

    def money(self, key: str, prop: PropertyDefinition) -> CurrencyRule:
        source = self._source
        cells = dict(self._of(key).amounts)
        return CurrencyRule(
            prop.currency, currency_in_header(self.full_header(key)), source.currency, source.exchange_rates, cells
        )

    def bare_units(self, name: str, column: Column, family: str) -> list[Unit]:
        """What a column's numbers without a unit may be in: one unit, several, or none if nothing tells."""
        key = column.header or name
        if setting := self.unit_setting(name, column):
            return [UNITS[self._source.units[setting]]]
        if unit := unit_in_header(self.full_header(key), family):
            return [unit]
        approved = self._memory.recall(Topic.UNIT, key)
        symbols = sorted({*self._of(key).units, *filter(None, [approved])})
        return [UNITS[symbol] for symbol in symbols if UNITS[symbol].family == family]

    def units_seen(self, key: str) -> list[str]:
        return sorted(self._of(key).units)

    def unit_setting(self, name: str, column: Column) -> str | None:
        """The key under `units` in the source settings that names this column."""
        stated = self._source.units
        by_folded = {fold(key): key for key in stated}
        for called in (column.header or name, *column.aliases, name):
            if key := called if called in stated else by_folded.get(fold(called)):
                return key
        return None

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
        """What the loader is to remember. A file with both marks leaves the next nothing to go by."""
        marks = self.decimal_marks
        only_mark = min(marks) if len(marks) == 1 else ""
        return [Fact(Topic.DECIMAL_MARK, "", only_mark)] if marks else []

    def _of(self, key: str) -> Evidence:
        return self.columns.get(key) or Evidence()
