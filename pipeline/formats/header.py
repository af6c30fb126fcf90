"""Finds the header among a sheet's first rows, and tells a sheet of entities by it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from typing import Self

from pipeline.core.names import fold
from pipeline.core.parts import marks_part
from pipeline.formats.clean import clean_name, column_name
from pipeline.formats.header_groups import HeaderPair, Merge
from pipeline.formats.reading import Row
from pipeline.formats.top_rows import Body, filled_count, folded
from pipeline.formats.unit_row import units_in

HEADER_ROWS = 20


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
    """The filled rows at the top of a file, and which of them make the header."""

    rows: list[Row]
    header: Row | None  # the number of its first row, which is 0 for a file without one, and each column's name
    known_names: int
    second_header: int | None = None  # the row at which another table with other columns begins
    lower_row: int | None = None  # of a header of two rows
    unit_row: int | None = None
    units: list[str] = field(default_factory=list)  # by place

    @property
    def header_rows(self) -> list[int]:
        return [number for number in (self.header and self.header[0], self.lower_row) if number]

    @property
    def last_row(self) -> int:
        """The data begins below this row."""
        return max([0, *self.header_rows, self.unit_row or 0])

    @property
    def names(self) -> list[str]:
        return self.header[1] if self.header else []

    @property
    def data_rows(self) -> list[Row]:
        return [row for row in self.rows if row[0] > self.last_row]

    @property
    def body(self) -> Body:
        return Body(self.data_rows, (row for row in self.rows if row[0] <= self.last_row))

    @property
    def is_part(self) -> bool:
        """Whether it heads rows that were downloaded to be mended."""
        return any(map(marks_part, self.names))

    def places_of(self, names: Collection[str]) -> list[int]:
        """Of the columns that have one of these folded names."""
        return [place for place, name in enumerate(folded(self.names)) if name in names]

    def has_words_above_digits(self) -> bool:
        return bool(self.body.words_above_digits(self.names))

    def seems_a_product(self) -> bool:
        """Whether the row that is taken for the header looks like those below it."""
        return len(self.header_rows) == 1 and not self.unit_row and self.body.resembles(self.names)


def find_header(
    filled_rows: Iterable[Row], stated: int | None, known: Collection[str], merges: Sequence[Merge] = (), width: int = 0
) -> Head:
    """`stated` is the setting headerRow, and `merges` and `width` are known only of a sheet."""
    # The stated row may be the lower one of two.
    top = islice((row for row in filled_rows if row[0] >= (stated or 0) - 1), HEADER_ROWS)
    rows = [(number, [clean_name(cell) for cell in cells]) for number, cells in top]
    search = _HeaderSearch(rows, known, merges)
    if not rows:
        return Head(rows, None, 0)
    if stated is None:
        return search.with_units(search.likeliest())
    return search.with_units(search.at(stated) if stated else search.by_place(width))


class _HeaderSearch:
    """The ways to find the header among a file's first filled rows."""

    def __init__(self, rows: list[Row], known: Collection[str], merges: Sequence[Merge]) -> None:
        self._rows = rows
        self._known = {fold(name) for name in known} - {""}
        self._ids = id_names(known)
        self._merges = [merge for merge in merges if rows and merge.first_row <= rows[-1][0]]

    def likeliest(self) -> Head:
        rows = self._rows
        candidates = [row for row in rows if row[0] < rows[0][0] + HEADER_ROWS]
        scores = [self._score(cells) for _, cells in candidates]
        best = max(scores)
        index = scores.index(best) if best else rows.index(_first_full(candidates))
        head = self._of_two_rows(index, len(candidates), is_sure=best > 0) or Head(rows, rows[index], best)
        above = [row for row in rows if row[0] < head.header_rows[0]]
        for place, row in enumerate(above):
            if _heads_a_table(row[1], above[place + 1 :], head.names, self._known, self._ids):
                return Head(rows, row, best, head.header_rows[0])
        return head

    def at(self, stated: int) -> Head:
        rows = [row for row in self._rows if row[0] >= stated]
        if not rows or rows[0][0] != stated:
            return Head(rows, None, 0)
        index = len(self._rows) - len(rows)
        if (pair := self._pair(index)) and pair.is_header(is_stated=True):
            return replace(self._joined(index, pair), rows=rows)
        if (pair := self._pair(index - 1)) and pair.is_named:
            return self._joined(index - 1, pair)
        return Head(rows, rows[0], self._score(rows[0][1]))

    def by_place(self, width: int) -> Head:
        """The head of a file without a header. Its rows to mend come with one, which has these very names."""
        first = self._rows[0]
        if any(map(marks_part, first[1])) or first[1][:2] == [column_name(1), column_name(2)]:
            return Head(self._rows, first, self._score(first[1]))
        # One row alone with more cells may have a stray delimiter.
        lengths = Counter(len(cells) for _, cells in self._rows if filled_count(cells) > 1)
        width = width or max([length for length, count in lengths.items() if count > 1] or lengths, default=1)
        names = [column_name(place) for place in range(1, width + 1)]
        return Head(self._rows, (0, names), self._score(names))

    def with_units(self, head: Head) -> Head:
        """The head with its row of units, if it has one."""
        below = head.data_rows
        if not head.header_rows or head.second_header or not below:
            return head
        units = units_in(
            below[0][1], Body(below[1:], [row for row in head.rows if row[0] <= below[0][0]]), head.places_of(self._ids)
        )
        if units is None:
            return head
        both = zip_longest(units, head.units, fillvalue="")
        return replace(head, unit_row=below[0][0], units=[own or of_header for own, of_header in both])

    def _of_two_rows(self, index: int, count: int, is_sure: bool) -> Head | None:
        """The header of two rows that has the row at `index`. Unless that `is_sure`, it may also end above it."""
        pairs = {upper: pair for upper in range(count) if (pair := self._pair(upper))}
        named = (self._joined(upper, pair) for upper, pair in pairs.items() if pair.is_named)
        best = max(named, key=lambda head: head.known_names, default=None)
        if best and (self._rows[index][0] in best.header_rows or best.known_names > self._score(self._rows[index][1])):
            return best
        for upper in reversed(range(index - 1 if is_sure else 0, index + 1)):
            if upper in pairs and pairs[upper].is_header():
                return self._joined(upper, pairs[upper])
        return None

    def _pair(self, index: int) -> HeaderPair | None:
        if not 0 <= index < len(self._rows) - 1:
            return None
        upper, lower, *below = self._rows[index:]
        is_flat = any(map(marks_part, [*upper[1][:1], *lower[1][:1]]))
        if lower[0] != upper[0] + 1 or is_flat or not any(upper[1]):
            return None
        return HeaderPair(upper, lower, Body(below, [upper, lower]), self._merges, self._known, self._ids)

    def _joined(self, index: int, pair: HeaderPair) -> Head:
        names, units = pair.names_and_units()
        number = self._rows[index][0]
        return Head(self._rows, (number, names), self._score(names), lower_row=number + 1, units=units)

    def _score(self, cells: list[str]) -> int:
        return len(self._known.intersection(folded(cells)))


def _heads_a_table(cells: list[str], below: list[Row], header: list[str], known: set[str], ids: frozenset[str]) -> bool:
    """Whether a row above `header` is no title, but names the id too and has products below it."""
    names, later = folded(cells), [name for name in folded(header) if name]
    ids = ids if ids.intersection(later) else frozenset(later[:1])
    place = next((place for place, name in enumerate(names) if name in ids), None)
    filled = [name for name in names if name]
    if place is None or len(filled) < 2:
        return False
    known = known.union(later)
    # A title such as `ID, 4711` gives a value beside the name.
    if 3 * sum(name in known for name in filled) < 2 * len(filled) and any(map(str.isdigit, "".join(filled))):
        return False
    column = folded([row[place] for _, row in below if sum(map(bool, row)) > 1 and place < len(row)])
    # A legend lists the columns downwards, and a header of several rows has no ids below it.
    first_id = next(filter(None, column), None)
    return first_id is not None and first_id not in known


def _first_full(rows: list[Row]) -> Row:
    """The table's width is the usual number of filled cells, leaving titles out. The last row heads nothing."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = Counter(count for count in filled if count > 1)
    width = max(usual, key=lambda count: (usual[count], count), default=1)
    return next((row for row, count in zip(rows[:-1], filled, strict=False) if count >= width), rows[0])


def has_id_column(head: Head, known: Collection[str]) -> bool:
    """Whether the header names the id, and there are rows below it."""
    ids = id_names(known)
    places = head.places_of(ids)
    if not places or not head.data_rows:
        return False
    # A legend lists the columns downwards, so that `name` and `price` stand below `sku`.
    other_names = {fold(name) for name in known} - ids - {""}
    column = folded(cells[places[0]] for _, cells in head.rows if places[0] < len(cells))
    is_legend = head.known_names == 1 and bool(other_names.intersection(column))
    return not is_legend
