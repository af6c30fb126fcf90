"""Reads a column as a property's type, under the source settings and what the whole file shows."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from pipeline.codes.values import UNIT_ASSUMED
from pipeline.config.schema import LIST_TYPES, NUMERIC_TYPES, SELECT_TYPES, TEXT_TYPES, Property, PropertyType
from pipeline.config.source import Source
from pipeline.issues import Report
from pipeline.names import fold, quote
from pipeline.schema import Schema
from pipeline.table import Column, Kind
from pipeline.values.booleans import BooleanParser
from pipeline.values.cells import Parsed, caseless, parse_column
from pipeline.values.dates import DateParser
from pipeline.values.decimals import DecimalRule
from pipeline.values.evidence import Evidence
from pipeline.values.lists import split_cells
from pipeline.values.measurements import BARE, MeasurementParser
from pipeline.values.numbers import NumberParser
from pipeline.values.options import OptionIndex
from pipeline.values.texts import damaged_by_spreadsheet, read_single, read_text, read_url
from pipeline.values.units import UNITS, Unit, unit_in_header

__all__ = ["Evidence", "Parsed", "ValueReader", "damaged_by_spreadsheet"]

# A typed number has a decimal point, whatever the file's notation.
_TYPED_RULE = DecimalRule()
_USUAL_BOOLEANS = BooleanParser()


class ValueReader:
    """Survey every chunk, then read. Only RAW cells depend on the notation."""

    damaged_by_spreadsheet = staticmethod(damaged_by_spreadsheet)

    def __init__(self, source: Source, schema: Schema, truthy: Sequence[str] = (), falsy: Sequence[str] = ()) -> None:
        self.evidence: dict[str, Evidence] = {}
        self._source = source
        self._schema = schema
        self._booleans = BooleanParser(truthy, falsy)
        self._placeholders = set(map(caseless, source.empty_values))
        self._indexes: dict[str | None, OptionIndex] = {}

    def survey(self, name: str, column: Column, prop: Property) -> None:
        """Note what a chunk's RAW cells show about the column's decimal mark, date order and currencies."""
        add = {
            PropertyType.NUMBER: Evidence.add_numbers,
            PropertyType.MEASUREMENT: Evidence.add_measurements,
            PropertyType.DATE: Evidence.add_dates,
        }.get(prop.type)
        if add and (raw := column.is_kind(Kind.RAW)).any():
            text = self.without_placeholders(column).text.filter(raw).drop_nulls()
            add(self.evidence.setdefault(column.header or name, Evidence()), text)

    def dump_evidence(self) -> dict[str, Any]:
        return {key: dumped for key, evidence in self.evidence.items() if (dumped := evidence.dump())}

    def load_evidence(self, data: Mapping[str, Any]) -> None:
        for key, dumped in data.items():
            self.evidence.setdefault(key, Evidence()).merge(dumped)

    def choices(self) -> dict[str, dict[str, str]]:
        """The decimalSeparator and dateOrder of each column where one mattered and was settled."""
        choices = {}
        for key, evidence in self.evidence.items():
            used = {}
            rule = self._decimal_rule(evidence)
            if rule.mark and (evidence.decimal_marks or evidence.doubtful_marks):
                used["decimalSeparator"] = rule.mark
            elif rule.assumes_point and "." in evidence.doubtful_marks:
                used["decimalSeparator"] = "."
            orders = set(map(self._dates(evidence).order, evidence.date_separators))
            if named := ", ".join(sorted(filter(None, orders))):
                used["dateOrder"] = named
            if used:
                choices[key] = used
        return choices

    def read(self, name: str, column: Column, prop: Property, report: Report) -> Parsed:
        """The column in canonical form. The caller reports its faults and unknown options."""
        if prop.type in TEXT_TYPES:
            return read_url(column) if prop.type == PropertyType.URL else read_text(column)
        if prop.type in NUMERIC_TYPES:
            return self._read_numeric(name, column, prop, report, final=True)
        if prop.type in SELECT_TYPES:
            return self._read_select(column, prop, keep_unknown=False)
        if prop.type in LIST_TYPES:
            return Parsed.faultless(self.split(column, prop))
        column = self.without_placeholders(column)
        if prop.type == PropertyType.BOOLEAN:
            return parse_column(column, lambda kind: _USUAL_BOOLEANS if kind == Kind.BOOLEAN else self._booleans)
        if prop.type == PropertyType.DATE:
            dates = self._dates(self._evidence_of(name, column))
            return parse_column(column, lambda kind: dates if kind == Kind.RAW else DateParser())
        return read_single(column)

    def extract_units(self, name: str, column: Column, prop: Property, report: Report) -> Parsed:
        """Numbers and measurements in canonical form, neither converted nor rounded. Other types stay as they are."""
        if prop.type not in NUMERIC_TYPES:
            return Parsed.faultless(column)
        return self._read_numeric(name, column, prop, report, final=False)

    def split(self, column: Column, prop: Property) -> Column:
        """Multi-select and list cells as lists, with their members as typed."""
        if prop.type not in LIST_TYPES:
            return column
        is_option = self._index(prop).knows if prop.type == PropertyType.MULTI_SELECT else None
        return split_cells(self.without_placeholders(column), is_option)

    def to_keys(self, column: Column, prop: Property) -> Column:
        """Labels as keys where they match an option, and as typed where they do not."""
        if prop.type not in SELECT_TYPES:
            return self.split(column, prop)
        return self._read_select(column, prop, keep_unknown=True).column

    def _read_select(self, column: Column, prop: Property, keep_unknown: bool) -> Parsed:
        index = self._index(prop)
        if prop.type == PropertyType.MULTI_SELECT:
            keys, unknown = index.to_keys(self.split(column, prop), Kind.LIST, keep_unknown)
            return Parsed(keys, Parsed.faultless(keys).faults, unknown)
        single = read_single(self.without_placeholders(column))
        several = single.faults.is_not_null()
        keys, unknown = index.to_keys(single.column.put(several, None), Kind.CANONICAL, keep_unknown)
        return Parsed(keys.overlay(several, column), single.faults, unknown)

    def _read_numeric(self, name: str, column: Column, prop: Property, report: Report, final: bool) -> Parsed:
        column = self.without_placeholders(column)
        evidence = self._evidence_of(name, column)
        rule = self._decimal_rule(evidence)
        precision = prop.precision if final else None
        if prop.unit is None:
            raw = NumberParser(rule, precision, self._source.currency, frozenset(evidence.currencies))
            return parse_column(column, lambda kind: raw if kind == Kind.RAW else NumberParser(_TYPED_RULE, precision))
        target = UNITS[prop.unit]
        stated = self._stated_unit(name, column, target.family)

        def parser_for(kind: Kind) -> MeasurementParser:
            # A NUMBER comes from a rule, a default or an expression, so the file's unit is not its unit.
            bare = stated if stated and kind != Kind.NUMBER else target
            return MeasurementParser(rule if kind == Kind.RAW else _TYPED_RULE, target, bare, precision, converts=final)

        parsed = parse_column(column, parser_for)
        if parsed.column is not column and (not stated or column.is_kind(Kind.NUMBER).any()):
            is_bare = column.is_kind(Kind.NUMBER) if stated else column.text.str.contains(BARE)
            if (is_bare & parsed.faults.is_null()).any():
                header = column.header or name
                message = f"{quote(header)} has numbers without a unit, which are read as {target.symbol}."
                report.add(UNIT_ASSUMED, f"{message} {UNIT_ASSUMED.advice}", column=header, name=name)
        return parsed

    def _stated_unit(self, name: str, column: Column, family: str) -> Unit | None:
        """The unit of a column's bare numbers, by the source settings or else its header."""
        units = self._source.units
        folded = {fold(header): symbol for header, symbol in units.items()}
        for header in (column.header or name, *column.aliases, name):
            if symbol := units.get(header) or folded.get(fold(header)):
                return UNITS[symbol]
        return unit_in_header(column.header or name, family)

    def without_placeholders(self, column: Column) -> Column:
        if not self._placeholders:
            return column
        raw = column.is_kind(Kind.RAW)
        distinct = column.text.filter(raw).drop_nulls().unique().to_list()
        found = pl.Series([text for text in distinct if caseless(text) in self._placeholders], dtype=pl.String)
        return column.put(raw & column.text.is_in(found.implode()).fill_null(False), None)

    def _evidence_of(self, name: str, column: Column) -> Evidence:
        return self.evidence.get(column.header or name) or Evidence()

    def _decimal_rule(self, evidence: Evidence) -> DecimalRule:
        commas_in_file = any("," in other.decimal_marks for other in self.evidence.values())
        return DecimalRule(self._source.decimal_separator, frozenset(evidence.decimal_marks), commas_in_file)

    def _dates(self, evidence: Evidence) -> DateParser:
        return DateParser(self._source.date_order, frozenset(evidence.date_orders))

    def _index(self, prop: Property) -> OptionIndex:
        if prop.option_set not in self._indexes:
            self._indexes[prop.option_set] = OptionIndex(self._schema.options(prop))
        return self._indexes[prop.option_set]
