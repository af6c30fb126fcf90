"""Which of a table's columns the normalization steps treat as properties."""

from collections.abc import Collection

from pipeline.context.context import Context
from pipeline.core.names import fold
from pipeline.core.table import Table
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.references import Use, references
from pipeline.definitions.schema import ID_COLUMNS, TYPE_PATH

# The types whose cells are read by what the rest of their column shows.
WITH_NOTATION = frozenset({*NUMERIC_TYPES, PropertyType.DATE})
_PLACING = {fold(slug) for slug in (*ID_COLUMNS, TYPE_PATH)}


def placing_columns(table: Table, context: Context, *, in_expressions: bool = False) -> set[str]:
    """The columns that an id or a type is copied from or, if asked, built from. Conditions do not count."""
    uses = Use.MAPPED_FROM | (Use.INGREDIENT if in_expressions else Use.COPIED)
    sources = [source.name for source in references(context.config, uses) if fold(source.target) in _PLACING]
    return {found for source in sources if (found := table.find(source))}


def properties(table: Table, context: Context, types: Collection[PropertyType]) -> dict[str, PropertyDefinition]:
    """The columns that are properties of these types, except those that give an id or a type and keep their form."""
    placing = placing_columns(table, context)
    found = {name: context.attributes.live(name) for name in table.columns if name not in placing}
    return {name: prop for name, prop in found.items() if prop and prop.type in types}
