"""The child process that opens a workbook, under a memory cap. It imports neither `pipeline` nor Polars.

It takes a JSON request and writes marshalled (tag, content) messages: `sheet`, then `rows` until `end`; or a `fault`.
"""

import json
import marshal
import resource
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from .hidden_errors import inspect, with_errors_as_text, xls_errors

TEXT, TYPED, BOOLEAN = 0, 7, 3  # as pipeline.table.Kind numbers them

_BASE_MEMORY = 256 * 1024 * 1024
_CELL_MEMORY = 40
_OLD_FORMAT_GROWTH = 8  # an xls is not packed, but takes fewer bytes for a cell than XML does
_CPU_SECONDS = 900
_BATCH_CELLS = 100_000
_BATCH_CHARACTERS = 4_000_000


class Fault(Exception):
    """Its arguments are sent to the parent: a reason, then any detail."""


def send(tag: str, content: Any) -> None:
    data = marshal.dumps((tag, content))
    sys.stdout.buffer.write(len(data).to_bytes(8) + data)
    sys.stdout.buffer.flush()


def number_cell(number: float) -> tuple[str, int]:
    if number.is_integer() and abs(number) < 2**53:
        return str(int(number)), TYPED
    text = f"{number:.15g}"
    if "n" in text:  # inf or nan
        return "#NUM!", TEXT
    return format(Decimal(text), "f") if "e" in text else text, TYPED


def moment_cell(moment: datetime) -> tuple[str, int]:
    with suppress(OverflowError):
        moment += timedelta(milliseconds=500)
    return moment.isoformat(timespec="seconds").removesuffix("T00:00:00"), TYPED


def duration_cell(duration: timedelta) -> tuple[str, int]:
    seconds = round(abs(duration.total_seconds()))
    return f"{'-' if duration.days < 0 else ''}{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}", TEXT


_CELL_READERS: dict[type, Callable[[Any], tuple[str, int]]] = {
    float: number_cell,
    int: lambda number: (str(number), TYPED),
    bool: lambda truth: (str(truth).upper(), BOOLEAN),
    datetime: moment_cell,
    date: lambda day: (day.isoformat(), TYPED),
    time: lambda clock: (clock.isoformat(timespec="seconds"), TEXT),
    timedelta: duration_cell,
}


def cap(kind: int, most: int) -> None:
    with suppress(ValueError, OSError):  # a lower cap is already in force, or the system has none
        resource.setrlimit(kind, (most, most))


def is_packed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def open_workbook(path: Path, most_unpacked: int, most_cells: int) -> tuple[CalamineWorkbook, bool]:
    memory = _BASE_MEMORY + most_cells * _CELL_MEMORY
    with path.open("rb") as file:
        if not is_packed(path):
            cap(resource.RLIMIT_AS, memory + 4 * _OLD_FORMAT_GROWTH * path.stat().st_size)
            return CalamineWorkbook.from_filelike(file), False
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
            if unpacked > most_unpacked:
                raise Fault("unpacked")
            cap(resource.RLIMIT_AS, memory + 4 * unpacked)
            errors, unsaved = inspect(archive)
            content = with_errors_as_text(archive) if errors else file
        content.seek(0)
        return CalamineWorkbook.from_filelike(content), unsaved


def choose_sheet(workbook: CalamineWorkbook, wanted: str | None, most_cells: int) -> CalamineSheet:
    """The named sheet, else the first with data. Hidden sheets come last, since the user does not see them."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        names = [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
    else:
        names = [sheet.name for sheet in sheets if sheet.name == wanted]
        names += [sheet.name for sheet in sheets if sheet.name.strip().casefold() == wanted.casefold()]
        names += [sheet.name for place, sheet in enumerate(sheets, 1) if str(place) == wanted]
        if not names:
            raise Fault("no sheet", [sheet.name for sheet in sheets])
    for name in names:
        sheet = workbook.get_sheet_by_name(name)
        if sheet.height * sheet.width > most_cells:
            raise Fault("cells")
        if wanted is not None or any("".join(texts).strip() for _, texts, _ in rows_of(sheet, {})):
            return sheet
    raise Fault("empty")


def rows_of(sheet: CalamineSheet, errors: dict[int, dict[int, str]]) -> Iterator[tuple[int, list[str], bytes]]:
    """Each row with something in it: its number, its texts from column A to its last filled cell, and their kinds."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    for number, values in enumerate(sheet.iter_rows(), 1):
        if values.count("") == len(values) and number not in errors:
            continue
        cells: list[Any] = margin + values if len(values) == sheet.width else values
        for place, error in errors.get(number, {}).items():
            if cells[place : place + 1] == [""]:
                cells[place] = error
        while cells and cells[-1] == "":
            cells.pop()
        kinds = bytearray(len(cells))
        for place, value in enumerate(cells):
            if type(value) is not str:
                cells[place], kinds[place] = _CELL_READERS[type(value)](value)
        yield number, cells, bytes(kinds)


def main(request: dict[str, Any]) -> None:
    cap(resource.RLIMIT_CORE, 0)
    cap(resource.RLIMIT_CPU, _CPU_SECONDS)
    path = Path(request["path"])
    workbook, unsaved = open_workbook(path, request["unpacked"], request["cells"])
    sheet = choose_sheet(workbook, request["sheet"], request["cells"])
    send("sheet", (sheet.name, workbook.sheet_names, sheet.end[0] + 1 if sheet.end else 1, unsaved))
    worksheets = [other.name for other in workbook.sheets_metadata if other.typ == SheetTypeEnum.WorkSheet]
    errors = {} if is_packed(path) else xls_errors(path.read_bytes(), worksheets.index(sheet.name))
    batch, cells, characters = [], 0, 0
    for row in rows_of(sheet, errors):
        batch.append(row)
        cells += len(row[1])
        characters += sum(map(len, row[1]))
        if cells > _BATCH_CELLS or characters > _BATCH_CHARACTERS:
            send("rows", batch)
            batch, cells, characters = [], 0, 0
    send("rows", batch)
    send("end", None)


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]))
    except Fault as fault:
        send("fault", fault.args)
    except PasswordError:
        send("fault", ("password",))
    except MemoryError:
        send("fault", ("cells",))
    except CalamineError as error:
        if "limit exceeded" not in str(error):
            raise
        send("fault", ("cells",))
