"""Reading and editing what the catalog can hold. No edit strands a stored value."""

from loader_admin.services.rules.schema.entity_types import remove_entity_type, remove_property, save_entity_type
from loader_admin.services.rules.schema.option_sets import remove_option, remove_option_set, save_option_set
from loader_admin.services.rules.schema.projects import remove_assortment, remove_project, save_assortment, save_project
from loader_admin.services.rules.schema.reading import current_schema

__all__ = [
    "current_schema",
    "remove_assortment",
    "remove_entity_type",
    "remove_option",
    "remove_option_set",
    "remove_project",
    "remove_property",
    "save_assortment",
    "save_entity_type",
    "save_option_set",
    "save_project",
]
