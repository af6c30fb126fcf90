"""xlsx, xls and ods files, whose rows come from a child process: the `sheet_worker` package."""

import json
import marshal
import os
import signal
import subprocess
import sys
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, suppress
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.codes import reading as codes
from pipeline.config.source import Source
from pipeline.issues import Report, StopLoad
from pipeline.limits import Limits, size_text
from pipeline.names import listing, quote
from pipeline.read.clean import clean_text, clean_value
from pipeline.read.formats import damaged_spreadsheet
from pipeline.read.grid import GridReading, block_of, is_filled, text_column
from pipeline.read.header import find_header
from pipeline.read.reading import Peek, over_limit
from pipeline.table import Table

# Run as a package of its own, the worker does not pay for importing `pipeline.read`, and with it Polars.
_WORKER = "import runpy, sys; sys.path.append(sys.argv[2]); runpy.run_module('sheet_worker', run_name='__main__')"
_ERROR_TEXT = r"^(#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|Err:5\d\d)$"


class SpreadsheetReading(GridReading):
    def __init__(self, path: Path, source: Source, known: Collection[str], limits: Limits) -> None:
        self._messages = _ask_worker(path, source.sheet, limits)
        chosen, names, self._last_row, unsaved = next(self._messages)
        sheet, self._sheets = clean_value(chosen), [clean_value(name) for name in names]
        first, self._batches = tee(self._messages)
        rows = ((number, cells) for number, cells, _ in chain.from_iterable(first) if is_filled(cells))
        super().__init__("spreadsheet", limits, find_header(rows, source.header_row, known), source.header_row)
        self.used["sheet"] = sheet
        if known and not self._head.known_names and not source.sheet and len(self._sheets) > 1:
            message = f"The sheet {quote(sheet)} is read, but names no known column."
            sheets = listing([quote(name) for name in self._sheets])
            self._general.add(
                codes.DOUBTFUL_SHEET, f"{message} The workbook has {sheets}. {codes.DOUBTFUL_SHEET.advice}"
            )
        if unsaved:
            message = "The workbook has formulas without a saved value, which are read as empty."
            self._general.add(codes.UNSAVED_FORMULAS, f"{message} {codes.UNSAVED_FORMULAS.advice}")

    def peek(self, rows: int) -> Peek:
        with closing(self._messages):
            filled = {number: cells for number, cells, _ in islice(chain.from_iterable(self._batches), rows)}
        numbers = range(1, min(rows, max(filled, default=0)) + 1)
        grid = [(number, [clean_value(cell) for cell in filled.get(number, [])]) for number in numbers]
        return Peek(grid, self.used, self._sheets)

    def _read(self) -> Iterator[tuple[Table, Report]]:
        with closing(self._messages):
            yield from super()._read()

    def _blocks(self, header_row: int, width: int) -> Iterator[pl.DataFrame]:
        for sent in self._batches:
            below = (row for row in sent if row[0] > header_row)
            while batch := list(islice(below, self.limits.rows_per_chunk(width))):
                numbers, rows, row_kinds = zip(*batch, strict=True)
                self.progress = numbers[-1] / self._last_row
                kinds = b"".join(cells[:width].ljust(width, b"\0") for cells in row_kinds)
                block = block_of(numbers, rows, width)
                yield block.with_columns(
                    *(clean_text(block[text_column(place)]) for place in range(width)),
                    *(pl.Series(_kind_column(place), list(kinds[place::width]), pl.UInt8) for place in range(width)),
                )

    def _kinds(self, block: pl.DataFrame, place: int) -> pl.Series:
        return block[_kind_column(place)]

    def _report_rows(self, block: pl.DataFrame, table: Table, report: Report) -> None:
        for name, column in table.columns.items():
            errors = column.text.str.contains(_ERROR_TEXT).fill_null(False)
            if errors.any():
                message = "The cell shows the error " + column.text + f", read as text. {codes.ERROR_CELL.advice}"
                report.add_cells(codes.ERROR_CELL, table, name, errors, message)


def _kind_column(place: int) -> str:
    return f"kind {place}"


def _ask_worker(path: Path, sheet: str | None, limits: Limits) -> Generator[Any]:
    """Facts about the sheet, then its rows in batches. Closing the generator ends the child."""
    request = {
        "path": str(path),
        "sheet": sheet,
        "unpacked": limits.spreadsheet_unpacked_bytes,
        "cells": limits.spreadsheet_cells,
    }
    command = [sys.executable, "-P", "-c", _WORKER, json.dumps(request), str(Path(__file__).parent)]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"RUST_BACKTRACE": "0"},
    ) as child:
        assert child.stdout
        try:
            with suppress(EOFError):
                while True:
                    tag, content = marshal.loads(child.stdout.read(int.from_bytes(child.stdout.read(8))))
                    if tag == "end":
                        return
                    if tag == "fault":
                        raise _fault(limits, sheet, *content)
                    yield content
            # Calamine aborts when the cap refuses it memory.
            raise _fault(limits, sheet, "cells") if child.wait() == -signal.SIGABRT else damaged_spreadsheet()
        finally:
            child.kill()


def _fault(limits: Limits, sheet: str | None, reason: str, sheets: Collection[str] = ()) -> StopLoad:
    match reason:
        case "unpacked":
            return over_limit("Unpacked, the spreadsheet is larger", size_text(limits.spreadsheet_unpacked_bytes))
        case "cells":
            advice = "Delete stray cells far from the table, or save the sheet as CSV."
            what = "From its first cell to its last, the sheet is larger"
            return over_limit(what, f"{limits.spreadsheet_cells:,} cells", advice)
        case "no sheet":
            names = listing([quote(clean_value(name)) for name in sheets])
            message = f"There is no sheet {quote(sheet or '')}, only {names}."
            return StopLoad(codes.MISSING_SHEET, f"{message} {codes.MISSING_SHEET.advice}")
        case "password":
            return StopLoad(codes.UNSUPPORTED_FILE, "The spreadsheet has a password. Save a copy without one.")
    return StopLoad(codes.NO_DATA, f"The file is empty: no sheet has any data. {codes.NO_DATA.advice}")
