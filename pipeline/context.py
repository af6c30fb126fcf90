"""What a step knows besides its table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from pipeline.config.loader import LoaderConfig
from pipeline.config.source import Source
from pipeline.expressions import Evaluator, columns_named, is_expression
from pipeline.issues import Report
from pipeline.limits import Limits
from pipeline.schema import Schema
from pipeline.table import Table
from pipeline.values.reader import ValueReader
from pipeline.vocabulary import Vocabulary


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

    @cached_property
    def source(self) -> Source:
        return self.config.source

    @property
    def fallback_type(self) -> str | None:
        """The type of a row that nothing else gives one."""
        return None

    @cached_property
    def values(self) -> ValueReader:
        return ValueReader(self.source, self.schema)

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.limits)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.schema, self.config)

    def known_names(self) -> set[str]:
        """The column names by which a reader recognizes the header row."""
        names = {*self.vocabulary.names(), *self.config.federated_mappings.values(), *self.config.properties_to_remove}
        for definition in self.config.conditional_columns:
            values = [definition.default, *(condition.value for condition in definition.conditions)]
            sources = [str(value) for value in values if is_expression(value)]
            sources += [condition.conditional for condition in definition.conditions]
            names.update(name for source in sources for name in columns_named(source))
            names.add(definition.from_property or "")
        return names - {""}


@dataclass(frozen=True)
class Step:
    """The columns that `run` returns may depend on its table's column names, but never on the cells."""

    name: str
    run: Callable[[Table, Context, Report], Table]


@dataclass(frozen=True)
class Stage:
    """Steps that a chunk goes through in one go. Every chunk finishes a stage before the next stage begins."""

    title: str
    steps: tuple[Step, ...]
    # Sees each chunk after the steps, to gather what the next stage must know about the whole file.
    survey: Callable[[Table, Context], None] | None = None
