"""Row numbers in a table that is made of several sheets.

Every step tells rows apart by one ascending number. In such a table, that number holds both the sheet and the row that
the sheet shows. Any other file's numbers are too small to be mistaken for one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.core.names import quote

SHEET_COLUMN = "Sheet"
ROWS_PER_SHEET = 2_000_000
MOST_SHEETS = 1_000
_FIRST_SHEET = 2_000_000_000


def sheet_offset(place: int) -> int:
    """What is added to the row numbers of the sheet that is read in this place, from 0."""
    return _FIRST_SHEET + place * ROWS_PER_SHEET


def sheet_of_row(row: int) -> int | None:
    """The place of its sheet, where it is a row of one among several."""
    return (row - _FIRST_SHEET) // ROWS_PER_SHEET if row >= _FIRST_SHEET else None


def shown_row(row: int) -> int:
    """The number that the row has in its own sheet or file."""
    return row % ROWS_PER_SHEET if row >= _FIRST_SHEET else row


def shown_rows(rows: pl.Expr) -> pl.Expr:
    return pl.when(rows >= _FIRST_SHEET).then(rows % ROWS_PER_SHEET).otherwise(rows)


def in_sheet(number: int, sheet: str | None) -> str:
    """What follows the word `row` in a message."""
    return f"{number} of {quote(sheet)}" if sheet else str(number)


@dataclass(frozen=True)
class Sheets:
    """The sheets that a table is made of, in order. There are none where it is one sheet, or no workbook."""

    names: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.names)

    def of(self, row: int | None) -> str | None:
        """The name of a row's sheet."""
        place = sheet_of_row(row or 0)
        return self.names[place] if place is not None and place < len(self.names) else None

    def row(self, sheet: str | None, number: int) -> int:
        """The row that a sheet shows under this number. Without a sheet, the number is the row."""
        is_in_sheet = sheet in self.names and number < ROWS_PER_SHEET
        return sheet_offset(self.names.index(sheet)) + number if is_in_sheet else number

    def label(self, row: int) -> str:
        """`5`, or `5 of "Garden"`."""
        return in_sheet(shown_row(row), self.of(row))

    def labels(self, rows: pl.Expr) -> pl.Expr:
        """`label` for a whole column."""
        if not self:
            return rows.cast(pl.String)
        endings = self._by_sheet(rows, [f" of {quote(name)}" for name in self.names])
        return shown_rows(rows).cast(pl.String) + endings.fill_null("")

    def labelled(self, rows: pl.Series) -> pl.Series:
        return pl.select(self.labels(pl.lit(rows))).to_series()

    def named(self, frame: pl.DataFrame) -> pl.DataFrame:
        """A frame with the name of each `row`'s sheet in `sheet`, if there are sheets."""
        return frame.with_columns(sheet=self._by_sheet(pl.col("row"), self.names)) if self else frame

    def for_download(self, frame: pl.DataFrame) -> pl.DataFrame:
        """A frame whose `row` is a `label`, if there are sheets."""
        return frame.with_columns(row=self.labels(pl.col("row").cast(pl.Int64))) if self else frame

    def place(self, row: int | None, number_key: str = "row") -> dict[str, int | str | None]:
        """A row as JSON shows it: its number and, if it has one, its sheet."""
        sheet = self.of(row)
        return {number_key: row and shown_row(row)} | ({"sheet": sheet} if sheet else {})

    def _by_sheet(self, rows: pl.Expr, texts: Sequence[str]) -> pl.Expr:
        by_block = {sheet_offset(place) // ROWS_PER_SHEET: text for place, text in enumerate(texts)}
        return (rows // ROWS_PER_SHEET).replace_strict(by_block, default=None, return_dtype=pl.String)
