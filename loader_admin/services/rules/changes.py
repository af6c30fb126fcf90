"""What changed between two versions of a loader config, in plain sentences."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pipeline.core.names import listing, quote
from pipeline.definitions.loader import LoaderDefinition

_DEFAULTS = LoaderDefinition.model_construct(name="", load_type=[])
# What an entry is called, in the settings whose keys are the user's own.
_ENTRIES = {
    "federatedMappings": "the mapping for {}",
    "units": "the unit of {}",
    "maxChangePercent": "the change guard on {}",
}
_TITLES = {
    "onRowError": "the handling of row errors",
    "duplicates": "the handling of duplicates",
    "emptyCells": "the handling of empty cells",
    "workspaceIdentifier": "the project",
    "values": "the assortment split's values",
}


def describe_changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """Both are stored definitions, which leave their defaults out. No sentence means no change."""
    return list(_settings(old, new, _DEFAULTS.model_dump(mode="json", by_alias=True)))


def _settings(old: dict[str, Any], new: dict[str, Any], defaults: dict[str, Any]) -> Iterator[str]:
    for key in old | new:
        default: Any = defaults.get(key)
        before, after = old.get(key, default), new.get(key, default)
        if _same(before, after):
            continue
        if key in _ENTRIES:
            yield from _entries(_ENTRIES[key], before, after)
        elif key == "conditionalColumns":
            yield from _conditional_columns(before, after)
        elif isinstance(before, dict) or isinstance(after, dict):
            yield from _settings(before or {}, after or {}, default or {})
        else:
            yield _sentence(_TITLES.get(key) or "the " + re.sub("(?=[A-Z])", " ", key).lower(), before, after)


def _entries(title: str, old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    changed = [key for key in old | new if not _same(old.get(key), new.get(key))]
    sentences = [_sentence(title.format(quote(key)), old.get(key), new.get(key)) for key in changed]
    moved = next((key for key, other in zip(new, old, strict=False) if key != other), "")
    return sentences or [f"Moved {title.format(quote(moved))} up."]


def _conditional_columns(old: list[dict[str, Any]], new: list[dict[str, Any]]) -> list[str]:
    sentences = []
    for target in dict.fromkeys(column["toProperty"] for column in old + new):
        before, after = ([column for column in side if column["toProperty"] == target] for side in (old, new))
        if not _same(before, after):
            verb = "Changed" if before and after else "Added" if after else "Removed"
            sentences.append(f"{verb} the conditional column {quote(target)}.")
    return sentences or ["Changed the order of the conditional columns."]


def _same(before: Any, after: Any) -> bool:
    """Unlike `==`, this tells `true` from `1` inside a rule, and one order of mappings from another."""
    if isinstance(before, dict | list):
        return json.dumps(before) == json.dumps(after)
    return before == after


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
