"""xlsx, xls and ods files, whose cells mean what they show."""

import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path

import polars as pl

from pipeline.core.codes import DOUBTFUL_SHEET, FORMATS_NOT_READ, HIDDEN_ROWS, SEVERAL_SHEETS
from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import Limits
from pipeline.core.names import listing, quote
from pipeline.core.table import Kind, Mark, Table
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_text, clean_value
from pipeline.formats.grid import GridReading, block_of, is_filled, text_column
from pipeline.formats.header import find_header, has_id_column, id_names
from pipeline.formats.reading import FileStart, Peek, unsupported
from pipeline.formats.spreadsheet.number_formats import shown_number
from pipeline.formats.spreadsheet.process import Merge, SheetFacts, SheetRow, ask_worker, damaged_spreadsheet
from pipeline.formats.spreadsheet.sheet_worker.parts import part_names

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_MOST_LISTED = 20


class SpreadsheetReading(GridReading):
    """One sheet of a workbook, which a child process opens."""

    format = "spreadsheet"
    title = "a spreadsheet"
    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    size_limit = "spreadsheet_bytes"
    names_its_encoding = True

    @classmethod
    def recognises(cls, start: FileStart) -> bool:
        if not start.data.startswith(_ZIP):
            return start.data.startswith(_OLD_OFFICE)
        try:
            with zipfile.ZipFile(start.path) as archive:
                parts = part_names(archive)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
            raise damaged_spreadsheet() from None
        if _WORKBOOK_PARTS.isdisjoint(parts):
            raise unsupported("a ZIP archive or another program's document")
        return True

    def __init__(self, path: Path, source: Source, known: Collection[str], limits: Limits) -> None:
        super().__init__(path, source, known, limits)
        self._messages = ask_worker(path, source, limits, all_visible=bool(id_names(known)))
        names, candidates = next(self._messages)
        self._sheets = [clean_value(name) for name in names]
        offered = [clean_value(name) for name, _ in candidates]
        with_ids = [place for place, (_, top) in enumerate(candidates) if has_id_column(top, source.header_row, known)]
        self._sheets_with_ids = [offered[place] for place in with_ids]
        chosen = with_ids[0] if with_ids else 0
        self._facts = SheetFacts(**self._messages.send(chosen))

        first, self._batches = tee([_as_shown(*row) for row in batch] for batch in self._messages)
        rows = ((number, cells) for number, cells, _ in chain.from_iterable(first) if is_filled(cells))
        self._take_head(find_header(rows, source.header_row, known))
        self.used["sheet"] = offered[chosen]
        if known and not self._head.known_names and not source.sheet and len(self._sheets) > 1:
            message = f"The sheet {quote(offered[chosen])} is read, but names no known column."
            sheets = listing([quote(name) for name in self._sheets])
            self._general.add(DOUBTFUL_SHEET, f"{message} The workbook has {sheets}. {DOUBTFUL_SHEET.advice}")
        if self._facts.has_values_only:
            message = "An xlsb gives only its values: 12% is read as 0.12, and errors and merged rows as empty."
            self._general.add(FORMATS_NOT_READ, f"{message} {FORMATS_NOT_READ.advice}")
        self._report_hidden_rows()

    def peek(self, rows: int) -> Peek:
        header_row = self._head.header[0] if self._head.header else 0
        merged = MergedCells(merge for merge in self._facts.merges if merge[0] > header_row)
        with closing(self._messages):
            top = map(merged.fill, islice(chain.from_iterable(self._batches), rows))
            filled = {number: cells for number, cells, _ in top}
        numbers = range(1, min(rows, max(filled, default=0)) + 1)
        grid = [(number, [clean_value(cell) for cell in filled.get(number, [])]) for number in numbers]
        return Peek(grid, self.used, self._sheets)

    def _read(self) -> Iterator[tuple[Table, Report]]:
        with closing(self._messages):
            if len(self._sheets_with_ids) > 1:
                sheets = listing([quote(name) for name in self._sheets_with_ids], most=_MOST_LISTED)
                message = f"The sheets {sheets} each have the id column, but a load reads one sheet."
                raise StopLoad(SEVERAL_SHEETS, f"{message} {SEVERAL_SHEETS.advice}")
            for table, report in super()._read():
                yield _from_1904(table) if self._facts.days_from_1904 else table, report

    def _blocks(self, header_row: int, width: int) -> Iterator[pl.DataFrame]:
        merged = MergedCells(self._facts.merges)
        for sent in self._batches:
            below: Iterator[SheetRow] = (row for row in sent if row[0] > header_row)
            if self._facts.merges:
                below = map(merged.fill, below)
            while batch := list(islice(below, self.limits.rows_per_chunk(width))):
                numbers, rows, row_kinds = zip(*batch, strict=True)
                self.progress = numbers[-1] / self._facts.last_row
                kinds = b"".join(cells[:width].ljust(width, b"\0") for cells in row_kinds)
                block = block_of(numbers, rows, width)
                yield block.with_columns(
                    *(clean_text(block[text_column(place)]) for place in range(width)),
                    *(pl.Series(_kind_column(place), list(kinds[place::width]), pl.UInt8) for place in range(width)),
                )

    def _kinds(self, block: pl.DataFrame, place: int) -> pl.Series:
        return block[_kind_column(place)]

    def _report_hidden_rows(self) -> None:
        hidden = [row for row in self._facts.hidden_rows if self._head.header and row > self._head.header[0]]
        if not hidden:
            return
        rows = f"Row {hidden[0]} is" if len(hidden) == 1 else f"Rows {listing(hidden, most=_MOST_LISTED)} are"
        self._general.add(HIDDEN_ROWS, f"{rows} hidden in the sheet, and read like the others. {HIDDEN_ROWS.advice}")


def _kind_column(place: int) -> str:
    return f"kind {place}"


def _as_shown(number: int, cells: list[str], kinds: bytes, formats: dict[int, str]) -> SheetRow:
    if not formats:
        return number, cells, kinds
    shown_kinds = bytearray(kinds)
    for place, code in formats.items():
        if kinds[place] == Kind.TYPED:
            cells[place], shown_kinds[place] = shown_number(cells[place], code)
    return number, cells, bytes(shown_kinds)


def _from_1904(table: Table) -> Table:
    columns = table.columns.items()
    return table.with_columns(
        {name: replace(column, marks=column.marks | int(Mark.DAYS_FROM_1904)) for name, column in columns}
    )


class MergedCells:
    """Takes a sheet's data rows in order. A merge that starts above them, in a title or header, fills nothing."""

    def __init__(self, merges: Iterable[Merge]) -> None:
        self._starting: dict[int, list[Merge]] = {}
        for merge in merges:
            self._starting.setdefault(merge[0], []).append(merge)
        self._open: dict[int, tuple[int, str, int]] = {}  # by column: the last row, the text and its kind

    def fill(self, row: SheetRow) -> SheetRow:
        number, own_cells, own_kinds = row
        if not is_filled(own_cells):
            return row
        self._open = {place: merged for place, merged in self._open.items() if merged[0] >= number}
        missing = max(self._open, default=-1) + 1 - len(own_cells)
        cells = own_cells + [""] * missing
        kinds = bytearray(own_kinds.ljust(len(cells), b"\0"))
        for place, (_, text, kind) in self._open.items():
            cells[place] = text
            kinds[place] = kind
        for _, last_row, place in self._starting.get(number, ()):
            if place < len(cells) and cells[place]:
                self._open[place] = (last_row, cells[place], kinds[place])
        return number, cells, bytes(kinds)
