"""The reader's side of its exchange with the child process that opens a workbook, the `sheet_worker` package."""

import json
import marshal
import os
import signal
import subprocess
import sys
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.core import codes
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits, size_text
from pipeline.core.names import listing, quote
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_value
from pipeline.formats.header import HEADER_ROWS
from pipeline.formats.reading import over_limit

# Run as a package of its own, the worker does not pay for importing `pipeline.formats.files`, and with it Polars.
_WORKER = "import runpy, sys; sys.path.append(sys.argv[2]); runpy.run_module('sheet_worker', run_name='__main__')"

SheetRow = tuple[int, list[str], bytes]  # a row's number, its texts, and the Kind of each
Merge = tuple[int, int, int]  # a merged range's first and last row, and the place of its first column


@dataclass(frozen=True)
class SheetFacts:
    last_row: int
    merges: list[Merge]  # those of several rows
    hidden_rows: list[int]  # those with data
    days_from_1904: bool
    has_values_only: bool  # its formats, merged cells and hidden rows cannot be read


def ask_worker(path: Path, source: Source, limits: Limits, all_visible: bool) -> Generator[Any, int | None]:
    """The child's messages. Closing the generator ends the child.

    First come the names of all sheets, and the name and top rows of each that may be read. Send the place of the one
    to read, to get its `SheetFacts` as a dict and then its rows in batches.
    """
    request = {
        "path": str(path),
        "sheet": source.sheet,
        "all_visible": all_visible,
        "first_row": source.header_row or 1,
        "top_rows": HEADER_ROWS,
        "unpacked": limits.spreadsheet_unpacked_bytes,
        "cells": limits.spreadsheet_cells,
    }
    command = [sys.executable, "-P", "-c", _WORKER, json.dumps(request), str(Path(__file__).parent)]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"RUST_BACKTRACE": "0"},
    ) as child:
        assert child.stdin
        assert child.stdout
        try:
            with suppress(EOFError, BrokenPipeError):
                while True:
                    tag, content = marshal.loads(child.stdout.read(int.from_bytes(child.stdout.read(8))))
                    if tag == "end":
                        return
                    if tag == "fault":
                        raise _fault(limits, source.sheet, *content)
                    choice = yield content
                    if choice is not None:
                        os.write(child.stdin.fileno(), b"%d\n" % choice)
            # Calamine aborts when the cap refuses it memory.
            raise _fault(limits, source.sheet, "cells") if child.wait() == -signal.SIGABRT else damaged_spreadsheet()
        finally:
            child.kill()


def damaged_spreadsheet() -> StopLoad:
    message = "The file is damaged, cut short or not a spreadsheet. Open it in a spreadsheet program and save it again."
    return StopLoad(codes.BROKEN_FILE, message)


def _fault(limits: Limits, wanted: str | None, reason: str, sheets: Sequence[str] = ()) -> StopLoad:
    names = listing([quote(clean_value(name)) for name in sheets])
    match reason:
        case "unpacked":
            return over_limit("Unpacked, the spreadsheet is larger", size_text(limits.spreadsheet_unpacked_bytes))
        case "cells":
            advice = "Delete stray cells far from the table, or save the sheet as CSV."
            if not wanted:
                advice += " If the table is on another sheet, set sheet in the source settings."
            what = f"From its first cell to its last, {f'the sheet {names}' if names else 'a sheet'} is larger"
            return over_limit(what, f"{limits.spreadsheet_cells:,} cells", advice)
        case "no sheet":
            message = f"There is no sheet {quote(wanted or '')}, only {names}."
            return StopLoad(codes.MISSING_SHEET, f"{message} {codes.MISSING_SHEET.advice}")
        case "password":
            return StopLoad(codes.UNSUPPORTED_FILE, "The spreadsheet has a password. Save a copy without one.")
    return StopLoad(codes.NO_DATA, f"The file is empty: no sheet has any data. {codes.NO_DATA.advice}")
