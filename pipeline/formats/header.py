"""Finds the header among a sheet's first rows, and tells a sheet of entities by it."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Self

from pipeline.core.names import fold
from pipeline.formats.clean import clean_name
from pipeline.formats.reading import Row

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
    second_header: int | None = None  # the row at which another table with other columns begins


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
    header = candidates[scores.index(best)] if best else _first_full(candidates)
    above = rows[: rows.index(header)]
    for place, row in enumerate(above):
        if _heads_a_table(row[1], above[place + 1 :], header[1], folded, id_names(known)):
            return Head(rows, row, best, header[0])
    return Head(rows, header, best)


def _heads_a_table(cells: list[str], below: list[Row], header: list[str], known: set[str], ids: frozenset[str]) -> bool:
    """Whether a row above `header` is no title, but names the id too and has products below it."""
    names, later = _folded(cells), [name for name in _folded(header) if name]
    ids = ids if ids.intersection(later) else frozenset(later[:1])
    place = next((place for place, name in enumerate(names) if name in ids), None)
    filled = [name for name in names if name]
    if place is None or len(filled) < 2:
        return False
    known = known.union(later)
    # A title such as `ID, 4711` gives a value beside the name.
    if 3 * sum(name in known for name in filled) < 2 * len(filled) and any(map(str.isdigit, "".join(filled))):
        return False
    column = _folded([row[place] for _, row in below if sum(map(bool, row)) > 1 and place < len(row)])
    # A legend lists the columns downwards, and a header of several rows has no ids below it.
    first_id = next(filter(None, column), None)
    return first_id is not None and first_id not in known


def _folded(cells: list[str]) -> list[str]:
    return [fold(cell[:_LONGEST_NAME]) for cell in cells]


def _first_full(rows: list[Row]) -> Row:
    """The table's width is the usual number of filled cells, leaving titles out. The last row heads nothing."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = Counter(count for count in filled if count > 1)
    width = max(usual, key=lambda count: (usual[count], count), default=1)
    return next((row for row, count in zip(rows[:-1], filled, strict=False) if count >= width), rows[0])


def has_id_column(top_rows: list[Row], header_row: int | None, known: Collection[str]) -> bool:
    """Whether the header names the id, and there are rows below it."""
    head = find_header(top_rows, header_row, known)
    if not head.header:
        return False
    number, names = head.header
    ids = id_names(known)
    place = next((place for place, name in enumerate(names) if fold(name) in ids), None)
    if place is None or number == head.rows[-1][0]:
        return False
    # A legend lists the columns downwards, so that `name` and `price` stand below `sku`.
    other_names = {fold(name) for name in known} - ids - {""}
    column = [fold(cells[place]) for _, cells in head.rows if place < len(cells) and cells[place]]
    is_legend = head.known_names == 1 and bool(other_names.intersection(column))
    return not is_legend
