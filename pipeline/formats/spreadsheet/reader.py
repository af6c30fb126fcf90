"""xlsx, xls and ods files, whose cells mean what they show."""

import zipfile
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.core.codes import DOUBTFUL_SHEET, FORMATS_NOT_READ, HIDDEN_ROWS, SEVERAL_SHEETS
from pipeline.core.issues import Remedy, Report, StopLoad
from pipeline.core.limits import Limits
from pipeline.core.names import listing, quote
from pipeline.core.sheets import MOST_SHEETS, ROWS_PER_SHEET, SHEET_COLUMN, Sheets
from pipeline.core.table import Column, Kind, Mark, Table, only
from pipeline.definitions.source import ALL_SHEETS, Source
from pipeline.formats.clean import clean_text, clean_value
from pipeline.formats.grid import GridReading, block_of, is_filled, peek_of, text_column
from pipeline.formats.header import find_header, id_names
from pipeline.formats.header_groups import Merge
from pipeline.formats.reading import FileStart, Peek, Row, over_limit, unsupported
from pipeline.formats.spreadsheet.joined_sheets import JoinedSheets, naming_the_sheet
from pipeline.formats.spreadsheet.merged_cells import Links, MergedCells
from pipeline.formats.spreadsheet.number_formats import shown_number
from pipeline.formats.spreadsheet.process import (
    Markup,
    SheetFacts,
    SheetRow,
    ask_worker,
    damaged_spreadsheet,
    protected_workbook,
)
from pipeline.formats.spreadsheet.sheet_choice import SheetTop, best_named, like_the_largest, with_id_column
from pipeline.formats.spreadsheet.sheet_worker.parts import part_names

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# An ods that is encrypted as a whole has only this besides its manifest.
_ENCRYPTED_PART = "encrypted-package"
_MOST_LISTED = 20


class SpreadsheetReading(GridReading):
    """One sheet of a workbook or several as one table, which a child process opens."""

    format = "spreadsheet"
    title = "a spreadsheet"
    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    size_limit = "spreadsheet_bytes"
    names_its_encoding = True
    _extra_cells_advice = "Give its column a name in the header, or clear the cell."

    @classmethod
    def recognises(cls, start: FileStart) -> bool:
        if not start.data.startswith(_ZIP):
            return start.data.startswith(_OLD_OFFICE)
        try:
            with zipfile.ZipFile(start.path) as archive:
                parts = part_names(archive)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
            raise damaged_spreadsheet() from None
        if _ENCRYPTED_PART in parts:
            raise protected_workbook()
        if _WORKBOOK_PARTS.isdisjoint(parts):
            raise unsupported("a ZIP archive or another program's document")
        return True

    def __init__(self, path: Path, source: Source, known: Collection[str], limits: Limits) -> None:
        super().__init__(path, source, known, limits)
        markup = self._markup(path)
        all_visible = bool(known or id_names(known) or markup) or source.has_several_sheets
        self._messages = ask_worker(path, source, limits, all_visible, markup)
        names, candidates = next(self._messages)
        self._sheet_names = [clean_value(name) for name in names]
        self._tops = [self._top(*candidate) for candidate in candidates]
        self._with_ids = with_id_column(self._tops, known)
        self._chosen = self._choose()
        self._joined = JoinedSheets(source, known) if source.has_several_sheets else None
        places = {id(top): place for place, top in enumerate(self._tops)}
        self._begin_sheet(self._messages.send([places[id(top)] for top in self._chosen]))
        self._take_head(self.head)
        if self._joined:
            self.sheets = Sheets([top.name for top in self._chosen])
            self.used["sheets"] = self.sheets.names
            self._report_sheets_passed_over()
        else:
            self.used["sheet"] = self._chosen[0].name
            self._report_doubtful_sheet()
        if self._facts.has_values_only:
            message = "An xlsb gives only its values: 12% is read as 0.12, and errors and merged rows as empty."
            self._general.add(FORMATS_NOT_READ, f"{message} {FORMATS_NOT_READ.advice}")

    def _markup(self, path: Path) -> Markup | None:
        return None

    def _top(self, name: str, rows: list[Row], spelled_merges: list[tuple[int, int, int, int]]) -> SheetTop:
        merges = list(map(Merge._make, spelled_merges))
        width = max((len(cells) for _, cells in rows), default=0)
        head = find_header(rows, self._source.header_row, self._known, merges, width)
        merged = MergedCells(merge for merge in merges if merge.first_row > head.last_row)
        return SheetTop(clean_value(name), [merged.fill((*row, b""))[:2] for row in rows], head)

    def _choose(self) -> list[SheetTop]:
        if self._source.sheet == ALL_SHEETS:
            parts = [top for top in self._tops if top.head.is_part and top.head.data_rows]
            chosen = parts or self._with_ids or like_the_largest(self._tops)
        elif self._source.sheet:
            chosen = self._tops
        else:
            chosen = self._with_ids[:1] or [best_named(self._tops) or self._unnamed_choice(self._tops)]
        if len(chosen) > MOST_SHEETS:
            raise over_limit("The workbook has more sheets to read", f"{MOST_SHEETS:,} sheets")
        return chosen

    def _unnamed_choice(self, tops: Sequence[SheetTop]) -> SheetTop:
        """The sheet to read where none names the known columns."""
        return tops[0]

    def _begin_sheet(self, facts: dict[str, Any]) -> None:
        """Find the header of the sheet whose rows the child sends next."""
        self._facts = SheetFacts(**facts)
        self._merges = list(map(Merge._make, self._facts.merges))
        batches = ([_as_shown(*row) for row in batch] for batch in takewhile(bool, self._messages))
        # Not `tee`, which holds on to dozens of batches at a time.
        looked_at: list[list[SheetRow]] = []

        def top_rows() -> Iterator[Row]:
            for batch in batches:
                looked_at.append(batch)
                yield from ((number, cells) for number, cells, _ in batch if is_filled(cells))

        self.head = find_header(top_rows(), self._source.header_row, self._known, self._merges, self._facts.width)
        self._batches = chain(looked_at, batches)

    def peek(self, rows: int) -> Peek:
        merged = self._merged_cells()
        with closing(self._messages):
            top = map(merged.fill, islice(chain.from_iterable(self._batches), rows))
            filled = {number: cells for number, cells, _ in top}
        numbers = range(1, min(rows, max(filled, default=0)) + 1)
        found = self._peek([(number, [clean_value(cell) for cell in filled.get(number, [])]) for number in numbers])
        tops = {top.name: peek_of(_cleaned(top.rows[:rows]), top.head, {"sheet": top.name}) for top in self._tops}
        return replace(found, sheets=self._sheet_names, added=[*self._added_columns(), *found.added], tops=tops)

    def _added_columns(self) -> list[str]:
        """The columns that the table has besides those of its first sheet."""
        if not self._joined:
            return []
        spelled = (name for top in self._chosen for name in self._joined.spelled(top.head.names) if name)
        return [*(name for name in dict.fromkeys(spelled) if name not in self.head.names), SHEET_COLUMN]

    def _read(self) -> Iterator[tuple[Table, Report]]:
        with closing(self._messages):
            if self._joined:
                yield from self._read_joined(self._joined)
                return
            if len(self._with_ids) > 1:
                sheets = listing([quote(top.name) for top in self._with_ids], most=_MOST_LISTED)
                message = (
                    f"The sheets {sheets} each have the id column. In the source settings, name the one to read "
                    f"(sheet), or set sheet to {quote(ALL_SHEETS)} to read them as one table."
                )
                raise StopLoad(SEVERAL_SHEETS, message, remedy=Remedy("sheet", ALL_SHEETS))
            yield from self._read_sheet()

    def _read_joined(self, joined: JoinedSheets) -> Iterator[tuple[Table, Report]]:
        for place, top in enumerate(self._chosen):
            if place:
                deque(self._batches, maxlen=0)
                self._begin_sheet(next(self._messages))
            with naming_the_sheet(place, top.name):
                self._check_joined_sheet(top)
                for table, report in self._read_sheet():
                    joined.columns |= dict.fromkeys(self.columns)
                    self.progress = (place + table.rows[-1] / self._facts.last_row) / len(self._chosen)
                    yield joined.joined(place, top.name, table, report, self.units)
        self.columns, self.units = list(joined.columns), joined.units

    def _check_joined_sheet(self, top: SheetTop) -> None:
        if self._facts.last_row >= ROWS_PER_SHEET:
            raise over_limit("The sheet has more rows", f"{ROWS_PER_SHEET - 1:,} rows for one of several sheets")
        if self.head.rows and not self.head.header:  # its rows must not go missing
            raise self._missing_header_row(f"The sheet {quote(top.name)}")

    def _read_sheet(self) -> Iterator[tuple[Table, Report]]:
        for count, (table, report) in enumerate(super()._read()):
            if not count:
                self._report_hidden_rows(report)
            yield _from_1904(table) if self._facts.days_from_1904 else table, report

    def _names(self, cells: list[str], report: Report) -> list[str]:
        return super()._names(self._joined.spelled(cells) if self._joined else cells, report)

    def _merged_cells(self) -> MergedCells:
        below = (merge for merge in self._merges if merge.first_row > self.head.last_row)
        return MergedCells(merge._replace(last_row=min(merge.last_row, self._facts.last_row)) for merge in below)

    def _blocks(self, last_head_row: int, width: int) -> Iterator[pl.DataFrame]:
        merged = self._merged_cells()
        links = merged.with_links(self._facts.links)
        linked_places = sorted({place for of_row in links.values() for place in of_row if place < width})
        for sent in self._batches:
            below: Iterator[SheetRow] = (row for row in sent if row[0] > last_head_row)
            if merged:
                below = map(merged.fill, below)
            while batch := list(islice(below, self.limits.rows_per_chunk(width))):
                numbers, rows, row_kinds = zip(*batch, strict=True)
                self.progress = numbers[-1] / self._facts.last_row
                kinds = b"".join(cells[:width].ljust(width, b"\0") for cells in row_kinds)
                block = block_of(numbers, rows, width)
                yield block.with_columns(
                    *(clean_text(block[text_column(place)]) for place in range(width)),
                    *(pl.Series(_kind_column(place), list(kinds[place::width]), pl.UInt8) for place in range(width)),
                    *(_links_at(place, numbers, links) for place in linked_places),
                )

    def _column(self, block: pl.DataFrame, place: int, name: str) -> Column:
        column = Column.of(block[text_column(place)], block[_kind_column(place)], name)
        if _link_column(place) not in block:
            return column
        links = only(block[_link_column(place)], column.is_filled())
        return column if links.null_count() == len(links) else replace(column, links=links)

    def _report_doubtful_sheet(self) -> None:
        if self._known and not self.head.known_names and not self._source.sheet and len(self._sheet_names) > 1:
            message = f"The sheet {quote(self._chosen[0].name)} is read, but names no known column."
            sheets = listing([quote(name) for name in self._sheet_names])
            message = f"{message} The workbook has {sheets}. {DOUBTFUL_SHEET.advice}"
            self._general.add(DOUBTFUL_SHEET, message, remedy=Remedy("sheet"))

    def _report_sheets_passed_over(self) -> None:
        """A sheet that is like the others may only have another name for its id, unlike a cover sheet."""
        passed = (top for top in self._tops if top.name not in self.sheets.names)
        for top in (top for top in passed if top.has_columns_of(self._chosen)):
            message = f"The sheet {quote(top.name)} is not read, though it has some of the others' columns."
            advice = "To have it read, give it the id column, or list the sheets (sheet) in the source settings."
            self._general.add(DOUBTFUL_SHEET, f"{message} {advice}", remedy=Remedy("sheet"))

    def _report_hidden_rows(self, report: Report) -> None:
        hidden = [row for row in self._facts.hidden_rows if row > self.head.last_row]
        if not hidden:
            return
        rows = f"Row {hidden[0]} is" if len(hidden) == 1 else f"Rows {listing(hidden, most=_MOST_LISTED)} are"
        report.add(HIDDEN_ROWS, f"{rows} hidden in the sheet, and read like the others. {HIDDEN_ROWS.advice}")


def _cleaned(rows: list[Row]) -> list[Row]:
    return [(number, [clean_value(cell) for cell in cells]) for number, cells in rows]


def _link_column(place: int) -> str:
    return f"link {place}"


def _links_at(place: int, rows: Sequence[int], links: Links) -> pl.Series:
    return pl.Series(_link_column(place), [links[row].get(place) if row in links else None for row in rows], pl.String)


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
