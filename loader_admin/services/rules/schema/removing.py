"""Deleting and archiving the parts of the schema."""

from typing import Literal

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.schema.editing import editing
from loader_admin.services.rules.schema.entity_types import BUILT_IN_PROPERTIES
from loader_admin.services.rules.schema.usage import has_option, has_values, properties_under, records_of
from pipeline.core.names import listing, quote
from pipeline.definitions.entity_types import ROOTS
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, names_in
from pipeline.definitions.schema import assortment_scope, is_within, project_scope, root_of

Removal = Literal["deleted", "archived"]
Archivable = models.EntityType | models.Property | models.Option
SchemaPart = Archivable | models.OptionSet | models.Project | models.Assortment


def is_built_in(row: Archivable) -> bool:
    """Whether it is a root type, or a property that every installation has."""
    if isinstance(row, models.Property):
        return row.slug in BUILT_IN_PROPERTIES.get(row.entity_type.path, ())
    return isinstance(row, models.EntityType) and row.path in ROOTS


@editing()
def set_archived(row: Archivable, archived: bool) -> None:
    if archived and is_built_in(row):
        raise Refused(f"{quote(row.label)} is built in and cannot be archived.")
    type(row).objects.filter(pk=row.pk).update(archived=archived)


@editing()
def remove(row: SchemaPart) -> Removal:
    """Delete a part of the schema. One that is in use is archived if it can be, and refused if not."""
    if not type(row).objects.filter(pk=row.pk).exists():
        raise Refused(f"There is no {row._meta.verbose_name} {quote(str(row))}.")
    _check_removable(row)
    if isinstance(row, Archivable) and _is_in_use(row):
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
        case models.OptionSet() if row.properties.exists():
            users = [f"{quote(prop.label)} of {prop.entity_type.path}" for prop in row.properties.all()]
            raise Refused(f"The option set {quote(row.slug)} cannot be deleted while it is used by {listing(users)}.")
        case models.Project():
            if names := [quote(assortment.name) for assortment in row.assortments.all()]:
                raise Refused(f"{quote(row.name)} cannot be deleted while it has assortments: {listing(names)}.")
            _check_unused(row, project_scope(row.identifier), Use.PROJECT)
        case models.Assortment():
            _check_unused(row, assortment_scope(row.identifier), Use.ASSORTMENT)


def _check_unused(row: models.Project | models.Assortment, scope: str, use: Use) -> None:
    if models.Record.objects.filter(scope=scope).exists():
        raise Refused(f"{quote(row.name)} cannot be deleted while it holds items. Undo the loads that added them.")
    configs = (LoaderDefinition.parse(config.stored) for config in models.LoaderConfig.objects.all())
    if users := [quote(config.name) for config in configs if row.identifier in names_in(config, use)]:
        raise Refused(f"{quote(row.name)} cannot be deleted while a loader names it: {listing(users)}.")


def _is_in_use(row: Archivable) -> bool:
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
        or records_of(row.path).exists()
        or any(map(_is_in_use, row.properties.all()))
    )
