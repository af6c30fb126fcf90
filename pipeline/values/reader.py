"""Reads a column as a property's type, under the source settings and what the whole file shows."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import polars as pl

from pipeline.core.codes import UNIT_ASSUMED
from pipeline.core.issues import Report
from pipeline.core.memory import Memory
from pipeline.core.names import caseless, quote
from pipeline.core.sheet_errors import is_sheet_error, sheet_error_faults
from pipeline.core.table import Column, Kind, Mark, map_distinct, only
from pipeline.core.units import TEMPERATURE, UNITS
from pipeline.definitions.entity_types import LIST_TYPES, NUMERIC_TYPES, SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.values.cells import Parsed, parse_column, spelled_as
from pipeline.values.choices import BooleanParser, OptionIndex
from pipeline.values.dates import DateParser, counted_from_1904
from pipeline.values.decimals import DecimalRule
from pipeline.values.evidence import Evidence
from pipeline.values.measurements import BARE, ZERO, MeasurementParser, quantity
from pipeline.values.money import CurrencyRule
from pipeline.values.notation import Notation
from pipeline.values.numbers import NumberParser
from pipeline.values.texts import read_single, read_url, split_cells, without_shortened_codes

# For a column that a rule reads as a number, though no number property takes it. No property can have this slug.
PLAIN_NUMBER = PropertyDefinition(slug="number", type=PropertyType.NUMBER).model_copy(update={"slug": "(number)"})
# A typed number has a decimal point, whatever the file's notation.
_TYPED_RULE = DecimalRule()
# A number property refuses these even from a cell format: they belong in a measurement.
_NEVER_PLAIN = ("length", "weight", "volume")
_USUAL_BOOLEANS = BooleanParser()


class ValueReader:
    """Reads columns as their properties' types. Survey every chunk first: RAW and TYPED cells depend on the file."""

    def __init__(
        self,
        source: Source,
        schema: Schema,
        truthy: Sequence[str] = (),
        falsy: Sequence[str] = (),
        memory: Memory | None = None,
    ) -> None:
        self.notation = Notation(source, memory or Memory())
        self._schema = schema
        self._booleans = BooleanParser(truthy, falsy)
        self._placeholders = set(map(caseless, source.empty_values))
        self._indexes: dict[str | None, OptionIndex] = {}

    def survey(self, name: str, column: Column, prop: PropertyDefinition, mapped: Collection[str] = ()) -> None:
        """Notes what a chunk shows about the column's notation. Cells that are to be `mapped` show nothing."""
        if prop.type not in (*NUMERIC_TYPES, PropertyType.DATE) or not column.is_kind(Kind.RAW, Kind.TYPED).any():
            return
        text = self.without_placeholders(column).text
        if mapped:
            text = only(text, ~spelled_as(text, mapped))
        raw, typed = (text.filter(column.is_kind(kind)).drop_nulls() for kind in (Kind.RAW, Kind.TYPED))
        evidence = self.notation.columns.setdefault(column.header or name, Evidence())
        evidence.is_stored |= prop.slug != PLAIN_NUMBER.slug
        if prop.type == PropertyType.NUMBER:
            evidence.add_numbers(raw, typed)
        elif prop.type == PropertyType.MEASUREMENT:
            evidence.add_measurements(raw, typed, UNITS[prop.unit or ""].family)
        else:
            evidence.add_dates(raw)

    def read(self, name: str, column: Column, prop: PropertyDefinition, report: Report) -> Parsed:
        """The column in canonical form. The caller reports its faults and unknown options."""
        return self.refusing_sheet_errors(column, lambda sound: self._read(name, sound, prop, report))

    def refusing_sheet_errors(self, column: Column, read: Callable[[Column], Parsed]) -> Parsed:
        """What `read` gives, with a fault for each `#N/A` and its like that is not listed as meaning empty."""
        errors = is_sheet_error(column.text)
        if not errors.any():
            return read(column)
        column = column.overlay(errors, self.without_placeholders(column))
        parsed = read(column.put(errors, None))
        faults = sheet_error_faults(column.text).fill_null(parsed.faults)
        return replace(parsed, column=parsed.column.overlay(errors, column), faults=faults)

    def _read(self, name: str, column: Column, prop: PropertyDefinition, report: Report) -> Parsed:
        match prop.type:
            case PropertyType.STRING:
                return without_shortened_codes(read_single(column))
            case PropertyType.TEXT:
                return read_single(column)
            case PropertyType.URL:
                return read_url(column)
            case PropertyType.NUMBER | PropertyType.MEASUREMENT:
                return self._read_numeric(name, column, prop, report, final=True)
            case PropertyType.SINGLE_SELECT | PropertyType.MULTI_SELECT:
                return self._read_select(column, prop, keep_unknown=False)
            case PropertyType.LIST | PropertyType.SIZE_RANGE:
                return without_shortened_codes(Parsed.faultless(self.split(column, prop)))
            case PropertyType.BOOLEAN:
                column = self.without_placeholders(column)
                return parse_column(column, lambda kind: _USUAL_BOOLEANS if kind == Kind.BOOLEAN else self._booleans)
            case PropertyType.DATE:
                return self._read_dates(name, self.without_placeholders(column))
        return read_single(self.without_placeholders(column))

    def extract_units(self, name: str, column: Column, prop: PropertyDefinition, report: Report) -> Parsed:
        """Numbers and measurements in canonical form, neither converted nor rounded. Other types stay as they are."""
        if prop.type not in NUMERIC_TYPES:
            return Parsed.faultless(column)
        return self.refusing_sheet_errors(
            column, lambda sound: self._read_numeric(name, sound, prop, report, final=False)
        )

    def split(self, column: Column, prop: PropertyDefinition) -> Column:
        """Multi-select and list cells as lists, with their members as typed."""
        if prop.type not in LIST_TYPES:
            return column
        is_option = self.index(prop).knows if prop.type == PropertyType.MULTI_SELECT else None
        return split_cells(self.without_placeholders(column), is_option)

    def to_keys(self, column: Column, prop: PropertyDefinition) -> Column:
        """Labels as keys where they match an option, and as typed where they do not."""
        if prop.type not in SELECT_TYPES:
            return self.split(column, prop)
        return self._read_select(column, prop, keep_unknown=True).column

    def _read_select(self, column: Column, prop: PropertyDefinition, keep_unknown: bool) -> Parsed:
        index = self.index(prop)
        if prop.type == PropertyType.MULTI_SELECT:
            keys, unknown = index.to_keys(self.split(column, prop), Kind.LIST, keep_unknown)
            return replace(Parsed.faultless(keys), unknown=unknown)
        single = read_single(self.without_placeholders(column))
        several = single.faults.is_not_null()
        keys, unknown = index.to_keys(single.column.put(several, None), Kind.CANONICAL, keep_unknown)
        return Parsed(keys.overlay(several, column), single.faults, unknown)

    def _read_dates(self, name: str, column: Column) -> Parsed:
        from_1904 = column.has_mark(Mark.DAYS_FROM_1904)
        if from_1904.any():
            dates = counted_from_1904(only(column.text, from_1904))
            column = column.put(dates.is_not_null(), dates, Kind.CANONICAL)
        written = self.notation.dates(column.header or name)
        return parse_column(column, lambda kind: written if kind == Kind.RAW else DateParser())

    def _read_numeric(self, name: str, column: Column, prop: PropertyDefinition, report: Report, final: bool) -> Parsed:
        """Reads numbers or measurements. Only a `final` reading converts and rounds them."""
        column = self.without_placeholders(column)
        header = column.header or name
        written = self.notation.decimals(header)
        precision = prop.precision if final else None
        if prop.unit is None:
            of_file = self.notation.money(header, prop)

            def number_parser(kind: Kind) -> NumberParser:
                # Any other cell has been read once or comes from a rule, so it is converted no further.
                money = of_file if kind in (Kind.RAW, Kind.TYPED) else CurrencyRule(prop.currency)
                return NumberParser(written if kind == Kind.RAW else _TYPED_RULE, precision, money)

            return parse_column(self._without_format_unit(header, column), number_parser)

        target = UNITS[prop.unit]
        known = self.notation.bare_units(name, column, target.family)

        def measurement_parser(kind: Kind) -> MeasurementParser:
            # A NUMBER comes from a rule, a default or an expression, so the file's unit is not its unit.
            bare = known if known and kind != Kind.NUMBER else [target]
            return MeasurementParser(written if kind == Kind.RAW else _TYPED_RULE, target, bare, precision, final)

        parsed = parse_column(column, measurement_parser)
        may_have_assumed = parsed.column is not column and not known
        if may_have_assumed and (needs_unit(column, target.family) & parsed.faults.is_null()).any():
            message = f"{quote(header)} has numbers without a unit, which are read as {target.symbol}."
            report.add(UNIT_ASSUMED, f"{message} {UNIT_ASSUMED.advice}", column=header, name=name)
        return parsed

    def _without_format_unit(self, header: str, column: Column) -> Column:
        """Numbers that a cell format shows as `60 W` or `14 days`, bare, where the whole column has that one unit."""
        symbols = self.notation.units_seen(header)
        if len(symbols) != 1 or UNITS[symbols[0]].family in _NEVER_PLAIN:
            return column
        bare = column.text.str.extract(r"^(-?[0-9.]+) \D")
        shows_unit = map_distinct(only(column.text, column.is_kind(Kind.TYPED)), _symbol_in).is_not_null()
        return column.put(shows_unit & bare.is_not_null(), bare)

    def without_placeholders(self, column: Column) -> Column:
        """The column with the words that mean empty (emptyValues) taken out."""
        if not self._placeholders:
            return column
        return column.put(spelled_as(only(column.text, column.is_kind(Kind.RAW)), self._placeholders), None)

    def index(self, prop: PropertyDefinition) -> OptionIndex:
        if prop.option_set not in self._indexes:
            self._indexes[prop.option_set] = OptionIndex(self._schema.options(prop))
        return self._indexes[prop.option_set]


def _symbol_in(text: str) -> str | None:
    found = quantity(text)
    return found.unit.symbol if found and found.unit else None


def needs_unit(column: Column, family: str | None = None) -> pl.Series:
    """The cells that end in a digit, and whose meaning as a measurement the unit would change."""
    is_bare = column.text.str.contains(BARE)
    if family != TEMPERATURE:
        is_bare &= ~column.text.str.contains(ZERO)
    return is_bare.fill_null(False) & ~column.is_kind(Kind.NUMBER)
