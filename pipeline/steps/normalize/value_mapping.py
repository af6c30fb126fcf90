"""Step 8: a supplier's words become the catalog's."""

import fnmatch
import re
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from pipeline.context.attributes import WITH_NOTATION, properties
from pipeline.context.context import Context
from pipeline.context.mapping import rule_target
from pipeline.core.issues import Report
from pipeline.core.names import caseless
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
from pipeline.definitions.adapter import KEEP_STORED
from pipeline.definitions.entity_types import LIST_TYPES, SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.steps.normalize.literals import caught_up, settled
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
    """Matches exactly, then in any case, then by wildcard with the longest pattern first."""

    def __init__(self, targets: Mapping[str, Scalar]) -> None:
        self.targets = targets
        self._exact = {_ESCAPED.sub(r"\1", key): key for key in targets}
        self._any_case = {caseless(text): key for text, key in reversed(self._exact.items())}
        patterns = sorted(filter(_WILDCARD.search, targets), key=len, reverse=True)
        globs = {key: _ESCAPED.sub(r"[\1]", caseless(key).replace("[", "[[]")) for key in patterns}
        self._patterns = {key: re.compile(fnmatch.translate(glob)) for key, glob in globs.items()}

    def key_for(self, text: str, *, wildcards: bool = True) -> str | None:
        if text in self._exact:
            return self._exact[text]
        folded = caseless(text)
        if folded in self._any_case or not wildcards:
            return self._any_case.get(folded)
        spellings = {folded, text.lower()}  # folding makes two letters of ß, for which ? stands too
        return next((key for key, pattern in self._patterns.items() if any(map(pattern.match, spellings))), None)

    def keys_for(self, text: pl.Series) -> pl.Series:
        """A spreadsheet's error is mapped only by name, since no pattern was written with it in mind."""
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


def value_maps(table: Table, context: Context) -> dict[str, ValueMap]:
    mappings = context.rules.value_mappings.items()
    named = {rule_target(name, table, context): targets for name, targets in mappings if targets}
    return {name: ValueMap(targets) for name, targets in named.items() if name in table}


def mapped_cells(table: Table, name: str, context: Context) -> pl.Series:
    found, text = value_maps(table, context).get(name), table[name].text
    return found.keys_for(text).is_not_null() if found else is_one_of(text, [])


def map_values(table: Table, context: Context, report: Report) -> Table:
    # Steps 4 to 7 have emptied the placeholders of the other types. Mappings, rules and defaults must see none.
    unread = properties(table, context, {*SELECT_TYPES, *LIST_TYPES, PropertyType.REFERENCE})
    table = table.with_columns({name: context.values.without_placeholders(table[name]) for name in unread})
    changed = {}
    for name, stated in value_maps(table, context).items():
        targets = {key: settled(value, name, context) for key, value in stated.targets.items()}
        prop = context.attributes.live(name)
        found = map_for(targets, table[name], prop, context)
        if prop and prop.type in LIST_TYPES:
            changed[name] = _map_list(table[name], found, prop, context)
        else:
            changed[name] = found.apply(table[name], found.keys_for(table[name].text))
    return table.with_columns(changed)


def map_for(targets: dict[str, Scalar], column: Column, prop: PropertyDefinition | None, context: Context) -> ValueMap:
    if prop and prop.type in WITH_NOTATION:
        keys = [key for key in targets if not _matches_as_typed(key, prop)]
        as_read = zip(_as_read(keys, column, prop, context), keys, strict=True)
        targets = {read: targets[key] for read, key in as_read} | targets
    return ValueMap(targets)


def keys_as_typed(table: Table, name: str, context: Context) -> set[str]:
    """The mapped texts, `caseless`, whose cells steps 4 and 5 leave for this step."""
    found, prop = value_maps(table, context).get(name), context.attributes.live(name)
    return {caseless(key) for key in found.targets if _matches_as_typed(key, prop)} if found and prop else set()


def _matches_as_typed(key: str, prop: PropertyDefinition) -> bool:
    """Once read, `£17.00` could not be told from `€17.00`, nor `50` from `50 cm`."""
    if prop.type == PropertyType.MEASUREMENT:
        return bool((found := quantity(key)) and not found.unit and any(found.readings.values()))
    return prop.type == PropertyType.NUMBER and any(amount.currency for amount in amounts(key))


def _as_read(keys: list[str], column: Column, prop: PropertyDefinition, context: Context) -> list[str]:
    """What steps 4 to 6 made of cells that hold these texts, so that a mapping of `31.12.9999` still finds them."""
    cells = replace(Column.of(pl.Series(keys, dtype=pl.String), header=column.header), aliases=column.aliases)
    return caught_up(context.values, prop.slug, cells, prop, Report()).text.fill_null(cells.text).to_list()


def _map_list(column: Column, found: ValueMap, prop: PropertyDefinition, context: Context) -> Column:
    # No wildcards on the whole cell: `steel*` must not swallow the members after the first.
    whole = map_distinct(column.text, lambda text: found.key_for(text, wildcards=False))
    unmapped = whole.is_null() & ~is_sheet_error(column.text)
    members = map_distinct(only(context.values.split(column, prop).text, unmapped), found.map_members)
    mapped = found.apply(column, whole).put(members.is_not_null(), members.replace("", None), Kind.RAW)
    mapped = mapped.put(members.eq_missing(KEEP_STORED), *_LEFT)
    # A cell that came as a list stays one. The others are text until step 11.
    was_list = column.is_kind(Kind.LIST)
    return mapped.overlay(was_list, context.values.split(mapped, prop)) if was_list.any() else mapped
