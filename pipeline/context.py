"""What a step knows besides its table."""

from dataclasses import dataclass, field
from functools import cached_property

from pipeline.config.adapter import Adapter, Booleans
from pipeline.config.loader import LoaderConfig
from pipeline.config.source import Source
from pipeline.expressions import Evaluator
from pipeline.limits import Limits
from pipeline.schema import Schema
from pipeline.values.reader import ValueReader
from pipeline.vocabulary import Labels, Vocabulary


@dataclass
class Baseline:
    """What a load saw of its file, for the next load to compare with."""

    # Every name by which a mapping could call a column.
    names: list[str] = field(default_factory=list)
    # The headers whose values were stored.
    loaded: list[str] = field(default_factory=list)


@dataclass
class Context:
    config: LoaderConfig
    schema: Schema
    limits: Limits = field(default_factory=Limits)
    last_load: Baseline = field(default_factory=Baseline)
    this_load: Baseline = field(default_factory=Baseline)
    adapter: Adapter | None = None
    # A feed's own column mappings, which win over the adapter's.
    feed_mappings: dict[str, str] = field(default_factory=dict)

    @property
    def rules(self) -> Adapter:
        """The adapter, for the steps that run only when there is one."""
        assert self.adapter
        return self.adapter

    @cached_property
    def source(self) -> Source:
        return self.config.source.over(self.adapter.source) if self.adapter else self.config.source

    @property
    def fallback_type(self) -> str | None:
        """The type of a row that nothing else gives one."""
        return self.adapter.type_path if self.adapter else None

    @property
    def booleans(self) -> Booleans:
        return self.adapter.booleans if self.adapter else Booleans()

    @cached_property
    def values(self) -> ValueReader:
        return ValueReader(self.source, self.schema, self.booleans.truthy, self.booleans.falsy)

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

    def known_names(self) -> set[str]:
        """The column names by which a reader recognizes the header row."""
        names = {*self.vocabulary.names(), *self.config.federated_mappings.values(), *self.config.properties_to_remove}
        names.update(name for definition in self.config.conditional_columns for name in definition.inputs())
        if self.adapter:
            names.update(self.adapter.column_mappings, self.adapter.ignored_columns, self.feed_mappings)
        return names - {""}
