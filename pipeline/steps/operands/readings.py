"""What an expression is told about its cells. The parsers and the evidence are those that read stored values."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import MISSING_INPUT
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import did_you_mean, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Table, only
from pipeline.core.units import FAMILIES, UNITS, symbols_of
from pipeline.definitions.entity_types import (
    LIST_TYPES,
    NUMERIC_TYPES,
    SELECT_TYPES,
    TEXT_TYPES,
    PropertyDefinition,
    PropertyType,
)
from pipeline.expressions.evaluator import Task
from pipeline.expressions.placeholders import Script, translate
from pipeline.expressions.tokens import ReadAs
from pipeline.steps.operands.amounts import Amounts, property_of, warning_of_own_rates
from pipeline.steps.operands.lookups import lookup_named, rows_for
from pipeline.values.cells import Parsed
from pipeline.values.reader import PLAIN_NUMBER, needs_unit

# For the columns that no such property takes.
_MEASUREMENTS = [
    PLAIN_NUMBER.model_copy(update={"type": PropertyType.MEASUREMENT, "unit": symbols_of(family)[0]})
    for family in FAMILIES
]
_DATE = PLAIN_NUMBER.model_copy(update={"type": PropertyType.DATE})
_BOOLEAN = PropertyDefinition(slug="boolean", type=PropertyType.BOOLEAN)
_WORDS = {"true": ["true", "yes"], "false": ["false", "no"]}
_WITH_UNITS = (ReadAs.QUANTITY, ReadAs.MEASUREMENT)
_WITH_NOTATION = (ReadAs.NUMBER, ReadAs.NUMBER_IF_COMPARED, ReadAs.DATE, *_WITH_UNITS)


def read_by_notation(sources: Iterable[str]) -> Iterator[tuple[str, ReadAs]]:
    """The columns, as these expressions call them, whose reading depends on the rest of the file."""
    for script in map(translate, sources):
        yield from ((script.columns[cell], reading) for cell, reading in script.readings if reading in _WITH_NOTATION)


def without_evidence(context: Context) -> Context:
    """A context that knows no notation, for running rules while the evidence still depends on the chunks so far."""
    unknowing = replace(context)
    unknowing.evaluator = context.evaluator
    return unknowing


def input_column(table: Table, wanted: str, reader: str, context: Context) -> str:
    """The column that the rule for `reader` reads."""
    found = table.find(wanted)
    if found is None:
        why = context.why_absent(wanted, f"which the file does not have.{did_you_mean(wanted, table.names())}")
        message = f"The rule for {quote(reader)} reads the column {quote(wanted)}, {why}"
        raise StopLoad(MISSING_INPUT, message, column=wanted)
    return found


def task_for(table: Table, name: str, context: Context, report: Report) -> Task:
    return Task(table, OperandReader(table, context), report, name)


class OperandReader:
    """Reads a table's cells for an expression. It is the evaluator's `CellReader`."""

    def __init__(self, table: Table, context: Context) -> None:
        self._table = table
        self._context = context
        self._values = context.values

    def for_value(self, target: str, names: Sequence[str], script: Script) -> "OperandReader":
        return _ValueOperandReader(self._table, self._context, target, names, script)

    def handed_on(self, name: str, column: Column) -> Column:
        return column

    def lookup(self, name: str, columns: Sequence[str]) -> dict[str, Any]:
        """As runtime.js takes it, for an expression that reads these columns."""
        found = lookup_named(name, self._context)
        rows = rows_for(found, columns, self._table, self._context)
        return {"name": found.name, "rows": list(rows.items()), "otherwise": found.default}

    def to_survey(self, wanted: Iterable[tuple[str, ReadAs]]) -> list[tuple[str, PropertyDefinition]]:
        """The columns that must be surveyed over the whole file before they are read so, and as what."""
        found = [(name, reading) for called, reading in wanted if (name := self._table.find(called))]
        props = {(name, prop.type): prop for name, reading in found for prop in self._surveyed_as(name, reading)}
        return [(name, prop) for (name, _), prop in props.items()]

    def _surveyed_as(self, name: str, reading: ReadAs) -> list[PropertyDefinition]:
        prop = self._property(name)
        if reading == ReadAs.DATE:
            return [prop if prop and prop.type == PropertyType.DATE else _DATE]
        if prop and prop.type in NUMERIC_TYPES:
            return [prop]
        return [PLAIN_NUMBER, _MEASUREMENTS[0]] if reading in _WITH_UNITS else [PLAIN_NUMBER]

    def read(self, name: str, column: Column, reading: ReadAs, words: Collection[str]) -> list[Any]:
        """A value for each cell, as readings.js describes it."""
        prop = self._property(name)
        match reading:
            case ReadAs.NUMBER | ReadAs.NUMBER_IF_COMPARED:
                return _spelled(self._numbers(name, column, prop)).to_list()
            case ReadAs.QUANTITY | ReadAs.MEASUREMENT:
                return self._quantities(name, column, prop, bare_too=reading == ReadAs.MEASUREMENT).to_list()
            case ReadAs.DATE:
                return _spelled(self._values.read(name, column, _DATE, Report())).to_list()
            case ReadAs.NAMES:
                return self._names(column, prop)
            case ReadAs.WORDS:
                return self._words(name, column, prop, words)
        is_kept = prop is not None and prop.type in TEXT_TYPES
        return (column if is_kept else self._values.without_placeholders(column)).is_empty().to_list()

    def without_placeholders(self, column: Column) -> Column:
        return self._values.without_placeholders(column)

    def expects_list(self, name: str) -> bool:
        """Whether whoever wrote the rule knew that this column holds lists."""
        prop = self._property(name)
        return self._table[name].header is None or (prop is not None and prop.type in LIST_TYPES)

    def why_absent(self, name: str, otherwise: str) -> str:
        return self._context.why_absent(name, otherwise)

    def holds_numbers(self, name: str) -> bool:
        prop = self._property(name)
        return prop is not None and prop.type in NUMERIC_TYPES

    def _property(self, name: str) -> PropertyDefinition | None:
        return property_of(name, self._table, self._context)

    def _numbers(self, name: str, column: Column, prop: PropertyDefinition | None) -> Parsed:
        own = prop if prop and prop.type == PropertyType.NUMBER else PLAIN_NUMBER
        return self._values.extract_units(name, column, own, Report())

    def _quantities(self, name: str, column: Column, prop: PropertyDefinition | None, bare_too: bool) -> pl.Series:
        """Each cell as a number, or else as a measurement of the first family that can read it."""
        numbers = self._numbers(name, column, prop)
        answers = _spelled(numbers)
        if prop and prop.type == PropertyType.NUMBER:
            return answers
        pending = column.is_filled() if bare_too else numbers.faults.is_not_null()
        is_measured = prop is not None and prop.type == PropertyType.MEASUREMENT
        for candidate in [prop] if prop and is_measured else _MEASUREMENTS:
            if not pending.any():
                break
            assumptions = Report()
            parsed = self._values.extract_units(name, column.put(~pending, None), candidate, assumptions)
            settled = pending if is_measured else pending & parsed.faults.is_null()
            if assumptions and not is_measured:
                settled = settled & ~needs_unit(column, UNITS[candidate.unit or ""].family)
            answers = _spelled(parsed).zip_with(settled, answers)
            pending = pending & ~settled
        return answers

    def _names(self, column: Column, prop: PropertyDefinition | None) -> list[list[str]]:
        """For each cell, the keys, labels and aliases of its options or members."""
        if prop is None or prop.type not in (*SELECT_TYPES, *LIST_TYPES):
            members = only(column.text, column.is_kind(Kind.LIST))
            return list(map(_members, members.to_list()))
        options = self._context.schema.options(prop) if prop.type in SELECT_TYPES else ()
        names = {option.key: (option.title, *option.aliases) for option in options}
        keys = map(_members, self._values.to_keys(column, prop).text.to_list())
        return [[*own, *(name for key in own for name in names.get(key, ()))] for own in keys]

    def _words(
        self, name: str, column: Column, prop: PropertyDefinition | None, words: Collection[str]
    ) -> list[list[str]]:
        """For each cell, the asked words that mean the same. Only in a yes/no property is `Y` the same as `1`."""
        asked = {word.lower() for word in words}
        meanings = {meaning: [word for word in usual if word in asked] for meaning, usual in _WORDS.items()}
        if prop and prop.type == PropertyType.BOOLEAN:
            spelled = Column.of(pl.Series(sorted(asked), dtype=pl.String))
            for word, meaning in zip(spelled.text, self._booleans(name, spelled), strict=True):
                meanings.get(meaning, []).append(word)
        if not any(meanings.values()):
            return [[]] * len(column)
        if prop and prop.type in SELECT_TYPES:
            # The option F is no word for false.
            is_option = self._values.to_keys(column, prop).is_kind(Kind.CANONICAL)
            column = column.put(is_option, None)
        return [meanings.get(meaning, []) for meaning in self._booleans(name, column)]

    def _booleans(self, name: str, column: Column) -> pl.Series:
        return _spelled(self._values.read(name, column, _BOOLEAN, Report()))


class _ValueOperandReader(OperandReader):
    """The same for an expression that gives a value, whose amounts must be in the currency that stores it."""

    def __init__(self, table: Table, context: Context, target: str, names: Sequence[str], script: Script) -> None:
        super().__init__(table, context)
        self._amounts = Amounts(table, context, target)
        self._multiplied = script.multiplies_cells
        operands, terms = ([names[cell] for cell in cells] for cells in (script.operands, script.terms))
        self._converted = self._amounts.converted(operands, terms, multiplied=self._multiplied)
        if self._converted:
            # What they are compared with must be in the same currency.
            self._converted += filter(self._amounts.shows_money, names)

    def handed_on(self, name: str, column: Column) -> Column:
        return self._amounts.handed_on(name, column)

    def _numbers(self, name: str, column: Column, prop: PropertyDefinition | None) -> Parsed:
        if name in self._converted:
            return warning_of_own_rates(self._amounts.read(name, column, multiplied=self._multiplied))
        return warning_of_own_rates(super()._numbers(name, column, prop))


def _members(text: str | None) -> list[str]:
    return text.split(MEMBER_SEPARATOR) if text else []


def _spelled(parsed: Parsed) -> pl.Series:
    """Each cell's canonical text, or its fault after a `!`."""
    return ("!" + parsed.faults).fill_null(parsed.column.text).fill_null("")
