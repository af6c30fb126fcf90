"""The step Value Mapping."""

import fnmatch
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import WITH_NOTATION, properties, rule_target
from pipeline.core.issues import Report
from pipeline.core.names import caseless, quote
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import (
    MEMBER_SEPARATOR,
    Column,
    Kind,
    Scalar,
    Table,
    is_one_of,
    literal_cell,
    map_distinct,
    only,
)
from pipeline.core.trail import Owner, Place
from pipeline.definitions.adapter import KEEP_STORED
from pipeline.definitions.entity_types import LIST_TYPES, SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.steps.normalize.literals import caught_up, settled
from pipeline.steps.reasons.rules import worded
from pipeline.steps.reasons.values import explain_reading
from pipeline.values.measurements import quantity
from pipeline.values.numbers import amounts

# Not ABSENT, which a default would fill.
_LEFT = (None, Kind.REFUSED)
_WILDCARD = re.compile(r"(?<!\\)[*?]")
_ESCAPED = re.compile(r"\\([*?])")


def escape_wildcards(text: str) -> str:
    """The key that matches this text alone."""
    return re.sub(r"[*?]", r"\\\g<0>", text)


class ValueMap:
    """One column's value mappings. A key matches exactly, else in any case, else by wildcard, the longest first."""

    def __init__(self, targets: Mapping[str, Scalar]) -> None:
        self.targets = targets
        self.matched_keys: dict[str, None] = {}
        self._exact = {_ESCAPED.sub(r"\1", key): key for key in targets}
        self._any_case = {caseless(text): key for text, key in reversed(self._exact.items())}
        patterns = sorted(filter(_WILDCARD.search, targets), key=len, reverse=True)
        globs = {key: _ESCAPED.sub(r"[\1]", caseless(key).replace("[", "[[]")) for key in patterns}
        self._patterns = {key: re.compile(fnmatch.translate(glob)) for key, glob in globs.items()}

    def key_for(self, text: str, *, wildcards: bool = True) -> str | None:
        key = self._match(text, wildcards)
        if key is not None:
            self.matched_keys[key] = None
        return key

    def _match(self, text: str, wildcards: bool) -> str | None:
        if text in self._exact:
            return self._exact[text]
        folded = caseless(text)
        if folded in self._any_case or not wildcards:
            return self._any_case.get(folded)
        spellings = {folded, text.lower()}  # folding makes two letters of ß, for which ? stands too
        return next((key for key, pattern in self._patterns.items() if any(map(pattern.match, spellings))), None)

    def keys_for(self, text: pl.Series) -> pl.Series:
        """Each cell's key. A spreadsheet's error matches only by name, since no pattern was written for it."""
        errors = is_sheet_error(text)
        by_name = map_distinct(only(text, errors), lambda error: self.key_for(error, wildcards=False))
        return by_name.zip_with(errors, map_distinct(text, self.key_for))

    def apply(self, column: Column, keys: pl.Series) -> Column:
        cells = {key: _LEFT if value == KEEP_STORED else literal_cell(value) for key, value in self.targets.items()}
        text = keys.replace_strict({key: cell[0] for key, cell in cells.items()}, default=None, return_dtype=pl.String)
        kind = keys.replace_strict({key: int(cell[1]) for key, cell in cells.items()}, default=0, return_dtype=pl.UInt8)
        return column.put(keys.is_not_null(), text, kind)

    def map_members(self, joined: str) -> str | None:
        """A list's members with `|` between them, or None where none is mapped."""
        keys = [(member, self.key_for(member)) for member in joined.split(MEMBER_SEPARATOR)]
        if not any(key for _, key in keys):
            return None
        members = [literal_cell(self.targets[key])[0] if key else member for member, key in keys]
        if KEEP_STORED in members:
            return KEEP_STORED
        return "|".join(filter(None, members))


def map_values(table: Table, context: Context, report: Report) -> Table:
    """Replaces the supplier's words with yours, by the adapter's value mappings."""
    # Earlier steps have emptied the placeholders of the other types. Mappings, rules and defaults must see none.
    emptied = {}
    for name, prop in properties(table, context, {*SELECT_TYPES, *LIST_TYPES, PropertyType.REFERENCE}).items():
        emptied[name] = context.values.without_placeholders(table[name])
        explain_reading(table[name], emptied[name], prop, context, report)
    table = table.with_columns(emptied)
    fields = _mapped_fields(table, context)
    return table.with_columns({name: _map(table[name], name, field, context, report) for name, field in fields.items()})


def mapped_cells(table: Table, name: str, context: Context) -> pl.Series:
    """The cells of a column that have a mapping as they stand."""
    stated, text = _stated_for(table, name, context), table[name].text
    return ValueMap(stated).keys_for(text).is_not_null() if stated else is_one_of(text, [])


def keys_as_typed(table: Table, name: str, context: Context) -> set[str]:
    """The mapped texts, `caseless`, whose cells the steps that read numbers leave for this one."""
    prop = context.attributes.live(name)
    return {caseless(key) for key in _stated_for(table, name, context) if prop and _matches_as_typed(key, prop)}


def _mapped_fields(table: Table, context: Context) -> dict[str, str]:
    """For each column that has value mappings, what the adapter calls it."""
    mappings = context.rules.value_mappings
    fields = {rule_target(field, table, context): field for field in mappings if mappings[field]}
    return {name: field for name, field in fields.items() if name in table}


def _stated_for(table: Table, name: str, context: Context) -> dict[str, Scalar]:
    field = _mapped_fields(table, context).get(name)
    return {} if field is None else context.rules.value_mappings[field]


def _map(column: Column, name: str, field: str, context: Context, report: Report) -> Column:
    stated = context.rules.value_mappings[field]
    prop = context.attributes.live(name)
    targets = {key: settled(value, name, context) for key, value in stated.items()}
    spellings = _keys_as_read(targets, column, prop, context) | {key: key for key in targets}
    found = ValueMap({spelling: targets[key] for spelling, key in spellings.items()})
    if prop and prop.type in LIST_TYPES:
        mapped = _map_list(column, found, prop, context)
    else:
        mapped = found.apply(column, found.keys_for(column.text))
    if report.trail:
        for key in dict.fromkeys(spellings[spelling] for spelling in found.matched_keys):
            report.trail.say(name, _in_words(key, stated[key]), Place(Owner.ADAPTER, ("value_mappings", field, key)))
    return mapped


def _in_words(key: str, target: Scalar) -> str:
    if target == KEEP_STORED:
        return f"The value mapping says that {quote(key)} leaves the stored value alone."
    return f"The value mapping turns {quote(key)} into {worded(target)}."


def _matches_as_typed(key: str, prop: PropertyDefinition) -> bool:
    """Whether a key needs the cell as it was typed. Once read, `£17.00` is `€17.00` too, and `50` is `50 cm`."""
    if prop.type == PropertyType.MEASUREMENT:
        found = quantity(key)
        return bool(found and not found.unit and any(found.readings.values()))
    return prop.type == PropertyType.NUMBER and any(amount.currency for amount in amounts(key))


def _keys_as_read(
    keys: Iterable[str], column: Column, prop: PropertyDefinition | None, context: Context
) -> dict[str, str]:
    """The keys by what earlier steps have made of such cells, so that a mapping of `31.12.9999` still finds them."""
    if not prop or prop.type not in WITH_NOTATION:
        return {}
    typed = pl.Series([key for key in keys if not _matches_as_typed(key, prop)], dtype=pl.String)
    cells = replace(Column.of(typed, header=column.header), aliases=column.aliases)
    read = caught_up(context.values, prop.slug, cells, prop, Report()).text.fill_null(typed)
    return dict(zip(read, typed, strict=True))


def _map_list(column: Column, found: ValueMap, prop: PropertyDefinition, context: Context) -> Column:
    # No wildcards on the whole cell: `steel*` must not swallow the members after the first.
    whole = map_distinct(column.text, lambda text: found.key_for(text, wildcards=False))
    unmapped = whole.is_null() & ~is_sheet_error(column.text)
    members = map_distinct(only(context.values.split(column, prop).text, unmapped), found.map_members)
    mapped = found.apply(column, whole).put(members.is_not_null(), members.replace("", None), Kind.RAW)
    mapped = mapped.put(members.eq_missing(KEEP_STORED), *_LEFT)
    # A cell that came as a list stays one. The others are text until Multiselect Parsing.
    was_list = column.is_kind(Kind.LIST)
    return mapped.overlay(was_list, context.values.split(mapped, prop)) if was_list.any() else mapped
