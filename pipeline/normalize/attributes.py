"""Which of a table's columns the normalization steps treat as properties."""

from collections.abc import Collection

from pipeline.config.schema import Property, PropertyType
from pipeline.context import Context
from pipeline.names import fold
from pipeline.schema import ID_COLUMNS, TYPE_PATH
from pipeline.table import Table

_PLACING = {fold(slug) for slug in (*ID_COLUMNS, TYPE_PATH)}


def placing_columns(table: Table, context: Context) -> set[str]:
    """Those that an id or a type is taken from. They keep their form, whatever else they are."""
    config = context.config
    sources = [source for target, source in config.federated_mappings.items() if fold(target) in _PLACING]
    for definition in config.conditional_columns:
        if fold(definition.to_property) in _PLACING:
            sources += definition.inputs()
    return {found for source in sources if (found := table.find(source))}


def properties(table: Table, context: Context, types: Collection[PropertyType]) -> dict[str, Property]:
    placing = placing_columns(table, context)
    found = {name: context.attributes.live(name) for name in table.columns if name not in placing}
    return {name: prop for name, prop in found.items() if prop and prop.type in types}
