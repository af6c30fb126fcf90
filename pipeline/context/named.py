"""Which of the names in some rules mean a certain type, property or option."""

from dataclasses import dataclass
from functools import cached_property

from pipeline.context.records import MEMBER_TYPES
from pipeline.context.vocabulary import Labels
from pipeline.core.names import fold
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Reference, Rules, Use, references
from pipeline.definitions.schema import TYPE_PATH, Schema, is_within, root_of
from pipeline.values.choices import OptionIndex

_NAMING_A_COLUMN = Use.MAPPED_TO | Use.READ | Use.COMPUTED | Use.STEERING | Use.CONFIGURED


@dataclass
class NamedParts:
    """The rules' references to the parts of a schema."""

    rules: Rules
    schema: Schema
    key: int = 0  # of the rules, in the database

    def types(self) -> list[Reference]:
        fixed = references(self.rules, Use.OPTION | Use.MAPPED_FROM)
        return [*references(self.rules, Use.TYPE), *(one for one in fixed if fold(one.target) == fold(TYPE_PATH))]

    def to_property(self, path: str, slug: str) -> list[Reference]:
        """The references to the property as this type has it."""
        # Behind an adapter, a loader's mappings take properties in place of headers.
        takes_slugs = isinstance(self.rules, LoaderDefinition) and self.rules.adapter
        uses = _NAMING_A_COLUMN | (Use.MAPPED_FROM if takes_slugs else Use(0))
        return [one for one in references(self.rules, uses) if self.means(one.name, path, slug)]

    def into_property(self, path: str, slug: str, uses: Use) -> list[Reference]:
        """The references in the settings that fill the property."""
        return [one for one in references(self.rules, uses) if self.means(one.target, path, slug)]

    def to_option(self, option_set: str, key: str) -> list[Reference]:
        """The fixed values that are this option, and the texts that conditions test for it."""
        index = OptionIndex(next(each.options for each in self.schema.option_sets if each.slug == option_set))
        uses = Use.OPTION | Use.TESTED_FOR | (Use.MAPPED_FROM if isinstance(self.rules, LoaderDefinition) else Use(0))
        labels = self._labels
        return [
            value
            for value in references(self.rules, uses)
            if any(labels.properties[slug].option_set == option_set for slug in labels.slugs_for(value.target))
            and (option := index.find(value.name))
            and option.key == key
        ]

    def means(self, name: str, path: str, slug: str) -> bool:
        return slug in self._labels.slugs_for(name) and self._reaches(path)

    def _reaches(self, path: str) -> bool:
        """Whether the rules may load rows of the type. Those that name no type may load any."""
        types = [named for named in self._type_paths if root_of(named) == root_of(path)]
        is_related = not types or any(is_within(named, path) or is_within(path, named) for named in types)
        return root_of(path) in self._roots and is_related

    @cached_property
    def _type_paths(self) -> list[str]:
        return [named.name for named in self.types()]

    @cached_property
    def _roots(self) -> list[str]:
        own = self.rules.root if isinstance(self.rules, LoaderDefinition) else root_of(self.rules.type_path)
        return [own, *MEMBER_TYPES] if own == "item" else [own]

    @cached_property
    def _labels(self) -> Labels:
        return Labels([], [prop for root in self._roots for prop in self.schema.properties_within(root).values()])
