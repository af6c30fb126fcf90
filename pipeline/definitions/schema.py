"""The catalog's whole schema at one moment, with inheritance worked out."""

from functools import cached_property

from pipeline.core.names import caseless
from pipeline.definitions.base import Definition
from pipeline.definitions.entity_types import (
    AssortmentDefinition,
    EntityTypeDefinition,
    OptionDefinition,
    OptionSetDefinition,
    ProjectDefinition,
    PropertyDefinition,
)
from pipeline.definitions.lookup import LookupDefinition
from pipeline.definitions.option_trees import placed

FEDERATED_ID = "federatedId"
NAME = "name"
TYPE_PATH = "typePath"
FAMILY_ID = "itemFamilyFederatedId"
OPTION_ID = "itemOptionFederatedId"
OPTION_NAME = "optionName"
ASSORTMENT_ID = "assortmentId"

# Columns that place a row in the catalog, with their labels. No property can take one of these slugs.
BUILT_IN_COLUMNS = {
    FEDERATED_ID: "Federated ID",
    NAME: "Name",
    TYPE_PATH: "Type Path",
    FAMILY_ID: "Item Family Federated ID",
    OPTION_ID: "Item Option Federated ID",
    OPTION_NAME: "Option Name",
    ASSORTMENT_ID: "Assortment ID",
}
ID_COLUMNS = (FEDERATED_ID, FAMILY_ID, OPTION_ID)
# The column that says that a row leaves its assortment. Not a valid slug, so it cannot meet a property.
DROPPED = "(dropped)"
# The built-in properties of a color.
HEX = "hex"
CHANNELS = ("red", "green", "blue")
BUILT_IN_PROPERTIES = {"color": (HEX, *CHANNELS), "size-range-template": ("sizeRange",)}


def root_of(path: str) -> str:
    return path.partition(":")[0]


def lineage(path: str) -> list[str]:
    """The root, each ancestor, and the path itself."""
    parts = path.split(":")
    return [":".join(parts[: depth + 1]) for depth in range(len(parts))]


def is_within(path: str, ancestor: str) -> bool:
    return path == ancestor or path.startswith(f"{ancestor}:")


def scope_of(path: str) -> str:
    """The set of records within which an entity's id is unique."""
    return ":".join(path.split(":")[:2]) if root_of(path) == "custom-entity" else root_of(path)


def project_scope(identifier: str) -> str:
    return f"project:{identifier}"


def assortment_scope(identifier: str) -> str:
    return f"assortment:{identifier}"


class Schema(Definition):
    """All option sets, entity types, projects and assortments, and the lookups that rules share."""

    option_sets: list[OptionSetDefinition] = []
    entity_types: list[EntityTypeDefinition] = []
    projects: list[ProjectDefinition] = []
    assortments: list[AssortmentDefinition] = []
    lookups: list[LookupDefinition] = []

    @cached_property
    def types(self) -> dict[str, EntityTypeDefinition]:
        """The types by path, each followed by its subtypes."""
        return {kind.path: kind for kind in sorted(self.entity_types, key=lambda kind: kind.path.split(":"))}

    def types_within(self, path: str) -> list[str]:
        """The paths of a type and of all its subtypes."""
        return [other for other in self.types if is_within(other, path)]

    def is_archived(self, path: str) -> bool:
        """Whether the type, or one of its ancestors, is archived."""
        return any(self.types[ancestor].archived for ancestor in lineage(path) if ancestor in self.types)

    def properties(self, path: str) -> dict[str, PropertyDefinition]:
        """A type's own and inherited properties, archived ones too. A subtype's definition wins."""
        ancestors = (self.types[ancestor] for ancestor in lineage(path) if ancestor in self.types)
        return {prop.slug: prop for ancestor in ancestors for prop in ancestor.properties}

    def properties_within(self, path: str) -> dict[str, PropertyDefinition]:
        """The properties of a type and of all its subtypes. One is archived only if it is so in all of them."""
        found = self.properties(path)
        for subtype in self.types_within(path):
            for prop in self.types[subtype].properties:
                if prop.slug not in found or found[prop.slug].archived:
                    found[prop.slug] = prop
        return found

    def extends(self, older: "Schema") -> bool:
        """Whether all that was valid under the older schema still is, and still means the same."""
        return older._allowances() <= self._allowances() and self._demands() <= older._demands()

    def _allowances(self) -> set[tuple[object, ...]]:
        """All that a load may store into, each with what gives a stored value its meaning."""
        allowed: set[tuple[object, ...]] = {(project_scope(project.identifier),) for project in self.projects}
        allowed |= {(assortment_scope(one.identifier), one.project) for one in self.assortments}
        for choices in self.option_sets:
            allowed |= {(choices.slug, "option", option.key) for option in choices.options if not option.archived}
        for path in self.types:
            if not self.is_archived(path):
                live = [prop for prop in self.properties(path).values() if not prop.archived]
                allowed.add((path,))
                allowed |= {(path, prop.slug, prop.storage, prop.level, prop.precision, prop.currency) for prop in live}
        return allowed

    def _demands(self) -> set[tuple[object, ...]]:
        """The required properties and the rules for values, each with its type."""
        own = [(path, prop) for path, kind in self.types.items() for prop in kind.properties]
        rules = {(path, prop.slug, *rule) for path, prop in own for rule in prop.rules.items()}
        return {(path, prop.slug) for path, prop in own if prop.required} | rules

    def options(self, prop: PropertyDefinition) -> list[OptionDefinition]:
        """A select property's options, archived ones too. In a tree, each one's title is its path."""
        return self._placed_options.get(prop.option_set or "", [])

    @cached_property
    def _placed_options(self) -> dict[str, list[OptionDefinition]]:
        return {choices.slug: placed(choices.options) for choices in self.option_sets}

    def lookup(self, name: str) -> LookupDefinition | None:
        return next((one for one in self.lookups if caseless(one.name) == caseless(name)), None)

    def assortment_titles(self) -> dict[str, str]:
        """By identifier, each with its project's name before its own."""
        projects = {project.identifier: f"{project.name or project.identifier} › " for project in self.projects}
        return {
            one.identifier: projects.get(one.project or "", "") + (one.name or one.identifier)
            for one in self.assortments
        }
