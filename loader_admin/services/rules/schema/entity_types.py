"""Saving entity types and their properties."""

import re
from typing import Any

from loader_admin import models
from loader_admin.services.rules.changes import key_in_words
from loader_admin.services.rules.schema.editing import editing_schema, find, label_and_archived, update
from loader_admin.services.rules.schema.labels import named_as, names_of, refuse_shared_names
from loader_admin.services.rules.schema.reading import property_definition
from loader_admin.services.rules.schema.usage import has_values, properties_of, properties_under
from pipeline.core.names import quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import ROOTS, EntityTypeDefinition, PropertyDefinition, PropertyType
from pipeline.definitions.schema import BUILT_IN_COLUMNS, BUILT_IN_PROPERTIES, NAME, is_within, lineage, root_of

_CONVERT = "Change it in the console or with `loader-admin convert`, which convert them."
# The keys of the parts of `PropertyDefinition.storage`.
_STORAGE_KEYS = ("type", "unit", "optionSet", "target")


@editing_schema()
def save_entity_type(definition: EntityTypeDefinition) -> models.EntityType:
    """Create or update the type and the properties that it lists. Its other properties stay."""
    entity_type = store_entity_type(definition)
    check_against_other_types(definition)
    return entity_type


def store_entity_type(definition: EntityTypeDefinition, *, tolerate_name: bool = False) -> models.EntityType:
    """Store the type without `check_against_other_types`, so that types can refer to each other.

    With `tolerate_name`, a text property called `name` is passed over rather than refused as built in.
    """
    if definition.archived and definition.path in ROOTS:
        raise Invalid.at(f"{quote(definition.path)} is a root, which cannot be archived.", "archived")
    for path in lineage(definition.path):
        entity_type, _ = models.EntityType.objects.get_or_create(path=path, defaults={"label": _label_from(path)})
    update(entity_type, **label_and_archived(definition))
    stored = {row.slug: row for row in entity_type.properties.select_related("option_set")}
    present = {row.slug: row for row in properties_of(definition.path)}
    types = models.EntityType.objects.values_list("path", flat=True)
    before = {path: names_of(properties_of(path)) for path in types if is_within(path, definition.path)}
    places = {}
    for index, prop in enumerate(definition.properties):
        if tolerate_name and (prop.slug, prop.type) == (NAME, PropertyType.STRING):
            continue
        row = stored.get(prop.slug) or models.Property(entity_type=entity_type, slug=prop.slug, label=prop.slug)
        try:
            _store_property(row, prop, present.get(prop.slug))
        except Invalid as error:
            raise error.under("properties", index) from None
        places[row.pk] = ("properties", index)
    for path, names in before.items():
        refuse_shared_names(properties_of(path), names, places)
    return entity_type


def check_against_other_types(definition: EntityTypeDefinition) -> None:
    """Raise `Invalid` if a target is missing, or a slug means something else in another type of the root."""
    namesakes = properties_under(root_of(definition.path)).exclude(entity_type__path=definition.path)
    by_slug: dict[str, list[models.Property]] = {}
    for row in namesakes.select_related("entity_type", "option_set"):
        by_slug.setdefault(row.slug, []).append(row)
    for index, prop in enumerate(definition.properties):
        if prop.target:
            find(models.EntityType.objects, "path", prop.target, "properties", index, "target")
        for other in by_slug.get(prop.slug, []):
            if difference := _storage_difference(other, prop):
                key, theirs = difference
                message = (
                    f"In {other.entity_type.path}, {quote(prop.slug)} has the {theirs}. "
                    "Under one root a slug has one meaning: use the same here, or choose another slug."
                )
                raise Invalid.at(message, "properties", index, key)


def _store_property(row: models.Property, prop: PropertyDefinition, present: models.Property | None) -> None:
    """`present` is the row that the type has for the slug so far, which may be an ancestor's."""
    path = row.entity_type.path
    if prop.slug in BUILT_IN_COLUMNS:
        raise Invalid.at(f"{quote(prop.slug)} is a built-in column. Choose another slug.", "slug")
    is_built_in = prop.slug in BUILT_IN_PROPERTIES.get(path, ())
    if is_built_in and prop.archived:
        raise Invalid.at(f"{quote(prop.slug)} is built in and cannot be archived.", "archived")
    if row.pk and (difference := _storage_difference(row, prop)):
        key, current = difference
        if is_built_in:
            raise Invalid.at(f"{quote(prop.slug)} is built in and keeps the {current}.", key)
        if has_values(root_of(path), prop.slug):
            message = f"{quote(prop.slug)} has stored values, so it keeps the {current}. {_CONVERT}"
            raise Invalid.at(message, key)
    if present and present.level != prop.level and has_values(path, prop.slug):
        where = "families" if present.level == "family" else "variants"
        raise Invalid.at(
            f"{quote(prop.slug)} has values stored on the {where}, so it keeps its level. {_CONVERT}", "level"
        )
    if row.currency and prop.currency not in (None, row.currency) and has_values(path, prop.slug):
        message = f"{quote(prop.slug)} has stored values in {row.currency}. Add a new property for {prop.currency}."
        raise Invalid.at(message, "currency")
    update(row, **property_fields(prop), **named_as(row, prop))


def property_fields(prop: PropertyDefinition) -> dict[str, Any]:
    """A property's row, apart from its names."""
    return {
        "type": prop.type.value,
        "option_set": prop.option_set and find(models.OptionSet.objects, "slug", prop.option_set, "optionSet"),
        "unit": prop.unit or "",
        "currency": prop.currency or "",
        "precision": prop.precision,
        "target": prop.target or "",
        "required": prop.required,
        "keep_case": prop.keep_case,
        "level": prop.level,
        "pattern": prop.pattern or "",
        "format": prop.format or "",
        **{name: getattr(prop, name) for name in ("recommended", "picture", "min", "max", "max_length", "unique")},
    }


def _storage_difference(row: models.Property, prop: PropertyDefinition) -> tuple[str, str] | None:
    """The first key in which they differ, and the row's side of it in words."""
    for key, stored, given in zip(_STORAGE_KEYS, property_definition(row).storage, prop.storage, strict=True):
        if stored != given:
            return key, f"{key_in_words(key)} {quote(str(stored))}"
    return None


def _label_from(path: str) -> str:
    words = re.sub(r"[-_]+", " ", path.rpartition(":")[2]).strip() or path
    return words[0].upper() + words[1:]
