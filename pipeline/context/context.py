"""What a step knows besides its table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from pipeline.context.records import Catalog
from pipeline.context.vocabulary import Labels, Vocabulary
from pipeline.core.codes import MISSING_SOURCE
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.core.memory import Fact, Memory
from pipeline.core.names import did_you_mean, fold, quote
from pipeline.core.selectors import parse_selector
from pipeline.core.table import is_one_of
from pipeline.definitions.adapter import AdapterDefinition, Booleans
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, names_in, references
from pipeline.definitions.schema import ID_COLUMNS, Schema, scope_of
from pipeline.definitions.source import Source
from pipeline.expressions import Evaluator
from pipeline.formats.nested.shape import Shape, ShapingNames, distinct_names
from pipeline.values.reader import ValueReader


@dataclass
class Baseline:
    """What a load saw of its file, for the next load to compare with."""

    # Every name by which a mapping could call a column.
    names: list[str] = field(default_factory=list)
    # The headers whose values were stored.
    loaded: list[str] = field(default_factory=list)
    # What the loader remembers once this load is in the catalog. Undoing the load thus takes it back too.
    facts: list[Fact] = field(default_factory=list)


@dataclass
class Context:
    """A load's frozen rules and schema, and the readers that are made from them on first use."""

    config: LoaderDefinition
    schema: Schema
    limits: Limits = field(default_factory=Limits)
    last_load: Baseline = field(default_factory=Baseline)
    this_load: Baseline = field(default_factory=Baseline)
    adapter: AdapterDefinition | None = None
    # A feed's own column mappings, which win over the adapter's.
    feed_mappings: dict[str, str] = field(default_factory=dict)
    catalog: Catalog | None = None
    # Whether the file is a mended part, which says nothing of the rows and columns that it lacks.
    is_part: bool = False
    # What a proposal asks of a nested file before any rule does.
    proposed: ShapingNames = field(default_factory=lambda: ShapingNames(()))
    # Once this load has read a nested file: for each header whose values lie in a list, that list's path.
    lists: dict[str, str] = field(default_factory=dict)

    @property
    def rules(self) -> AdapterDefinition:
        """The adapter, for the steps that run only when there is one."""
        assert self.adapter
        return self.adapter

    @cached_property
    def source(self) -> Source:
        """The source settings: the loader's, and the adapter's where the loader gives none."""
        return self.config.source.over(self.adapter.source) if self.adapter else self.config.source

    @property
    def fallback_type(self) -> str | None:
        """The type of a row that nothing else gives one."""
        return self.adapter.type_path if self.adapter else None

    @property
    def booleans(self) -> Booleans:
        return self.adapter.booleans if self.adapter else Booleans()

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.last_load.facts)

    @cached_property
    def values(self) -> ValueReader:
        return ValueReader(self.source, self.schema, self.booleans.truthy, self.booleans.falsy, self.memory)

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.limits)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.schema, self.config)

    @cached_property
    def attributes(self) -> Labels:
        """What an adapter normalizes to: the properties of its type and that type's subtypes."""
        paths = [self.rules.type_path, *self.vocabulary.member_types]
        properties = [prop for path in paths for prop in self.schema.properties_within(path).values()]
        return Labels(self.vocabulary.built_in, properties)

    def learned(self) -> dict[str, Any]:
        """All that the steps so far have left here, as JSON. A step that leaves anything else must add it."""
        seen = {"names": self.this_load.names, "loaded": self.this_load.loaded}
        return {"notation": self.values.notation.learned(), "is_part": self.is_part, "lists": self.lists, **seen}

    def learn(self, learned: Mapping[str, Any]) -> None:
        """Add what another context of this load has `learned`."""
        self.values.notation.learn(learned["notation"])
        self.is_part, self.lists = learned["is_part"], learned["lists"]
        self.this_load.names, self.this_load.loaded = learned["names"], learned["loaded"]

    def slug_for(self, name: str, setting: str) -> str:
        """The property that one of the loader's settings names. Stops the load if there is none."""
        labels = self.vocabulary.labels()
        if slug := next((slug for slug in labels.slugs_for(name) if slug in labels.properties), None):
            return slug
        hint = did_you_mean(name, labels.properties) or " Correct it in the loader."
        raise StopLoad(MISSING_SOURCE, f"The loader names {quote(name)} ({setting}), which is not a property.{hint}")

    def known_names(self) -> ShapingNames:
        """The column names by which a reader recognizes the header row, and shapes a nested file."""
        names = {*self.vocabulary.names(), *names_in(self.config, Use.MAPPED_FROM | Use.REMOVED | Use.READ)}
        if self.adapter:
            names.update(names_in(self.adapter, Use.MAPPED_FROM | Use.REMOVED), self.feed_mappings)
        ids = self.headers_giving(ID_COLUMNS) | self.proposed.ids
        names = {*names, *self.shape.selectors, *self.proposed}
        return ShapingNames.of(names - {""}, ids, self.shape)

    @cached_property
    def shape(self) -> Shape:
        """What the rules ask of a JSON or XML file."""
        named = [*self._names_in_rules(Use.MAPPED_FROM | Use.READ | Use.STEERING), *self.feed_mappings]
        selectors = distinct_names(list(filter(parse_selector, named)))
        measurements = [slug for slug, prop in self.vocabulary.labels().properties.items() if prop.unit]
        shape = Shape(
            selectors,
            measurements=self.headers_giving(measurements, Use.COPIED),
            operands=self.headers_giving(self._names_in_rules(Use.COMBINED | Use.TESTED), Use.COPIED),
            alternatives=self._alternatives(),
        )
        return shape.joined(self.proposed.shape)

    def _names_in_rules(self, uses: Use) -> list[str]:
        return names_in(self.config, uses) + names_in(self.adapter, uses)

    def _alternatives(self) -> tuple[tuple[str, frozenset[str]], ...]:
        """Each selector that the adapter maps, folded, with the other headers that it reads as the same column."""
        mappings = self.adapter.column_mappings | self.feed_mappings if self.adapter else {}
        if not any(map(parse_selector, mappings)):
            return ()
        labels = self.attributes
        slugs = {header: next(iter(labels.slugs_for(target)), target) for header, target in mappings.items()}
        headers: dict[str, set[str]] = defaultdict(set)
        for slug, header in [*labels.names, *((slug, header) for header, slug in slugs.items())]:
            headers[slug] |= {fold(slug), fold(header)}
        return tuple((fold(one), frozenset(headers[slugs[one]])) for one in filter(parse_selector, mappings))

    def headers_giving(self, slugs: Iterable[str], uses: Use = Use.INGREDIENT) -> frozenset[str]:
        """The headers, folded, from which the rules may copy or make these columns. `uses` can leave out making."""
        sources = references(self.config, Use.MAPPED_FROM | uses) + references(self.adapter, uses)
        links = [(source.target, source.name) for source in sources]
        links += self.vocabulary.labels().names
        if self.adapter:
            mappings = self.adapter.column_mappings | self.feed_mappings
            links += [(target, header) for header, target in mappings.items()]
        found = set(map(fold, slugs))
        while more := {fold(source) for target, source in links if fold(target) in found} - found:
            found |= more
        return frozenset(found)

    def ignores(self, name: str) -> bool:
        """Whether the adapter takes out the column of this header, or the one that it would map to this name."""
        if self.adapter is None:
            return False
        ignored = set(map(fold, self.adapter.ignored_columns))
        targets = [target for header, target in self.adapter.column_mappings.items() if fold(header) in ignored]
        slugs = [slug for header in self.adapter.ignored_columns for slug in self.attributes.slugs_for(header)]
        return fold(name) in {*ignored, *map(fold, targets), *map(fold, slugs)}

    def why_absent(self, name: str, otherwise: str) -> str:
        """How a message goes on after a column that a rule needs and does not find."""
        return "which the adapter ignores. Take it off the ignored columns." if self.ignores(name) else otherwise

    def stored_ids(self, ids: pl.Series) -> pl.Series:
        """Those of a file's ids that entities in the catalog have."""
        if self.catalog is None or ids.is_empty():
            return ids.clear()
        prefixed = self.config.id_prefix + ids
        scopes = sorted(set(map(scope_of, self.vocabulary.types)))
        stored = pl.concat([ids.clear(), *(self.catalog.fetch(scope, prefixed)["id"] for scope in scopes)])
        return ids.filter(is_one_of(prefixed, stored))
