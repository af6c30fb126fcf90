"""What a trace is made of."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from pipeline.context.context import Context
from pipeline.core.table import Column, Table
from pipeline.results.grid import Note, Value


class Owner(StrEnum):
    CONFIG = "config"
    ADAPTER = "adapter"
    FEED = "feed"
    PROPERTY = "property"
    OPTIONS = "options"


class Place(NamedTuple):
    """Where a rule is written: attributes, keys and positions within a config or an adapter, or else one name."""

    owner: Owner
    path: tuple[str | int, ...]


class Reason(NamedTuple):
    """A sentence, and the expression that ends it, if any."""

    text: str
    place: Place | None = None
    code: str = ""


class Address(NamedTuple):
    """A row's cell after a step, or after only its first `rules` rules."""

    step: int
    column: str
    rules: int | None = None


class Input(NamedTuple):
    address: Address
    value: Value


@dataclass
class Hop:
    """One thing that happened to the cell. `before` is None where it begins, and `after` where it ends."""

    step: int
    column: str
    before: Value | None
    after: Value | None
    # The column that the value was in until then.
    source: str | None = None
    reasons: list[Reason] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def shows_value(self) -> bool:
        """Not where the step only moved it, reported on it or dropped it."""
        return self.after not in (None, self.before)


@dataclass(frozen=True)
class Change:
    """A cell's passage through a step or a rule. `table` is its row before that, and `new` the cell after it."""

    context: Context
    table: Table
    source: str | None
    name: str
    new: Column

    @property
    def old(self) -> Column | None:
        return None if self.source is None else self.table[self.source]

    @property
    def old_text(self) -> str | None:
        return None if self.old is None else self.old.text[0]

    @property
    def alters(self) -> bool:
        return differs(self.old, self.new)

    def hop(self, step: int, reasons: list[Reason]) -> Hop:
        before = None if self.old is None else value_of(self.old)
        return Hop(step, self.name, before, value_of(self.new), self.source, reasons)


def value_of(cell: Column) -> Value:
    return Value.of(cell.text[0], cell.kind[0])


def differs(old: Column | None, new: Column) -> bool:
    """As a person sees it. A `Value` alone would not do, since it cuts a long text short."""
    return old is None or old.text[0] != new.text[0] or value_of(old).form != value_of(new).form
