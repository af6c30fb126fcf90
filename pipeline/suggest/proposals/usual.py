"""The properties that most catalogs have. They make the starter type, and any type can gain them."""

import polars as pl

from pipeline.core.names import fold, free_name
from pipeline.definitions.entity_types import OPTIONAL_SETTING_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema
from pipeline.suggest.meanings import PRICES, Meaning, meaning_of
from pipeline.suggest.proposals.profile import ColumnProfile
from pipeline.values.constraints import is_gtin

_NEARLY_ALL = 0.95
# One number in ten has a check digit that fits.
_BY_CHANCE = 10
_PICTURE = r"(?i)^https?://.*\.(?:jpe?g|png|webp|gif|avif)\b"
USUAL = (
    PropertyDefinition(
        slug="brand", label="Brand", type=PropertyType.SINGLE_SELECT, option_set="brand", recommended=True
    ),
    PropertyDefinition(slug="gtin", label="GTIN", type=PropertyType.STRING, recommended=True),
    PropertyDefinition(slug="description", label="Description", type=PropertyType.TEXT, recommended=True),
    PropertyDefinition(slug="price", label="Price", type=PropertyType.NUMBER, min=0, recommended=True),
    PropertyDefinition(slug="grossPrice", label="Gross price", type=PropertyType.NUMBER, min=0),
    PropertyDefinition(slug="retailPrice", label="Retail price", type=PropertyType.NUMBER, min=0),
    PropertyDefinition(slug="cost", label="Cost", type=PropertyType.NUMBER, min=0),
    PropertyDefinition(slug="stock", label="Stock", type=PropertyType.NUMBER),
    PropertyDefinition(
        slug="category", label="Category", type=PropertyType.MULTI_SELECT, option_set="category", recommended=True
    ),
    PropertyDefinition(slug="pictures", label="Pictures", type=PropertyType.LIST, picture=True, recommended=True),
    PropertyDefinition(slug="weight", label="Weight", type=PropertyType.MEASUREMENT, unit="kg", min=0),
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


def with_proposed_rules(prop: PropertyDefinition, profile: ColumnProfile) -> PropertyDefinition:
    """A new property with the rules, and the way of showing it, that its name and its column's values suggest."""
    meaning = meaning_of_property(prop)
    thing = meaning.thing if meaning else ""
    barcodes = profile.sample.share(pl.select(is_gtin(pl.lit(profile.sample.column.text))).to_series())
    proposed = {
        "min": 0 if thing in (*PRICES, "weight") else None,
        "format": "gtin"
        if barcodes >= _NEARLY_ALL and (thing == "gtin" or len(profile.sample) >= _BY_CHANCE)
        else None,
        "picture": thing in ("picture", "further picture") or profile.sample.matching(_PICTURE) >= _NEARLY_ALL or None,
    }
    fitting = {name: value for name, value in proposed.items() if prop.type in OPTIONAL_SETTING_TYPES[name]}
    return prop.model_copy(update={name: value for name, value in fitting.items() if value is not None})
