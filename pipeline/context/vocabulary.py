"""Which properties a load's columns can name."""

from collections import defaultdict
from collections.abc import Iterable

from pipeline.core.names import caseless, fold
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import (
    ASSORTMENT_ID,
    BUILT_IN_COLUMNS,
    FAMILY_ID,
    FEDERATED_ID,
    NAME,
    OPTION_ID,
    OPTION_NAME,
    TYPE_PATH,
    Schema,
    is_within,
)

PROJECT_ITEM = "project-item"
ASSORTMENT_ITEM = "assortment-item"


class Labels:
    """Finds the slugs that a header can mean among some built-in columns and properties."""

    def __init__(self, built_in: Iterable[str], properties: Iterable[PropertyDefinition]) -> None:
        self.properties: dict[str, PropertyDefinition] = {}
        self.titles = {slug: BUILT_IN_COLUMNS[slug] for slug in built_in}
        self._built_in = {fold(title): [slug] for slug, title in self.titles.items()}
        self._live: dict[str, list[str]] = defaultdict(list)
        self._archived: dict[str, list[str]] = defaultdict(list)
        self._by_alias: dict[str, list[str]] = defaultdict(list)
        # Each slug with its label, and with each of its aliases.
        self.names = list(self.titles.items())
        for prop in properties:
            self.names += [(prop.slug, name) for name in (prop.title, *prop.aliases)]
            by_alias = self._archived if prop.archived else self._by_alias
            for alias in map(caseless, prop.aliases):
                if prop.slug not in by_alias[alias]:
                    by_alias[alias].append(prop.slug)
            if prop.slug not in self.properties or self.properties[prop.slug].archived:
                self.properties[prop.slug] = prop
                self.titles[prop.slug] = prop.title
            slugs = (self._archived if prop.archived else self._live)[caseless(prop.title)]
            if prop.slug not in slugs:
                slugs.append(prop.slug)
        self._slugs: dict[str, list[str]] = defaultdict(list)
        for slug in self.properties:
            self._slugs[caseless(slug)].append(slug)

    def slugs_for(self, header: str) -> list[str]:
        """The slugs that a header can mean: a slug exactly, else a label, a slug or an alias in any case."""
        if header in self.titles:
            return [header]
        live = self._built_in.get(fold(header)) or self.slugs_labelled(header)
        in_any_case = self._slugs.get(caseless(header), [])
        live = live or list(filter(self.live, in_any_case)) or self._by_alias.get(caseless(header), [])
        return live or self._archived.get(caseless(header), in_any_case)

    def slugs_labelled(self, header: str) -> list[str]:
        """The live properties with this label, even if the header is another's slug."""
        return self._live.get(caseless(header), [])

    def live(self, slug: str) -> PropertyDefinition | None:
        prop = self.properties.get(slug)
        return None if prop is None or prop.archived else prop


class Vocabulary:
    """The types and properties within reach of one loader."""

    def __init__(self, schema: Schema, config: LoaderDefinition) -> None:
        self.schema = schema
        self.root = config.root
        self.member_types = [PROJECT_ITEM] * config.loads_projects + [ASSORTMENT_ITEM] * config.loads_assortments
        self.built_in = [FEDERATED_ID, NAME, TYPE_PATH]
        self.built_in += [FAMILY_ID, OPTION_ID, OPTION_NAME] * (self.root == "item")
        self.built_in += [ASSORTMENT_ID] * config.loads_assortments
        self.types = schema.types_within(self.root)
        self._types_by_folded_path = {fold(path): path for path in self.types}
        self._labels: dict[str | None, Labels] = {}

    def type_named(self, text: str) -> str | None:
        """The loadable type that a cell names."""
        path = text if text in self.schema.types else self._types_by_folded_path.get(fold(text))
        usable = path is not None and is_within(path, self.root) and not self.schema.is_archived(path)
        return path if usable else None

    def labels(self, type_path: str | None = None) -> Labels:
        """The properties of one type's rows, or of any type under the root."""
        if type_path not in self._labels:
            if type_path is None:
                own = [prop for path in self.types for prop in self.schema.types[path].properties]
            else:
                own = list(self.schema.properties(type_path).values())
            members = [prop for path in self.member_types for prop in self.schema.properties(path).values()]
            self._labels[type_path] = Labels(self.built_in, [*own, *members])
        return self._labels[type_path]

    def names(self) -> list[str]:
        """Every slug, label and alias."""
        return [name for slug_and_title in self.labels().names for name in slug_and_title]
