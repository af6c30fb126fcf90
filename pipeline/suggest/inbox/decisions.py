"""Turns decisions on inbox items into an adapter's rules and new options."""

from dataclasses import dataclass
from enum import StrEnum

import polars as pl

from pipeline.context.vocabulary import Labels
from pipeline.core.issues import Report
from pipeline.core.names import caseless, fold, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column, Scalar, literal_cell
from pipeline.definitions.adapter import KEEP_STORED, AdapterDefinition
from pipeline.definitions.entity_types import LIST_TYPES, PropertyType
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.steps.normalize.value_mapping import escape_wildcards
from pipeline.suggest.inbox.items import Item, MissingRow, OpenSetting, Origin, RefusedValue, UnmappedColumn
from pipeline.values.reader import ValueReader


class Action(StrEnum):
    """What can be done about an inbox item."""

    MAP = "map"
    APPROVE = "approve"
    IGNORE = "ignore"
    KEEP = "keep"


@dataclass(frozen=True)
class Decision:
    """What a person chose to do about one inbox item."""

    item: Item
    action: Action
    target: str = ""  # what to map it to: one of its choices, or a typed value


class UnfitDecision(Exception):
    """A decision cannot be carried out, and the message says why."""


class DecidedAdapter:
    """An adapter that takes one decision after another. Approving a value changes the schema instead."""

    def __init__(self, adapter: AdapterDefinition, schema: Schema) -> None:
        self._rules = adapter.dump()
        self._labels = Labels([], schema.properties_within(adapter.type_path).values())
        words = adapter.booleans
        self._reader = ValueReader(Source(date_order=adapter.source.date_order), schema, words.truthy, words.falsy)

    def adapter(self) -> AdapterDefinition:
        return AdapterDefinition.parse(self._rules)

    def take(self, decision: Decision) -> None:
        """Adds the rule for a decision. Raises `UnfitDecision` if there can be none."""
        match decision.item, decision.action:
            case UnmappedColumn() as column, Action.MAP:
                self._map_column(column, _chosen(decision))
            case UnmappedColumn() as column, Action.IGNORE:
                self._forget_column(column)
                self._rules["ignoredColumns"].append(column.text)
            case RefusedValue() as value, Action.MAP:
                self._replace(value, self._readable(value, decision.target))
            case RefusedValue() as value, Action.IGNORE:
                self._replace(value, None)
            case RefusedValue(can_be_left=True) as value, Action.KEEP:
                self._replace(value, KEEP_STORED)
            case MissingRow(), _:
                raise UnfitDecision("Type the value that the lookup is to have for it.")
            case _, Action.KEEP:
                raise UnfitDecision("Only a value that comes from the file can leave the stored one alone.")
            case OpenSetting() as setting, Action.MAP:
                self._rules.setdefault("source", {})[setting.text] = _chosen(decision)
            case _, Action.APPROVE:
                raise UnfitDecision("Only a value of a property with options can be added as an option.")
            case _:
                raise UnfitDecision("This cannot be ignored. Choose how it is to be read.")

    def _map_column(self, column: UnmappedColumn, slug: str) -> None:
        self._forget_column(column)
        mappings = self._rules["columnMappings"]
        present = set(map(fold, column.headers)) - set(map(fold, self._rules["ignoredColumns"]))
        rivals = (f"the column {quote(key)}" for key in mappings if mappings[key] == slug and fold(key) in present)
        if rival := column.taken.get(slug) or next(rivals, None):
            raise UnfitDecision(
                f"{column.choices[slug]} already comes from {rival}. Choose another property, or ignore this."
            )
        mappings[column.text] = slug

    def _forget_column(self, column: UnmappedColumn) -> None:
        mappings = self._rules.get("columnMappings", {})
        ignored = self._rules.get("ignoredColumns", [])
        self._rules["columnMappings"] = {key: slug for key, slug in mappings.items() if fold(key) != column.identity}
        self._rules["ignoredColumns"] = [header for header in ignored if fold(header) != column.identity]

    def _readable(self, value: RefusedValue, typed: str) -> Scalar:
        """What a person typed, in canonical form, which means the same in a file of any notation."""
        cell = Column.constant(typed.replace("\0", "").strip(), 1)
        parsed = self._reader.read(value.name, cell, value.prop, Report())
        if fault := parsed.faults[0]:
            raise UnfitDecision(fault)
        if not parsed.unknown.is_empty():
            raise UnfitDecision(f"{quote(parsed.unknown['value'][0])} is not an option of {value.prop.title}.")
        if (text := parsed.column.text[0]) is None:
            raise UnfitDecision("Say what to read it as, or ignore it.")
        return text == "true" if value.prop.type == PropertyType.BOOLEAN else text.replace(MEMBER_SEPARATOR, "|")

    def _replace(self, value: RefusedValue, new: Scalar) -> None:
        """Changes whichever rule produced the value, since no step looks at a cell twice."""
        if value.origin & (Origin.FILE | Origin.MAPPING):
            mappings = self._rules.setdefault("valueMappings", {})
            targets = mappings.setdefault(self._key_in(mappings, value), {})
            targets.update({raw: self._swapped(old, value, new) for raw, old in targets.items()})
            if Origin.FILE in value.origin:
                targets[escape_wildcards(value.text)] = new
        if Origin.RULE in value.origin:
            self._rules.setdefault("transformRules", []).append(_replacing_rule(value, new))
        if Origin.DEFAULT in value.origin:
            defaults = self._rules.setdefault("defaults", {})
            key = self._key_in(defaults, value)
            defaults[key] = self._swapped(defaults.get(key), value, new)

    def _key_in(self, by_column: dict[str, object], value: RefusedValue) -> str:
        """The key of a value's column among rules: its slug, label or header. Of several, the last counts."""
        names = {fold(value.name)}
        names |= {fold(header) for header, slug in self._rules.get("columnMappings", {}).items() if slug == value.name}
        keys = (key for key in reversed(by_column) if fold(key) in names or self._labels.slugs_for(key) == [value.name])
        return next(keys, value.name)

    def _swapped(self, old: Scalar, value: RefusedValue, new: Scalar) -> Scalar:
        """A rule's `old` result with `new` in place of the refused value, also as a member of a list."""
        members = (self._reader.split(Column.constant(old, 1), value.prop).text[0] or "").split(MEMBER_SEPARATOR)
        if caseless(value.text) not in map(caseless, members):
            return old
        if len(members) == 1 or new == KEEP_STORED:
            return new
        swapped = (literal_cell(new)[0] if caseless(member) == caseless(value.text) else member for member in members)
        return "|".join(filter(None, swapped)) or None


def _chosen(decision: Decision) -> str:
    if decision.target not in decision.item.choices:
        raise UnfitDecision("Choose one from the list.")
    return decision.target


def _replacing_rule(value: RefusedValue, new: Scalar) -> dict[str, str]:
    find = pl.escape_regex(value.text)
    replacement = (literal_cell(new)[0] or "").replace("$", "$$")
    if value.prop.type in LIST_TYPES:
        find = rf"(^|[|;,\n]) *{find} *($|[|;,\r\n])"
        replacement = f"${{1}}{replacement}${{2}}"
    else:
        find = f"^{find}$"
    return {"op": "regex_replace", "field": value.name, "find": f"(?i){find}", "replace": replacement}
