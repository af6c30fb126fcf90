"""Why a cell reads as it does under its property's type and the source settings."""

import re

from pipeline.context.context import Context
from pipeline.core.memory import Topic
from pipeline.core.names import caseless, fold, listing, quote
from pipeline.core.table import Kind, number_text
from pipeline.core.units import UNITS, unit_in_header
from pipeline.definitions.entity_types import LIST_TYPES, NUMERIC_TYPES, SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.inspect.trace.hops import Change, Owner, Place, Reason, value_of
from pipeline.values.cells import Unreadable
from pipeline.values.evidence import Evidence
from pipeline.values.measurements import BARE, quantity
from pipeline.values.numbers import amounts

_MARKS = {".": "a point", ",": "a comma"}
_ORDERS = {"DMY": "day first", "MDY": "month first"}


def read_as(change: Change, prop: PropertyDefinition | None) -> list[Reason]:
    value = value_of(change.new)
    if emptied := placeholder(change):
        return emptied
    if prop is None:
        return []
    defined = Place(Owner.PROPERTY, (prop.slug,))
    if prop.type in SELECT_TYPES:
        return _options(change, prop)
    if value.form == "refused":
        return [Reason(f"It cannot be read as {prop.title}, which is a {prop.type.replace('_', ' ')}.", defined)]
    if prop.type in LIST_TYPES:
        return split(change)
    if prop.type in NUMERIC_TYPES:
        return _number(change, prop)
    if prop.type == PropertyType.DATE:
        return _date(change)
    if prop.type == PropertyType.BOOLEAN:
        return _boolean(change)
    return [Reason(f"Written as {prop.title} stores it, which is as {prop.type.replace('_', ' ')}.", defined)]


def placeholder(change: Change) -> list[Reason]:
    old, context = change.old, change.context
    if old is None or not change.old_text or context.values.without_placeholders(old).text[0] is not None:
        return []
    index = list(map(caseless, context.source.empty_values)).index(caseless(change.old_text))
    place = _setting(context, "empty_values", index)
    return [Reason(f"{quote(change.old_text)} is one of the words that mean empty.", place)]


def split(change: Change) -> list[Reason]:
    count = len(value_of(change.new).members)
    return [Reason(f"Read as a list of {count} value{'s' * (count != 1)}.")]


def _setting(context: Context, name: str, *within: str | int) -> Place:
    """A source setting is the adapter's only where the loader does not give it."""

    def gives(stated: object) -> bool:
        return within[0] in stated if isinstance(stated, dict) else bool(stated)

    by_adapter = context.adapter and gives(getattr(context.adapter.source, name))
    owner = Owner.ADAPTER if by_adapter and not gives(getattr(context.config.source, name)) else Owner.CONFIG
    return Place(owner, ("source", name, *within))


def _notation(change: Change, key: str) -> str | None:
    """What was settled for the column. Only a cell as it was typed depends on that."""
    if change.old is None or change.old.kind[0] != Kind.RAW:
        return None
    return change.context.values.notation.choices().get(change.old.header or change.name, {}).get(key)


def _number(change: Change, prop: PropertyDefinition) -> list[Reason]:
    context, old_text, new_text = change.context, change.old_text or "", change.new.text[0] or ""
    defined, reasons = Place(Owner.PROPERTY, (prop.slug,)), []
    if (mark := _notation(change, "decimalSeparator")) and re.search("[.,]", old_text):
        text = f"Read with {_MARKS[mark]} as the decimal mark, as {_witness_of_mark(change)}."
        reasons.append(Reason(text, _setting(context, "decimal_separator")))
    if not prop.unit:
        reasons += _exchange(change, prop)
    if prop.unit and (found := quantity(old_text)):
        symbol = new_text.rpartition(" ")[2]
        if re.search(BARE, old_text):
            reasons.append(_bare_unit(change, prop))
        elif found.unit and found.unit.symbol != symbol:
            reasons.append(
                Reason(f"Converted from {found.unit.symbol} to {symbol}, the unit of {prop.title}.", defined)
            )
    decimals = len(new_text.partition(" ")[0].partition(".")[2])
    if (
        prop.precision is not None
        and decimals <= prop.precision
        and re.search(rf"[.,]\d{{{prop.precision + 1}}}", old_text)
    ):
        reasons.append(Reason(f"{prop.title} keeps at most {prop.precision} decimals.", defined))
    return reasons or [Reason("Read as a number and its unit." if prop.unit else "Read as a number.")]


def _witness_of_mark(change: Change) -> str:
    assert change.old is not None
    rule = change.context.values.notation.decimals(change.old.header or change.name)
    if rule.setting:
        return "the source settings say"
    if len(rule.in_file) == 1 and not rule.seen:
        return "the file's other columns suggest"
    return "in this loader's last file" if rule.remembered and not rule.seen else "the column's numbers suggest"


def _exchange(change: Change, prop: PropertyDefinition) -> list[Reason]:
    old, found = change.old, amounts(change.old_text or "")
    if old is None or not found or old.kind[0] not in (Kind.RAW, Kind.TYPED):
        return []
    money = change.context.values.notation.money(old.header or change.name, prop)
    try:
        _, rate = money.choose(found)
    except Unreadable:
        return []
    if rate is None:
        return [Reason(f"Its amount in {money.kept} is taken.")] if len(found) > 1 else []
    text = f"Converted from {rate.currency} to {money.kept} at the rate of {number_text(rate.factor)}."
    return [Reason(text, _setting(change.context, "exchange_rates", rate.currency))]


def _bare_unit(change: Change, prop: PropertyDefinition) -> Reason:
    assert change.old is not None and prop.unit
    header, units = change.old.header or change.name, change.context.source.units
    if change.old.kind[0] != Kind.NUMBER:
        for name in (header, *change.old.aliases, change.name):
            if key := name if name in units else next((key for key in units if fold(key) == fold(name)), None):
                text = f"It has no unit, and the source settings give {quote(key)} the unit {units[key]}."
                return Reason(text, _setting(change.context, "units", key))
        if unit := unit_in_header(header, UNITS[prop.unit].family):
            return Reason(f"It has no unit, and the header {quote(header)} says {unit.symbol}.")
        named = change.context.values.notation.columns.get(header, Evidence()).units
        if len(named) == 1 and not change.context.memory.recall(Topic.UNIT, header):
            return Reason(f"It has no unit, and its column's other cells are in {min(named)}.")
    text = f"It has no unit, so it is taken to be in {prop.unit}, the unit of {prop.title}."
    return Reason(text, Place(Owner.CONFIG, ("source", "units")))


def _date(change: Change) -> list[Reason]:
    order = _ORDERS.get(_notation(change, "dateOrder") or "")
    if not order or not re.search(r"(?:^|\s)\d{1,2}[-/.]\s*\d{1,2}[-/.]", change.old_text or ""):
        return [Reason("Read as a date.")]
    why = "the source settings say" if change.context.source.date_order else "the column's dates suggest"
    return [Reason(f"Read as a date with the {order}, as {why}.", _setting(change.context, "date_order"))]


def _boolean(change: Change) -> list[Reason]:
    word = change.old_text or ""
    side, meaning = ("truthy", "yes") if change.new.values()[0] else ("falsy", "no")
    own = list(map(caseless, getattr(change.context.booleans, side)))
    if caseless(word) not in own:
        return [Reason(f"{quote(word)} is one of the usual words for {meaning}.")]
    place = Place(Owner.ADAPTER, ("booleans", side, own.index(caseless(word))))
    return [Reason(f"{quote(word)} is one of the adapter's words for {meaning}.", place)]


def _options(change: Change, prop: PropertyDefinition) -> list[Reason]:
    value, place = value_of(change.new), Place(Owner.OPTIONS, (prop.option_set or "",))
    titles = {option.key: option.title for option in change.context.schema.options(prop) if not option.archived}
    matched = [quote(titles[key]) for key in value.members or [value.text] if key in titles]
    if not matched:
        return [Reason(f"It matches no option of {prop.title}.", place)]
    several = len(matched) > 1
    text = f"Matched to the option{'s' * several} {listing(matched)} of {prop.title}"
    return [Reason(f"{text}, and written as {'their keys' if several else 'its key'}.", place)]
