"""What a trace is made of."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.core.trail import Reason
from pipeline.definitions.schema import ASSORTMENT_ID, DROPPED, ID_COLUMNS
from pipeline.results.grid import CellValue, Note


class Address(NamedTuple):
    """A row's cell after a step, or after only the first `rules` of the step's rules."""

    step: int
    column: str
    rules: int | None = None


class Input(NamedTuple):
    """A cell that a rule read."""

    address: Address
    value: CellValue


@dataclass
class Hop:
    """One thing that happened to the cell. `before` is None where it begins, and `after` where it ends."""

    step: int
    column: str
    before: CellValue | None
    after: CellValue | None
    # The column that the value was in until then.
    source: str | None = None
    reasons: list[Reason] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def shows_value(self) -> bool:
        """Whether the step gave the cell a new value, rather than only moving it, reporting on it or dropping it."""
        return self.after not in (None, self.before)


@dataclass
class Trace:
    """A cell's way through a load: `hops` up to the cell that was asked for, and `later` after it."""

    hops: list[Hop]
    later: list[Hop]
    # Where the value was last seen, and the other columns that hold it at that step.
    end: Address
    copies: list[Address]

    @property
    def is_dropped(self) -> bool:
        return bool(self.later) and self.later[-1].after is None

    @property
    def is_placing(self) -> bool:
        """Whether the cell says which record the row is about, or where that belongs."""
        return self.end.column in (*ID_COLUMNS, ASSORTMENT_ID, DROPPED)
