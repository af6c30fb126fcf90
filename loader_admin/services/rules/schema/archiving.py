"""Archiving and restoring types, properties and options."""

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.schema.editing import Archivable, editing
from loader_admin.services.rules.schema.entity_types import BUILT_IN_PROPERTIES
from pipeline.core.names import quote
from pipeline.definitions.entity_types import ROOTS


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
