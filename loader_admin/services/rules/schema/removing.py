"""Deleting and archiving the parts of the schema."""

from collections.abc import Sequence
from typing import Literal

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.schema.dependents import SchemaPart, dependents_of
from loader_admin.services.rules.schema.editing import editing_schema
from loader_admin.services.rules.schema.labels import Labelled, names_of, refuse_shared_names
from loader_admin.services.rules.schema.usage import (
    has_option,
    has_records,
    has_values,
    properties_of,
    properties_under,
)
from pipeline.core.names import listing, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import ROOTS
from pipeline.definitions.schema import BUILT_IN_PROPERTIES, assortment_scope, is_within, project_scope, root_of

Removal = Literal["deleted", "archived"]
Archivable = models.EntityType | models.Property | models.Option


def is_built_in(row: Archivable) -> bool:
    """Whether it is a root type, or a property that every installation has."""
    if isinstance(row, models.Property):
        return row.slug in BUILT_IN_PROPERTIES.get(row.entity_type.path, ())
    return isinstance(row, models.EntityType) and row.path in ROOTS


@editing_schema()
def set_archived(row: Archivable, archived: bool) -> None:
    if archived and is_built_in(row):
        raise Refused(f"{quote(row.label)} is built in and cannot be archived.")
    before = names_of(_neighbours(row))
    type(row).objects.filter(pk=row.pk).update(archived=archived)
    try:
        refuse_shared_names(_neighbours(row), before, {})
    except Invalid as error:
        raise Refused(f"{quote(row.label)} cannot be restored. {error.problems[0].message}") from None


def _neighbours(row: Archivable) -> Sequence[Labelled]:
    """The properties or options, the row among them, that a file must tell apart."""
    if isinstance(row, models.Option):
        return list(models.Option.objects.filter(option_set=row.option_set_id))
    return properties_of(row.entity_type.path) if isinstance(row, models.Property) else []


@editing_schema()
def remove(row: SchemaPart) -> Removal:
    """Delete a part of the schema. What rules name is refused, and what stored values need is archived."""
    if not type(row).objects.filter(pk=row.pk).exists():
        raise Refused(f"There is no {row._meta.verbose_name} {quote(str(row))}.")
    _check_removable(row)
    if dependents := dependents_of(row):
        name = row.label if isinstance(row, Archivable) else row.name
        raise Refused(f"{quote(name)} cannot be deleted while it is used by {listing(dependents)}.")
    if isinstance(row, Archivable) and is_in_use(row):
        set_archived(row, True)
        return "archived"
    row.delete()
    return "deleted"


def _check_removable(row: SchemaPart) -> None:
    match row:
        case models.EntityType() if is_built_in(row):
            raise Refused(f"{quote(row.path)} is a root, which cannot be removed.")
        case models.Property() if is_built_in(row):
            raise Refused(f"{quote(row.slug)} is built in and cannot be removed.")
        case models.Option() if row.option_set.options.filter(parent=row.key).exists():
            raise Refused(f"{quote(row.label)} cannot be deleted while other options lie below it.")
        case models.OptionSet() if row.properties.exists():
            users = [f"{quote(prop.label)} of {prop.entity_type.path}" for prop in row.properties.all()]
            raise Refused(f"The option set {quote(row.slug)} cannot be deleted while it is used by {listing(users)}.")
        case models.Project():
            if names := [quote(assortment.name) for assortment in row.assortments.all()]:
                raise Refused(f"{quote(row.name)} cannot be deleted while it has assortments: {listing(names)}.")
            _check_empty(row, project_scope(row.identifier))
        case models.Assortment():
            _check_empty(row, assortment_scope(row.identifier))


def _check_empty(row: models.Project | models.Assortment, scope: str) -> None:
    if models.Record.objects.filter(scope=scope).exists():
        raise Refused(f"{quote(row.name)} cannot be deleted while it holds items. Undo the loads that added them.")


def is_in_use(row: Archivable) -> bool:
    """Whether stored values depend on it or, for a type, entities, subtypes or another type's property."""
    if isinstance(row, models.Option):
        users = row.option_set.properties.values_list("entity_type__path", "slug")
        in_roots = {(root_of(path), slug) for path, slug in users}
        return any(has_option(root, slug, row.key) for root, slug in in_roots)
    if isinstance(row, models.Property):
        # An entity that moved to another type may still hold a value, so a slug's last definition guards its root.
        path = row.entity_type.path
        is_last = properties_under(root_of(path)).filter(slug=row.slug).count() == 1
        return has_values(root_of(path) if is_last else path, row.slug)
    others = models.EntityType.objects.exclude(pk=row.pk)
    return (
        any(is_within(other.path, row.path) for other in others)
        or others.filter(properties__target=row.path).exists()
        or has_records(row.path)
        or any(map(is_in_use, row.properties.all()))
    )
