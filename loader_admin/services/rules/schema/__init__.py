"""Reading and editing what the catalog can hold, so that no edit strands a stored value."""

from loader_admin.services.rules.schema.entity_types import save_entity_type
from loader_admin.services.rules.schema.option_sets import save_option_set
from loader_admin.services.rules.schema.projects import save_assortment, save_project
from loader_admin.services.rules.schema.reading import current_schema
from loader_admin.services.rules.schema.removing import remove
