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
from typing import Any, NamedTuple

from pipeline.core import codes
from pipeline.core.issues import Remedy, StopLoad
from pipeline.core.limits import Limits, size_text
from pipeline.core.names import listing, quote
from pipeline.definitions.source import ALL_SHEETS, Source
from pipeline.formats.clean import clean_value
from pipeline.formats.reading import over_limit, unsupported

# Run as a package of its own, the worker does not pay for importing `pipeline.formats.files`, and with it Polars.
_WORKER = "import runpy, sys; sys.path.append(sys.argv[2]); runpy.run_module('sheet_worker', run_name='__main__')"

SheetRow = tuple[int, list[str], bytes]  # a row's number, its texts, and the Kind of each
TOP_ROWS = 200  # that the child sends of each sheet that may be read


class Markup(NamedTuple):
    """How to read a workbook that is text."""

    language: str
    encoding: str


@dataclass(frozen=True)
class SheetFacts:
    """What a sheet says besides its values."""

    last_row: int
    width: int
    merges: list[tuple[int, int, int, int]]  # the fields of each `Merge`
    links: dict[int, dict[int, str]]  # addresses by row and place
    hidden_rows: list[int]  # those with data
    days_from_1904: bool
    has_values_only: bool  # its formats, merged cells and hidden rows cannot be read


def ask_worker(
    path: Path, source: Source, limits: Limits, all_visible: bool, markup: Markup | None
) -> Generator[Any, list[int] | None]:
    """The child's messages. Closing the generator ends the child.

    First come the names of all sheets, and the name, top rows and merges of each that may be read. Send the places of
    those to read, to get of each its `SheetFacts` as a dict, and then its rows in batches, of which the last is empty.
    """
    wanted = [source.sheet] if isinstance(source.sheet, str) else source.sheet
    request = {
        "path": str(path),
        "markup": markup and markup.language,
        "encoding": markup and markup.encoding,
        "sheets": None if source.sheet == ALL_SHEETS else wanted,
        "all_visible": all_visible,
        "first_row": (source.header_row or 0) - 1,
        "top_rows": TOP_ROWS,
        "unpacked": limits.spreadsheet_unpacked_bytes,
        "cells": limits.spreadsheet_cells,
        "slice": limits.chunk_bytes,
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
                        raise _fault(limits, source, *content)
                    choice = yield content
                    if choice is not None:
                        os.write(child.stdin.fileno(), " ".join(map(str, choice)).encode() + b"\n")
            # Calamine aborts when the cap refuses it memory.
            raise _fault(limits, source, "cells") if child.wait() == -signal.SIGABRT else damaged_spreadsheet()
        finally:
            child.kill()


def damaged_spreadsheet() -> StopLoad:
    message = "The file is damaged, cut short or not a spreadsheet. Open it in a spreadsheet program and save it again."
    return StopLoad(codes.BROKEN_FILE, message)


def protected_workbook() -> StopLoad:
    return StopLoad(codes.PROTECTED_FILE, f"The workbook is password-protected. {codes.PROTECTED_FILE.advice}")


def _fault(
    limits: Limits, source: Source, reason: str, sheets: Sequence[str] = (), missing: Sequence[str] = ()
) -> StopLoad:
    names = listing([quote(clean_value(name)) for name in sheets])
    match reason:
        case "unpacked":
            return over_limit("Unpacked, the spreadsheet is larger", size_text(limits.spreadsheet_unpacked_bytes))
        case "cells":
            advice = "Delete stray cells far from the table, or save the sheet as CSV."
            if not source.sheet:
                advice += " If the table is on another sheet, set sheet in the source settings."
            what = f"From its first cell to its last, {f'the sheet {names}' if names else 'a sheet'} is larger"
            return over_limit(what, f"{limits.spreadsheet_cells:,} cells", advice)
        case "no sheet":
            message = f"There is no sheet {' or '.join(map(quote, missing))}, only {names}."
            return StopLoad(codes.MISSING_SHEET, f"{message} {codes.MISSING_SHEET.advice}", remedy=Remedy("sheet"))
        case "password":
            return protected_workbook()
        case "web page":
            return unsupported("a web page (HTML)")
        case "cut off":
            message = "The file ends in the middle of its table, so it seems cut off. Fetch or export it again."
            return StopLoad(codes.CUT_OFF, message)
        case "damaged":
            return damaged_spreadsheet()
    return StopLoad(codes.NO_DATA, f"The file is empty: no sheet has any data. {codes.NO_DATA.advice}")
