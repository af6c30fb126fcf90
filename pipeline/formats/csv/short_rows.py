"""What a CSV row with too few cells means: a writer that drops trailing separators, a lost cell, or a cut-off file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from pipeline.core.codes import CUT_OFF, LOST_CELL, SHORT_ROW
from pipeline.core.issues import IssueKind, StopLoad
from pipeline.core.names import SPACES
from pipeline.formats.csv.records import Record
from pipeline.formats.header import Head
from pipeline.formats.non_products import TOTAL_LABEL

_NUMERIC = re.compile(r"\W{0,3}\d[\d\W]*")
# Three words or more, and after each comma a space and another word.
_SENTENCE = re.compile(r"[^\s,]+(?: [^\s,]+){2,}(?:, [^\W\d_][^,]*)+")
_ROWS_FOR_A_PATTERN = 2


class ShortRows:
    """`records` reads the file anew, which only a file with such a row needs."""

    def __init__(self, head: Head, width: int, records: Callable[[], Iterable[Record]]) -> None:
        assert head.header
        self._header_row = head.last_row
        self._width = width
        self._records = records
        self._first_rows = [cells for number, cells in head.rows if number > self._header_row and _is_data(cells)]
        lengths = Counter(map(len, self._first_rows))
        usual = max(lengths, key=lambda length: (lengths[length], length), default=width)
        # Some writers end every row in a separator, with or without the header.
        is_padded = usual > width and not any(cells[-1] for cells in self._first_rows if len(cells) == usual)
        self.full_length = usual if is_padded or usual == len(head.header[1]) else width
        self._has_seen_one = False

    def rejoined(self, record: Record) -> Record:
        """A footnote that its own commas have split, as one cell."""
        row, cells, typed = record
        if 1 < len(cells) < self._width and self._begins_with_codes and _SENTENCE.fullmatch(line := typed.strip()):
            is_split = cells == line.split(", ") and all(cell[0].islower() for cell in cells[1:])
            return (row, [line], f"{line}\n") if is_split else record
        return record

    @cached_property
    def _begins_with_codes(self) -> bool:
        """Whether the first column has no spaces, so that a sentence there is no product's."""
        full = [cells[0] for cells in self._first_rows if len(cells) >= self._width]
        return bool(full) and all(cell and " " not in cell for cell in full)

    def judge(self, record: Record) -> IssueKind | None:
        """The records must come in order. Raises `StopLoad` for the last of a file that is cut off."""
        row, cells, typed = record
        if len(cells) >= self.full_length or (len(cells) >= self._width and _is_filled(cells[-1])):
            return None
        is_unfinished = not typed.endswith(("\n", "\r")) and not _is_total(cells)
        if is_unfinished and not self._has_seen_one and self._is_below_a_full_row(row):
            count = min(len(cells), self._width - 1)  # a separator at its end begins no cell
            message = f"The last row has only {count} of its {self._width} cells, so the file seems cut off."
            raise StopLoad(CUT_OFF, f"{message} {CUT_OFF.advice}", row=row)
        self._has_seen_one |= _is_data(cells)
        return LOST_CELL if self._keeps_separators or self._is_shifted(cells) else SHORT_ROW

    def _is_below_a_full_row(self, row: int) -> bool:
        above = (cells for number, cells, _ in self._records() if self._header_row < number < row)
        return any(len(cells) >= self._width and _is_data(cells) for cells in above)

    @cached_property
    def _keeps_separators(self) -> bool:
        """Whether any full row ends in a separator."""
        rows = (cells for number, cells, _ in self._records() if number > self._header_row)
        return any(len(cells) >= self.full_length and not _is_filled(cells[-1]) and _is_data(cells) for cells in rows)

    def _is_shifted(self, cells: list[str]) -> bool:
        """Whether its numbers and words fit the first rows' only once its last cells are moved to the right."""
        if self._fits(cells):
            return False
        gap = [""] * (self._width - len(cells))
        return any(self._fits([*cells[:place], *gap, *cells[place:]]) for place in range(len(cells)))

    def _fits(self, cells: list[str]) -> bool:
        filled = ((cell, wanted) for cell, wanted in zip(cells, self._are_numeric, strict=False) if _is_filled(cell))
        return all(wanted in (None, bool(_NUMERIC.fullmatch(cell))) for cell, wanted in filled)

    @cached_property
    def _are_numeric(self) -> list[bool | None]:
        """For each column. None where the first full rows differ, or are too few."""
        full = [cells for cells in self._first_rows if len(cells) >= self._width]
        columns = ([bool(_NUMERIC.fullmatch(row[place])) for row in full if row[place]] for place in range(self._width))
        return [found[0] if len(found) >= _ROWS_FOR_A_PATTERN and len(set(found)) == 1 else None for found in columns]


def _is_filled(cell: str) -> bool:
    return bool(cell.strip(SPACES))


def _is_total(cells: list[str]) -> bool:
    return bool(re.match(TOTAL_LABEL, next(filter(_is_filled, cells), "")))


def _is_data(cells: list[str]) -> bool:
    """A heading or a total says nothing about how products' rows are written."""
    return sum(map(_is_filled, cells)) > 1 and not _is_total(cells)
