"""The properties that most catalogs have. They make the starter type, and any type can gain them."""

from pipeline.core.names import fold, free_name
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema
from pipeline.suggest.meanings import Meaning, meaning_of

USUAL = (
    PropertyDefinition(slug="brand", label="Brand", type=PropertyType.SINGLE_SELECT, option_set="brand"),
    PropertyDefinition(slug="gtin", label="GTIN", type=PropertyType.STRING),
    PropertyDefinition(slug="description", label="Description", type=PropertyType.TEXT),
    PropertyDefinition(slug="price", label="Price", type=PropertyType.NUMBER),
    PropertyDefinition(slug="grossPrice", label="Gross price", type=PropertyType.NUMBER),
    PropertyDefinition(slug="retailPrice", label="Retail price", type=PropertyType.NUMBER),
    PropertyDefinition(slug="cost", label="Cost", type=PropertyType.NUMBER),
    PropertyDefinition(slug="stock", label="Stock", type=PropertyType.NUMBER),
    PropertyDefinition(slug="category", label="Category", type=PropertyType.MULTI_SELECT, option_set="category"),
    PropertyDefinition(slug="pictures", label="Pictures", type=PropertyType.LIST),
    PropertyDefinition(slug="weight", label="Weight", type=PropertyType.MEASUREMENT, unit="kg"),
    PropertyDefinition(slug="length", label="Length", type=PropertyType.MEASUREMENT, unit="cm"),
    PropertyDefinition(slug="width", label="Width", type=PropertyType.MEASUREMENT, unit="cm"),
    PropertyDefinition(slug="height", label="Height", type=PropertyType.MEASUREMENT, unit="cm"),
    PropertyDefinition(slug="depth", label="Depth", type=PropertyType.MEASUREMENT, unit="cm"),
    PropertyDefinition(slug="color", label="Color", type=PropertyType.SINGLE_SELECT, option_set="color"),
    PropertyDefinition(slug="size", label="Size", type=PropertyType.SINGLE_SELECT, option_set="size"),
)


def meaning_of_property(prop: PropertyDefinition) -> Meaning | None:
    return meaning_of(prop.title) or meaning_of(prop.slug)


def lacking_properties(schema: Schema, type_path: str) -> dict[str, PropertyDefinition]:
    """The usual properties that a type does not have under any name, as it would gain them."""
    present = [*schema.properties_within(type_path).values()]
    meanings = list(filter(None, map(meaning_of_property, present)))
    names = {fold(name) for prop in present for name in (prop.slug, prop.title, *prop.aliases)}
    under_root = schema.properties_within("item")
    option_sets = {each.slug for each in schema.option_sets}
    lacking = {}
    for prop in USUAL:
        meaning = meaning_of(prop.title)
        assert meaning
        is_there = any(other.thing == meaning.thing and other.has_basis_like(meaning) for other in meanings)
        if is_there or not names.isdisjoint(map(fold, (prop.slug, prop.title))):
            continue
        # Under one root a slug has one meaning, so another type's property is shared as it is.
        if namesake := under_root.get(prop.slug):
            prop = namesake.model_copy(
                update={"required": False, "archived": False, "aliases": (), "label": prop.label}
            )
        elif prop.option_set:
            prop = prop.model_copy(update={"option_set": free_name(prop.option_set, option_sets, "-")})
        lacking[prop.slug] = prop
    return lacking


def offered_properties(schema: Schema, type_path: str) -> dict[str, PropertyDefinition]:
    """All that a column can be stored in without defining it: the type's live properties, then the usual ones."""
    live = {slug: prop for slug, prop in schema.properties(type_path).items() if not prop.archived}
    return live | lacking_properties(schema, type_path)
