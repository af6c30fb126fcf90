"""A sheet's values as rows of text."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain, islice, repeat
from typing import Any, Protocol

from .notes import Notes

TEXT, TYPED, BOOLEAN = 0, 7, 3  # as pipeline.core.table.Kind numbers them

# A row's number, its texts from column A to its last filled cell, their kinds, and its numbers' formats by column.
SentRow = tuple[int, list[str], bytes, dict[int, str]]

_SHOWN_SHORTENED = 10**11  # from here on, a cell without a format shows six digits and an exponent
_DIGITS_LOST = 10**15
_SHORTENED_DIGITS = (5, 6)  # fewer make a round number, such as the first of a series


class Sheet(Protocol):
    """A sheet's values, as calamine gives them. Here rows and columns both count from 0."""

    @property
    def start(self) -> tuple[int, int] | None: ...

    @property
    def end(self) -> tuple[int, int] | None: ...

    @property
    def width(self) -> int: ...

    def iter_rows(self) -> Iterator[list[Any]]: ...


def number_cell(number: float) -> tuple[str, int]:
    if not abs(number) < _SHOWN_SHORTENED:
        return large_number_cell(number)
    if number == int(number):
        return str(int(number)), TYPED
    text = f"{number:.15g}"
    return format(Decimal(text), "f") if "e" in text else text, TYPED


def large_number_cell(number: float) -> tuple[str, int]:
    """With an exponent if it has lost digits: beyond the 15 that a spreadsheet keeps, or the 6 that it shows."""
    value = Decimal(f"{number:.15g}").normalize()
    if not value.is_finite():
        return "#NUM!", TEXT
    is_cut = abs(value) >= _DIGITS_LOST or len(value.as_tuple().digits) in _SHORTENED_DIGITS
    return format(value, "E" if is_cut else "f"), TYPED


def moment_cell(moment: datetime) -> tuple[str, int]:
    with suppress(OverflowError):
        moment += timedelta(milliseconds=500)
    return moment.isoformat(timespec="seconds").removesuffix("T00:00:00"), TYPED


def duration_cell(duration: timedelta) -> tuple[str, int]:
    seconds = round(abs(duration.total_seconds()))
    return f"{'-' if duration.days < 0 else ''}{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}", TEXT


_CELL_READERS: dict[type, Callable[[Any], tuple[str, int]]] = {
    float: number_cell,
    int: number_cell,
    bool: lambda truth: (str(truth).upper(), BOOLEAN),
    datetime: moment_cell,
    date: lambda day: (day.isoformat(), TYPED),
    time: lambda clock: (clock.isoformat(timespec="seconds"), TEXT),
    timedelta: duration_cell,
}


def has_data(row: SentRow) -> bool:
    return bool("".join(row[1]).strip())


def extent(sheet: Sheet, notes: Notes) -> tuple[int, int]:
    """The rows and columns from A1 to the last cell, which may be one that calamine reads as empty."""
    bottom, right = sheet.end or (0, 0)
    last_row = max([bottom + 1, *notes.stand_ins])
    last_place = max([right, *map(max, notes.stand_ins.values())])
    return last_row, last_place + 1


def rows_of(sheet: Sheet, notes: Notes) -> Iterator[SentRow]:
    """Each row with something in it."""
    if sheet.start is None:
        return
    margin, width = [""] * sheet.start[1], sheet.width
    last_row, _ = extent(sheet, notes)
    for number, values in enumerate(islice(chain(sheet.iter_rows(), repeat([])), last_row), 1):
        stand_ins = notes.stand_ins.get(number)
        if values.count("") == len(values) and not stand_ins:
            continue
        cells: list[Any] = margin + values if len(values) == width else list(values)
        if stand_ins:
            cells += [""] * (max(stand_ins) + 1 - len(cells))
            for place, text in stand_ins.items():
                cells[place] = text
        while cells and cells[-1] == "":
            cells.pop()
        formats = _number_formats(cells, notes.formats[number]) if number in notes.formats else {}
        kinds = bytearray(len(cells))
        for place, value in enumerate(cells):
            if type(value) is not str:
                cells[place], kinds[place] = _CELL_READERS[type(value)](value)
        yield number, cells, bytes(kinds), formats


def _number_formats(values: list[Any], formats: dict[int, str]) -> dict[int, str]:
    return {
        place: code for place, code in formats.items() if place < len(values) and type(values[place]) in (float, int)
    }
