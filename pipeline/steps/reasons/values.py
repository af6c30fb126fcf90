"""Why a cell reads as it does under its property's type and the source settings."""

import re
from dataclasses import dataclass

from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.core.memory import Topic
from pipeline.core.names import caseless, listing, quote
from pipeline.core.table import Column, Kind, number_text
from pipeline.core.trail import Owner, Place, Reason
from pipeline.core.units import UNITS, unit_in_header
from pipeline.definitions.entity_types import LIST_TYPES, NUMERIC_TYPES, SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.results.grid import CellValue, differs
from pipeline.values.cells import Unreadable
from pipeline.values.measurements import BARE, quantity
from pipeline.values.numbers import amounts

_MARKS = {".": "a point", ",": "a comma"}
_ORDERS = {"DMY": "day first", "MDY": "month first"}
_DAY_AND_MONTH = re.compile(r"(?:^|\s)\d{1,2}[-/.]\s*\d{1,2}[-/.]")


def explain_reading(old: Column, new: Column, prop: PropertyDefinition, context: Context, report: Report) -> None:
    """Tell a trace why the step has read the cell of a property's column as it has."""
    if report.trail and differs(old, new):
        report.trail.accounts[prop.slug].reasons += _ReadCell(old, new, prop, context).reasons()


def explain_split(old: Column, new: Column, prop: PropertyDefinition, context: Context, report: Report) -> None:
    """The same, for a step that makes a list of the cell and leaves its members as they are."""
    if report.trail and differs(old, new):
        cell = _ReadCell(old, new, prop, context)
        report.trail.accounts[prop.slug].reasons += cell.as_empty() or cell.as_list()


@dataclass(frozen=True)
class _ReadCell:
    """One cell before and after a step read it."""

    old: Column
    new: Column
    prop: PropertyDefinition
    context: Context

    @property
    def _text(self) -> str:
        return self.old.text[0] or ""

    @property
    def _header(self) -> str:
        return self.old.header or self.prop.slug

    def reasons(self) -> list[Reason]:
        prop = self.prop
        type_name = prop.type.replace("_", " ")
        if emptied := self.as_empty():
            return emptied
        if prop.type == PropertyType.URL and self.old.all_links()[0]:
            return [Reason(f"The cell is a link, and {prop.title} takes its address.")]
        if prop.type in SELECT_TYPES:
            return [self._as_options()]
        if self.new.kind[0] == Kind.REFUSED:
            return [self._by_property(f"It cannot be read as {prop.title}, which is a {type_name}.")]
        if prop.type in LIST_TYPES:
            return self.as_list()
        if prop.type in NUMERIC_TYPES:
            return self._as_number()
        if prop.type == PropertyType.DATE:
            return [self._as_date()]
        if prop.type == PropertyType.BOOLEAN:
            return [self._as_boolean()]
        return [self._by_property(f"Written as {prop.title} stores it, which is as {type_name}.")]

    def as_empty(self) -> list[Reason]:
        if not self._text or self.context.values.without_placeholders(self.old).text[0] is not None:
            return []
        index = list(map(caseless, self.context.source.empty_values)).index(caseless(self._text))
        return [_by_setting(f"{quote(self._text)} is one of the words that mean empty.", "empty_values", index)]

    def as_list(self) -> list[Reason]:
        count = len(CellValue.first_of(self.new).members)
        return [Reason(f"Read as a list of {count} {'value' if count == 1 else 'values'}.")]

    def _by_property(self, text: str) -> Reason:
        return Reason(text, Place(Owner.PROPERTY, (self.prop.slug,)))

    def _choice(self, setting: str) -> str | None:
        """What was settled for the column. Only a cell as it was typed depends on that."""
        if self.old.kind[0] != Kind.RAW:
            return None
        return self.context.values.notation.choices().get(self._header, {}).get(setting)

    def _as_number(self) -> list[Reason]:
        conversion = self._unit() if self.prop.unit else self._currency()
        reasons = [reason for reason in (self._decimal_mark(), conversion, self._precision()) if reason]
        return reasons or [Reason("Read as a number and its unit." if self.prop.unit else "Read as a number.")]

    def _decimal_mark(self) -> Reason | None:
        mark = self._choice("decimalSeparator")
        if not mark or not re.search("[.,]", self._text):
            return None
        rule = self.context.values.notation.decimals(self._header)
        if rule.setting:
            witness = "the source settings say"
        elif not rule.seen and len(rule.in_file) == 1:
            witness = "the file's other columns suggest"
        elif not rule.seen and rule.remembered:
            witness = "in this loader's last file"
        else:
            witness = "the column's numbers suggest"
        return _by_setting(f"Read with {_MARKS[mark]} as the decimal mark, as {witness}.", "decimal_separator")

    def _currency(self) -> Reason | None:
        found = amounts(self._text)
        if not found or self.old.kind[0] not in (Kind.RAW, Kind.TYPED):
            return None
        money = self.context.values.notation.money(self._header, self.prop)
        try:
            _, rate = money.choose(found)
        except Unreadable:
            return None
        if rate is None:
            return Reason(f"Its amount in {money.kept} is taken.") if len(found) > 1 else None
        text = f"Converted from {rate.currency} to {money.kept} at the rate of {number_text(rate.factor)}."
        return _by_setting(text, "exchange_rates", rate.currency)

    def _unit(self) -> Reason | None:
        found = quantity(self._text, UNITS[self.prop.unit or ""].family)
        if found and re.search(BARE, self._text):
            return self._missing_unit()
        symbol = (self.new.text[0] or "").rpartition(" ")[2]
        if found and found.larger_units:
            return self._by_property(f"Its parts are added up, in {symbol}.")
        if found and found.unit and found.unit.symbol != symbol:
            return self._by_property(f"Converted from {found.unit.symbol} to {symbol}, the unit of {self.prop.title}.")
        return None

    def _missing_unit(self) -> Reason:
        prop, header, notation = self.prop, self._header, self.context.values.notation
        family = UNITS[prop.unit or ""].family
        if self.old.kind[0] != Kind.NUMBER:
            if key := notation.unit_setting(prop.slug, self.old):
                unit = self.context.source.units[key]
                text = f"It has no unit, and the source settings give {quote(key)} the unit {unit}."
                return _by_setting(text, "units", key)
            if named := unit_in_header(header, family):
                return Reason(f"It has no unit, and the header {quote(header)} says {named.symbol}.")
            if named := unit_in_header(notation.full_header(header), family):
                return Reason(f"It has no unit, and the row of units says {named.symbol}.")
            of_others = notation.bare_units(prop.slug, self.old, family)
            if len(of_others) == 1 and not self.context.memory.recall(Topic.UNIT, header):
                return Reason(f"It has no unit, and its column's other cells are in {of_others[0].symbol}.")
        text = f"It has no unit, so it is taken to be in {prop.unit}, the unit of {prop.title}."
        return Reason(text, Place(Owner.LOADER, ("source", "units")))

    def _precision(self) -> Reason | None:
        most = self.prop.precision
        if most is None:
            return None
        too_many = re.compile(rf"[.,]\d{{{most + 1}}}")
        if too_many.search(self._text) and not too_many.search(self.new.text[0] or ""):
            return self._by_property(f"{self.prop.title} keeps at most {most} decimals.")
        return None

    def _as_date(self) -> Reason:
        order = _ORDERS.get(self._choice("dateOrder") or "")
        if not order or not _DAY_AND_MONTH.search(self._text):
            return Reason("Read as a date.")
        witness = "the source settings say" if self.context.source.date_order else "the column's dates suggest"
        return _by_setting(f"Read as a date with the {order}, as {witness}.", "date_order")

    def _as_boolean(self) -> Reason:
        side, meaning = ("truthy", "yes") if self.new.values()[0] else ("falsy", "no")
        own_words = list(map(caseless, getattr(self.context.booleans, side)))
        if caseless(self._text) not in own_words:
            return Reason(f"{quote(self._text)} is one of the usual words for {meaning}.")
        place = Place(Owner.ADAPTER, ("booleans", side, own_words.index(caseless(self._text))))
        return Reason(f"{quote(self._text)} is one of the adapter's words for {meaning}.", place)

    def _as_options(self) -> Reason:
        prop, value = self.prop, CellValue.first_of(self.new)
        place = Place(Owner.OPTIONS, (prop.option_set or "",))
        titles = {option.key: option.title for option in self.context.schema.options(prop) if not option.archived}
        matched = [quote(titles[key]) for key in value.members or [value.text] if key in titles]
        if not matched:
            return Reason(f"It matches no option of {prop.title}.", place)
        options, keys = ("options", "their keys") if len(matched) > 1 else ("option", "its key")
        return Reason(f"Matched to the {options} {listing(matched)} of {prop.title}, and written as {keys}.", place)


def _by_setting(text: str, *path: str | int) -> Reason:
    return Reason(text, Place(Owner.SOURCE, ("source", *path)))
