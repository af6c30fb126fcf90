"""Proposing the property for each column of a shop's file."""

from collections.abc import Callable, Collection

from pipeline.core.table import Scalar
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.schema import Schema
from pipeline.exports.columns import properties_of
from pipeline.exports.presets import PRESETS
from pipeline.exports.presets.base import ShopColumn
from pipeline.exports.presets.cells import CellKind
from pipeline.suggest.proposals.usual import meaning_of_property

# Whether a property has values that such a cell can hold.
HasUsable = Callable[[str, CellKind], bool]


def with_proposed_columns(export: ExportDefinition, schema: Schema, has_usable: HasUsable) -> ExportDefinition:
    """The export with a source for each of its preset's columns that it does not list. A required one may get none.

    A property without a usable value is not proposed, since an empty column wipes what the shop has.
    """
    preset = PRESETS.get(export.format)
    if preset is None:
        return export
    properties = [prop for prop in properties_of(export, schema).values() if not prop.archived]
    given = {preset.own_header(header): source for header, source in export.columns.items()}
    columns: dict[str, Scalar] = {}
    for column in preset.shop_columns:
        if column.header in given and (given[column.header] or not column.is_required):
            columns[column.header] = given[column.header]
        elif (proposed := column.built_in or _property_for(column, properties, has_usable)) or column.is_required:
            columns[column.header] = proposed
    return export.model_copy(update={"columns": columns | given})


def _property_for(column: ShopColumn, properties: Collection[PropertyDefinition], has_usable: HasUsable) -> str | None:
    """The property with the best of its meanings. Between a net and a gross price, a person chooses."""
    fitting = filter(column.kind.takes, properties)
    meanings = {prop.slug: meaning for prop in fitting if (meaning := meaning_of_property(prop))}
    for thing in column.means:
        if slugs := [
            slug for slug, meaning in meanings.items() if meaning.thing == thing and has_usable(slug, column.kind)
        ]:
            plain = [slug for slug in slugs if not meanings[slug].basis] or slugs
            return plain[0] if len(plain) == 1 else None
    return None
