"""The kinds of open question. Items with one `id` are one question, whichever feeds they come from."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any, ClassVar, Self

from pipeline.core.codes import (
    LEFT_AS_TYPED,
    LOOKUP_MISSING,
    REFUSED_CELL,
    UNKNOWN_COLUMN,
    UNKNOWN_OPTION,
    UNREADABLE_VALUE,
)
from pipeline.core.names import caseless, fold
from pipeline.definitions.entity_types import PropertyDefinition

# The issues of a load that a decision can settle.
SETTLED_KINDS = (UNKNOWN_COLUMN, UNKNOWN_OPTION, UNREADABLE_VALUE, REFUSED_CELL, LEFT_AS_TYPED, LOOKUP_MISSING)
SETTINGS = {
    "dateOrder": {"DMY": "Day first: 04/05 is 4 May", "MDY": "Month first: 04/05 is 5 April"},
    "decimalSeparator": {",": "Decimal comma: 1.250 is 1250", ".": "Decimal point: 1,250 is 1250"},
}


class Origin(Flag):
    """What put a value into its cell. Each needs another rule to take it out."""

    FILE = auto()
    MAPPING = auto()
    RULE = auto()
    DEFAULT = auto()


@dataclass(frozen=True, kw_only=True)
class Item:
    """One open question in the inbox."""

    kind: ClassVar[str]

    text: str  # the header, the value or the setting's key
    rows: int
    samples: list[str] = field(default_factory=list)
    choices: dict[str, str] = field(default_factory=dict)  # what it can be mapped to, with their titles
    suggestion: str | None = None

    @property
    def identity(self) -> str:
        return fold(self.text)

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.kind} {self.identity}".encode()).hexdigest()[:16]

    def joined(self, other: Any) -> Self:
        """This question together with the same one from another feed or chunk."""
        return replace(self, rows=self.rows + other.rows)


@dataclass(frozen=True, kw_only=True)
class UnmappedColumn(Item):
    """A column that nothing takes."""

    kind = "column"

    headers: list[str]  # all those of its feeds
    taken: dict[str, str]  # for each property that is already fed, by what

    def joined(self, other: Self) -> Self:
        taken = other.taken | self.taken
        suggestion = None if self.suggestion in taken else self.suggestion
        return replace(super().joined(other), headers=self.headers + other.headers, taken=taken, suggestion=suggestion)


@dataclass(frozen=True, kw_only=True)
class RefusedValue(Item):
    """A value that its property cannot read, or that is not among its options."""

    kind = "value"

    name: str  # its column, as the adapter's rules call it
    prop: PropertyDefinition
    origin: Origin
    fault: str | None  # why it cannot be read, or None if it is merely not an option
    first_row: str  # as a message names it

    @property
    def can_be_left(self) -> bool:
        """Whether a value mapping can make it leave the stored value alone. Rules and defaults come after those."""
        return not self.origin & (Origin.RULE | Origin.DEFAULT)

    @property
    def identity(self) -> str:
        return f"{self.name}\0{caseless(self.text)}"

    def joined(self, other: Self) -> Self:
        return replace(super().joined(other), origin=self.origin | other.origin)


@dataclass(frozen=True, kw_only=True)
class OpenSetting(Item):
    """Cells that could be read two ways until one of `SETTINGS` is given."""

    kind = "setting"


@dataclass(frozen=True, kw_only=True)
class MissingRow(Item):
    """A key that a lookup has no row for."""

    kind = "lookup"

    lookup: str
    first_row: str

    @property
    def identity(self) -> str:
        return f"{self.lookup}\0{caseless(self.text)}"


def ranked(items: Iterable[Item]) -> list[Item]:
    """Each question once, the one that affects the most rows first."""
    distinct: dict[str, Item] = {}
    for item in items:
        distinct[item.id] = distinct[item.id].joined(item) if item.id in distinct else item
    return sorted(distinct.values(), key=lambda item: (-item.rows, item.kind, item.identity))
