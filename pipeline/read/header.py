"""Finds the header among a sheet's first rows."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Self

from pipeline.names import fold
from pipeline.read.clean import clean_name
from pipeline.read.reading import Row

HEADER_ROWS = 20
_LONGEST_NAME = 500  # longer cells are not worth folding, nor keeping in its cache


class KnownNames(frozenset[str]):
    """The column names that a loader's rules and the schema know. `ids` are those, folded, that may give the id."""

    ids: frozenset[str]

    def __new__(cls, names: Iterable[str], ids: Iterable[str] = ()) -> Self:
        known = super().__new__(cls, names)
        known.ids = frozenset(map(fold, ids))
        return known


def id_names(known: Collection[str]) -> frozenset[str]:
    """The headers that may give the id, folded. Empty where there is no loader to say."""
    return known.ids - {""} if isinstance(known, KnownNames) else frozenset()


@dataclass(frozen=True)
class Head:
    """The filled rows at the top of a file, and which of them is the header."""

    rows: list[Row]
    header: Row | None
    known_names: int


def find_header(filled_rows: Iterable[Row], stated: int | None, known: Collection[str]) -> Head:
    rows = [
        (number, [clean_name(cell) for cell in cells])
        for number, cells in islice((row for row in filled_rows if row[0] >= (stated or 0)), HEADER_ROWS)
    ]
    if not rows or (stated and rows[0][0] != stated):
        return Head(rows, None, 0)
    candidates = rows[:1] if stated else [row for row in rows if row[0] < rows[0][0] + HEADER_ROWS]
    folded = {fold(name) for name in known} - {""}
    scores = [len(folded & {fold(cell) for cell in cells if len(cell) < _LONGEST_NAME}) for _, cells in candidates]
    best = max(scores)
    return Head(rows, candidates[scores.index(best)] if best else _first_full(candidates), best)


def _first_full(rows: list[Row]) -> Row:
    """The table's width is the usual number of filled cells, leaving titles out. The last row heads nothing."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = Counter(count for count in filled if count > 1)
    width = max(usual, key=lambda count: (usual[count], count), default=1)
    return next((row for row, count in zip(rows[:-1], filled, strict=False) if count >= width), rows[0])
