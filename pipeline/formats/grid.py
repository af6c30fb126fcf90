"""What CSV files and spreadsheets share: a header above rows of cells, cut into chunks.

A format hands over blocks: frames with a ROW column, one column of cleaned text for each header (`text_column`),
EXTRA for whatever stood beyond the last header, and any notes of its own.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, NamedTuple

import polars as pl

from pipeline.core import codes
from pipeline.core.issues import Remedy, Report, StopLoad, quoted
from pipeline.core.names import SPACES, fold, listing, quote
from pipeline.core.table import ROW_NUMBER, Column, Table
from pipeline.formats.clean import clean_headers, clean_value
from pipeline.formats.header import Head
from pipeline.formats.reading import Peek, Reading, Row, cell_too_large, other_columns, too_many_columns

ROW = "row"
EXTRA = "extra"
_SIZE = "size"


class Cells(NamedTuple):
    """Rows to be written. The other frames have only the columns that may hold numbers, links or colors."""

    texts: pl.DataFrame
    is_number: pl.DataFrame
    links: pl.DataFrame
    fills: pl.DataFrame


@dataclass(frozen=True)
class Layout:
    """Where and how the table stands in its file, for a reader whose settings expect that."""

    header_row: int = 1
    units: Sequence[str] = ()  # a row below the header, with a cell for each column
    delimiter: str = ","
    encoding: str = "utf-8"
    sheet: str | None = None
    widths: Sequence[int] = ()  # of an xlsx's first columns, whose text then wraps
    days_from_1904: bool = False
    has_formats: bool = False  # an xlsx's `numbers` may also be dates, or have zeros, a percent sign or a unit


def text_column(place: int) -> str:
    return f"text {place}"


def is_filled(cells: Sequence[str]) -> bool:
    return bool("".join(cells).strip(SPACES))


def block_of(numbers: Sequence[int], rows: Sequence[Sequence[str]], width: int) -> pl.DataFrame:
    """Rows of any length as a block whose text is not cleaned yet."""
    columns = zip_longest(*(cells if len(cells) <= width else cells[:width] for cells in rows))
    nothing = [None] * len(rows)
    extra = [", ".join(filter(None, map(clean_value, cells[width:]))) if len(cells) > width else "" for cells in rows]
    return pl.DataFrame(
        [
            pl.Series(ROW, numbers, ROW_NUMBER),
            *(pl.Series(text_column(place), next(columns, nothing), pl.String) for place in range(width)),
            pl.Series(EXTRA, [text or None for text in extra], pl.String),
        ]
    )


def peek_of(grid: list[Row], head: Head, used: dict[str, Any]) -> Peek:
    return Peek(grid, used, header_rows=head.header_rows, unit_row=head.unit_row, names=head.names, units=head.units)


class GridReading(Reading):
    """A file with a header above its rows. A format finds the header, and hands over the rows as blocks."""

    head: Head  # of the rows that are being read
    _extra_cells_advice: str

    def _take_head(self, head: Head) -> None:
        self.head = head
        if head.header:
            self.used["headerRow"] = head.header[0]
        if head.unit_row:
            self.used["unitRow"] = head.unit_row

    def _peek(self, grid: list[Row]) -> Peek:
        headings = self._source.headings
        is_new = headings and not self.head.places_of([fold(headings)])
        return replace(peek_of(grid, self.head, self.used), added=[headings] if headings and is_new else [])

    @abstractmethod
    def _blocks(self, last_head_row: int, width: int) -> Iterator[pl.DataFrame]:
        """The rows below the header and its units."""

    def _names(self, cells: list[str], report: Report) -> list[str]:
        return clean_headers(cells, report)

    def _report_rows(self, block: pl.DataFrame, table: Table, report: Report) -> None:
        """The format's own row issues."""

    def _column(self, block: pl.DataFrame, place: int, name: str) -> Column:
        return Column.of(block[text_column(place)], header=name)

    def _read(self) -> Iterator[tuple[Table, Report]]:
        if not self.head.header:
            return
        if self.head.second_header:
            raise other_columns(self.head.second_header)
        header_row, cells = self.head.header
        width = max((place for place, cell in enumerate(cells, 1) if cell), default=1)
        if width > self.limits.columns:
            raise too_many_columns(self.limits, header_row or None)
        if any(len(cell.encode()) > self.limits.cell_bytes for cell in cells):
            raise cell_too_large(self.limits, header_row)
        report = Report()
        self._report_passed_rows(header_row, report)
        names = self._names(cells[:width], report)
        self.units = {name: unit for name, unit in zip(names, self.head.units, strict=False) if unit}
        self._report_units(report)
        unseen = [name for name, cell in zip(names, cells, strict=False) if not cell]
        for block in self._sized(self._blocks(self.head.last_row, width), names):
            table = Table(block[ROW], {name: self._column(block, place, name) for place, name in enumerate(names)})
            for name in [name for name in unseen if table[name].text.null_count() < table.height]:
                unseen.remove(name)
                message = f"A column has values but no header, so it is called {quote(name)}."
                report.add(codes.UNNAMED_COLUMN, message, column=name)
            self.columns = [name for name in names if name not in unseen]
            self._report_extra(block, names[-1], report)
            self._report_rows(block, table, report)
            yield table, report
            report = Report()

    def _sized(self, blocks: Iterable[pl.DataFrame], names: list[str]) -> Iterator[pl.DataFrame]:
        """The filled rows, regrouped into chunks."""
        most_rows, most_bytes = self.limits.rows_per_chunk(len(names)), self.limits.chunk_bytes
        sizes = [pl.col(text_column(place)).str.len_bytes() for place in range(len(names))]
        size = pl.sum_horizontal(*sizes, pl.col(EXTRA).str.len_bytes()).cast(pl.Int64).alias(_SIZE)
        waiting = pl.DataFrame()
        for block in blocks:
            block = block.with_columns(size)
            self._check_cells(block.filter(block[_SIZE] > self.limits.cell_bytes), names)
            block = block.filter(block[_SIZE] > 0)
            waiting = pl.concat([waiting, block]) if waiting.height else block
            while waiting.height >= most_rows or waiting[_SIZE].sum() > most_bytes:
                fitting = int((waiting[_SIZE].head(most_rows).cum_sum() <= most_bytes).sum()) or 1
                yield waiting.head(fitting).rechunk()
                waiting = waiting.slice(fitting)
        if waiting.height:
            yield waiting.rechunk()

    def _check_cells(self, large_rows: pl.DataFrame, names: list[str]) -> None:
        for row in large_rows.iter_rows(named=True):
            for key, name in [*((text_column(place), name) for place, name in enumerate(names)), (EXTRA, None)]:
                if len((row[key] or "").encode()) > self.limits.cell_bytes:
                    raise cell_too_large(self.limits, row[ROW], name)

    def _report_passed_rows(self, header_row: int, report: Report) -> None:
        passed = [number for number, _ in self.head.rows if number < header_row]
        if passed:
            rows = f"row {passed[0]} was" if len(passed) == 1 else f"rows {listing(passed, most=20)} were"
            message = f"Row {header_row} is read as the header, and {rows} passed over."
            report.add(codes.ROWS_ABOVE_HEADER, f"{message} {codes.ROWS_ABOVE_HEADER.advice}")

    def _report_units(self, report: Report) -> None:
        if self.head.unit_row and not self.head.is_part:
            units = listing([f"{quote(name)} in {unit}" for name, unit in self.units.items()])
            message = f"Row {self.head.unit_row} is read as the columns' units: {units}."
            report.add(codes.UNIT_ROW, f"{message} {codes.UNIT_ROW.advice}")

    def _report_extra(self, block: pl.DataFrame, last_name: str, report: Report) -> None:
        extra = block.select(ROW, EXTRA).drop_nulls()
        rest = f" stands beyond the last column, {quote(last_name)}. {self._extra_cells_advice}"
        message = "The row has more cells than the header: " + quoted(extra[EXTRA]) + rest
        report.add_rows(codes.EXTRA_CELLS, extra[ROW], message, value=extra[EXTRA])

    def _missing_header_row(self, subject: str) -> StopLoad:
        message = f"{subject} has nothing in row {self._source.header_row}, where the header should be."
        advice = codes.MISSING_HEADER_ROW.advice
        return StopLoad(codes.MISSING_HEADER_ROW, f"{message} {advice}", remedy=Remedy("headerRow"))

    def _no_data(self) -> StopLoad:
        sheet = self.used.get("sheet")
        subject = f"The sheet {quote(str(sheet))}" if sheet else "The file"
        doubt = f" {codes.DOUBTFUL_SHEET.advice}" if sheet else ""
        if (encoding := str(self.used.get("encoding", "utf-8"))) != "utf-8":
            doubt = f" It is read as {encoding.upper()}: if that is wrong, set encoding in the source settings."
        if self.head.header_rows:
            message = f"{subject} has no data rows below its header in row {self.head.header_rows[0]}."
        elif self._source.header_row:
            return self._missing_header_row(subject)
        else:
            message = f"{subject} is empty."
        return StopLoad(codes.NO_DATA, f"{message} {codes.NO_DATA.advice}{doubt}")
