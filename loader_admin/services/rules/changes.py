"""What changed between two versions of a definition, in plain sentences."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pipeline.core.names import listing, quote

# What an entry is called, in the settings whose keys are the user's own.
_ENTRIES = {
    "columnMappings": "the mapping for {}",
    "columns": "the column {}",
    "exchangeRates": "the exchange rate of {}",
    "federatedMappings": "the mapping for {}",
    "maxChangePercent": "the change guard on {}",
    "propertyPriorities": "the priority for {}",
    "units": "the unit of {}",
}
# The settings that are told column by column without their values: what one column's part and all are called.
_BY_COLUMN = {
    "conditionalColumns": ("the conditional column {}", "the conditional columns"),
    "defaults": ("the default of {}", "the defaults"),
    "transformRules": ("the transform rules for {}", "the transform rules"),
    "valueMappings": ("the value mappings of {}", "the value mappings"),
}
_TITLES = {
    "onRowError": "the handling of row errors",
    "duplicates": "the handling of duplicates",
    "emptyCells": "the handling of empty cells",
    "workspaceIdentifier": "the project",
    "values": "the assortment split's values",
    "matchOn": "the properties to match on",
    "whenMissing": "the handling of missing products",
    "missingFiles": "the number of files that must lack a product",
    "expectEvery": "the time within which a file is expected",
    "url": "the address",
    "to": "the address",
    "truthy": "the words for yes",
    "falsy": "the words for no",
}


def is_same(one: Any, other: Any) -> bool:
    """Whether two values are equal as JSON, which tells `true` from `1` and one order of mappings from another."""
    return json.dumps(one, default=id) == json.dumps(other, default=id)


def key_in_words(key: str) -> str:
    """`idPrefix` gives `id prefix`."""
    return re.sub("(?=[A-Z])", " ", key).lower()


def setting_in_words(path: Sequence[str]) -> str:
    """What a setting is called, from the keys that lead to it. Those below a table's key are the user's own."""
    for depth, key in enumerate(path):
        if key in _ENTRIES or key in _BY_COLUMN:
            one, whole = _BY_COLUMN.get(key) or (_ENTRIES[key], f"the {key_in_words(key)}")
            own = path[depth + 1 :]
            return one.format(": ".join(map(quote, own))) if own else whole
    return _TITLES.get(path[-1], f"the {' '.join(map(key_in_words, path))}")


def describe_changes(old: dict[str, Any], new: dict[str, Any], defaults: dict[str, Any]) -> list[str]:
    """A sentence for each difference between two stored definitions, which leave their `defaults` out."""
    sentences = []
    for key in old | new:
        default: Any = defaults.get(key)
        before, after = old.get(key, default), new.get(key, default)
        if is_same(before, after):
            continue
        if key in _ENTRIES:
            sentences += _describe_entries(_ENTRIES[key], before, after)
        elif key in _BY_COLUMN:
            sentences += _describe_columns(*_BY_COLUMN[key], _by_column(before), _by_column(after))
        elif key == "whenMissing":
            sentences.append(_sentence(_TITLES[key], *map(_missing_in_words, (before, after))))
        elif isinstance(before, dict) or isinstance(after, dict):
            sentences += describe_changes(before or {}, after or {}, default or {})
        elif before != after:  # 50 and 50.0 are one setting
            sentences.append(_sentence(_TITLES.get(key, f"the {key_in_words(key)}"), before, after))
    return sentences


def _missing_in_words(setting: str | dict[str, Any]) -> str:
    if isinstance(setting, str):
        return setting
    return ", ".join(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in setting["values"].items())


def _describe_entries(title: str, old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    if changed:
        return [_sentence(title.format(quote(key)), old.get(key), new.get(key)) for key in changed]
    moved = next((key for key, other in zip(new, old, strict=False) if key != other), "")
    return [f"Moved {title.format(quote(moved))} up."]


def _by_column(setting: dict[str, Any] | list[dict[str, Any]]) -> dict[str, Any]:
    """A setting's parts, by the column that each writes."""
    if isinstance(setting, dict):
        return setting
    rules: dict[str, Any] = {}
    for rule in setting:
        rules.setdefault(rule.get("toProperty") or rule["field"], []).append(rule)
    return rules


def _describe_columns(title: str, title_of_all: str, old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    sentences = []
    for column in old | new:
        part = title.format(quote(column))
        if column not in old:
            sentences.append(f"Added {part}.")
        elif column not in new:
            sentences.append(f"Removed {part}.")
        elif not is_same(old[column], new[column]):
            sentences.append(f"Changed {part}.")
    return sentences or [f"Changed the order of {title_of_all}."]


def _sentence(title: str, before: Any, after: Any) -> str:
    if after in (None, []):
        return f"Removed {title} (was {_shown(before)})."
    if before in (None, "", []):
        return f"Set {title} to {_shown(after)}."
    return f"Changed {title} from {_shown(before)} to {_shown(after)}."


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return listing([_shown(item) for item in value])
    if isinstance(value, dict):
        return " → ".join(map(_shown, value.values()))
    if isinstance(value, bool):
        return "on" if value else "off"
    return quote(value) if isinstance(value, str) else str(value).removesuffix(".0")
