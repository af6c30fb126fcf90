"""What a table's first rows show about its columns, in any language: where words stand above numbers."""

import re
from collections.abc import Iterable, Sequence

from pipeline.core.names import fold
from pipeline.formats.reading import Row

LONGEST_NAME = 500  # longer cells are not worth folding, nor keeping in its cache
# `4,50`, `€ 9`, `2026-03-30` and `750 g`, but not `3D model`.
_NUMBER = re.compile(r"\W{0,3}\d[\d\W]{0,40}(?:(?<=\s)\w{1,4}\.?)?")
_DIGIT = re.compile(r"\d")
_MOSTLY = 0.7


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def has_digit(cell: str) -> bool:
    return bool(_DIGIT.search(cell))


def filled_count(cells: Iterable[str]) -> int:
    return sum(map(bool, cells))


def folded(cells: Iterable[str]) -> list[str]:
    return [fold(cell[:LONGEST_NAME]) for cell in cells]


def padded(cells: Sequence[str], width: int) -> list[str]:
    return [*cells, *[""] * (width - len(cells))]


class Body:
    """The first rows below a header, without those of one cell, which may be headings, or that repeat one `above`."""

    def __init__(self, rows: Iterable[Row], above: Iterable[Row] = ()) -> None:
        repeats = [cells for _, cells in above]
        self.rows = [cells for _, cells in rows if filled_count(cells) > 1 and cells not in repeats]

    def column(self, place: int) -> list[str]:
        """Its filled cells."""
        return [cells[place] for cells in self.rows if place < len(cells) and cells[place]]

    def first_place(self) -> int:
        """That of the first column with any value."""
        return min((next(place for place, cell in enumerate(cells) if cell) for cells in self.rows), default=0)

    def holds_numbers(self, place: int) -> bool:
        cells = self.column(place)
        return bool(cells) and sum(map(is_number, cells)) >= _MOSTLY * len(cells)

    def holds_digits(self, place: int) -> bool:
        """Whether it holds numbers or codes."""
        cells = self.column(place)
        return bool(cells) and sum(map(has_digit, cells)) >= _MOSTLY * len(cells)

    def holds_words(self, place: int) -> bool:
        cells = self.column(place)
        return 2 * sum(map(has_digit, cells)) < len(cells)

    def words_above_digits(self, cells: Sequence[str]) -> list[int]:
        """The places at which a row differs from those below as a header does."""
        return [place for place, cell in enumerate(cells) if cell and self._heads(cell, place)]

    def _heads(self, cell: str, place: int) -> bool:
        if has_digit(cell):
            return not is_number(cell) and self.holds_numbers(place)
        return self.holds_digits(place)

    def resembles(self, cells: Sequence[str]) -> bool:
        """Whether a row is one more like these, and so no header."""
        filled = [(place, cell) for place, cell in enumerate(cells) if cell]
        numbers = sum(is_number(cell) and self.holds_numbers(place) for place, cell in filled)
        codes = sum(has_digit(cell) and self.holds_digits(place) for place, cell in filled)
        repeated = sum(cell in self.column(place) for place, cell in filled)
        against = self.words_above_digits(cells)
        # A product may lack one number among many, as in `on request`. A header of sizes names its codes in words.
        if against and (self.first_place() in against or 3 * len(against) > codes):
            return False
        return bool(numbers or codes) or (2 * repeated >= len(filled) > 1 and list(cells) not in self.rows)
