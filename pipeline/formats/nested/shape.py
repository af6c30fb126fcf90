"""What the rules ask of a nested file, whose rows and columns depend on the names that they use."""

from collections.abc import Collection
from dataclasses import dataclass

from pipeline.core.names import fold
from pipeline.formats.header import KnownNames


@dataclass(frozen=True)
class Shape:
    """Two readings of a file with equal ids and shapes have the same rows and columns."""

    selectors: tuple[str, ...] = ()
    # The columns, folded, that are stored as measurements, and so take the unit that is given beside them.
    measurements: frozenset[str] = frozenset()
    # The columns, folded, that rules read. A unit among them is left to those rules.
    operands: frozenset[str] = frozenset()
    # Each selector that an adapter maps, with the columns, all folded, that it would map to the same name.
    alternatives: tuple[tuple[str, frozenset[str]], ...] = ()

    def joined(self, other: "Shape") -> "Shape":
        return Shape(
            distinct_names([*self.selectors, *other.selectors]),
            self.measurements | other.measurements,
            self.operands | other.operands,
            self.alternatives + other.alternatives,
        )


class ShapingNames(KnownNames):
    """Known names, with the shape that they give to JSON and XML."""

    shape = Shape()

    @classmethod
    def of(cls, names: Collection[str], ids: Collection[str], shape: Shape) -> "ShapingNames":
        known = cls(names, ids)
        known.shape = shape
        return known


def shape_of(known: Collection[str]) -> Shape:
    return known.shape if isinstance(known, ShapingNames) else Shape()


def distinct_names(names: Collection[str]) -> tuple[str, ...]:
    """The first of each that are equal when case and spacing are ignored."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(fold(name), name)
    return tuple(first.values())
