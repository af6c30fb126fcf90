"""The labels and aliases of properties and options, by which files name them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from loader_admin import models
from loader_admin.services.rules.schema.editing import label_and_archived
from pipeline.core.names import caseless, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import OptionDefinition, PropertyDefinition

Labelled = models.Property | models.Option


def named_as(row: Labelled, definition: PropertyDefinition | OptionDefinition) -> dict[str, Any]:
    """The row's label, aliases and archived flag under the definition. A label that is replaced becomes an alias."""
    values = label_and_archived(definition)
    label = values.get("label", row.label)
    aliases = definition.aliases if "aliases" in definition.model_fields_set else row.aliases
    former = [row.label] if row.pk and caseless(row.label) != caseless(_key_of(row)) else []
    distinct = {caseless(alias): alias for alias in [*aliases, *former]}
    distinct.pop(caseless(label), None)
    return values | {"aliases": list(distinct.values())}


def names_of(rows: Iterable[Labelled]) -> set[tuple[int, str, str]]:
    """Each live row's key with each of its names, and the field that holds that name."""
    live = [row for row in rows if not row.archived]
    labels = {(row.pk, "label", _name(row, row.label)) for row in live}
    return labels | {(row.pk, "aliases", _name(row, alias)) for row in live for alias in row.aliases}


def refuse_shared_names(rows: Sequence[Labelled], before: set[tuple[int, str, str]], places: dict[int, Any]) -> None:
    """Raise `Invalid` if one of these neighbours has just got a name that another has.

    `before` is what `names_of` gave before the save, and `places` has the path of each saved row's definition.
    A label may be another's alias, and then wins.
    """
    now = names_of(rows)
    labels = Counter(name for _, field, name in now if field == "label")
    all_names = Counter(name for _, _, name in now)
    had = {(pk, name) for pk, field, name in before}
    by_key = {row.pk: row for row in rows}
    for pk, field, name in sorted(now - before, reverse=True):
        is_shared = labels[name] > 1 if field == "label" else all_names[name] > 1 and (pk, name) not in had
        if is_shared:
            row = by_key[pk]
            other = next(by_key[key] for key, _, same in sorted(now) if same == name and key != pk)
            typed = next(text for text in (row.label, *row.aliases) if _name(row, text) == name)
            key = _key_of(other)
            message = f"{quote(typed)} already means {quote(key)}, so a file could not tell them apart. Choose another."
            raise Invalid.at(message, *places.get(pk, ()), field)


def _key_of(row: Labelled) -> str:
    return row.slug if isinstance(row, models.Property) else row.key


def _name(row: Labelled, text: str) -> str:
    """Options below different parents may have one name, since a path tells them apart."""
    return f"{getattr(row, 'parent', '')}\0{caseless(text)}"
