"""Writes an xlsx whose cells read back as the texts that they were made from."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from pipeline.core.currencies import is_currency
from pipeline.core.limits import MIB
from pipeline.core.names import free_name, quote
from pipeline.core.units import find_unit
from pipeline.formats.grid import Cells, Layout

SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767
_SHEET_NAME = re.compile(r"(?!')[^][:*?/\\]{1,31}(?<!')")
_SHEET_LINKS, _LONGEST_LINK = 65_530, 2_000  # Excel holds no more
EXACT_DIGITS = 15  # all that a spreadsheet's number holds

_NUMBER = re.compile(
    r"(?P<number>-?(?P<whole>[0-9]+)(?:\.(?P<decimals>[0-9]+))?(?P<exponent>E\+[0-9]{2,3})?)"
    r"(?:(?P<percent>%)| (?P<label>.+))?"
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?P<time>T[0-9]{2}:[0-9]{2}:[0-9]{2})?")
# What XML cannot hold, an underscore that could start an escape, and a start that XlsxWriter may take for markup.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})|^<(?=r>)")
_FIRST_YEAR = 1905  # that both ways of counting days can hold
_NO_DATE = datetime(2000, 1, 1)


class TooLarge(Exception):
    """The table does not fit the format. It is raised before the file's first byte."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} Choose CSV, which has no such limit.")


def write_xlsx(header: Sequence[str], blocks: Iterable[Cells], layout: Layout) -> Iterator[bytes]:
    return write_sheets([(header, blocks, layout)])


def write_sheets(sheets: Sequence[tuple[Sequence[str], Iterable[Cells], Layout]]) -> Iterator[bytes]:
    """A workbook of tables, each of which is its header, its rows and its layout."""
    from xlsxwriter import Workbook

    if any(len(header) > SHEET_COLUMNS for header, _, _ in sheets):
        raise TooLarge(f"An Excel sheet holds at most {SHEET_COLUMNS:,} columns.")
    days_from_1904 = any(layout.days_from_1904 for _, _, layout in sheets)
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.xlsx")
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True, "date_1904": days_from_1904}
        with Workbook(path, options) as workbook:
            # Without today's date in it, the same rows give the same file.
            workbook.set_properties({"created": _NO_DATE})
            style_of = cache(lambda code: workbook.add_format({"num_format": code}))
            fill_of = cache(lambda color: workbook.add_format({"bg_color": color}))
            wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
            bold = workbook.add_format({"bold": True})
            names = _sheet_names([layout.sheet for _, _, layout in sheets])
            for name, (header, blocks, layout) in zip(names, sheets, strict=True):
                sheet = workbook.add_worksheet(name)
                # XlsxWriter's own misses an escape that shares its underscore with the next, as in `_x0041_x0042_`.
                sheet._escape_control_characters = _escaped
                written = _write_head(sheet, header, layout, bold)
                for place, width in enumerate(layout.widths):
                    sheet.set_column(place, place, width, wrapped)
                for cells, is_number, links, fills in blocks:
                    _check_fit(header, cells, written)
                    addresses, colors = (
                        {cells.get_column_index(column.name): column.to_list() for column in frame}
                        for frame in (links, fills)
                    )
                    styles = {place: [color and fill_of(color) for color in own] for place, own in colors.items()}
                    _write_rows(
                        sheet, written, _values(cells, is_number, layout.has_formats), addresses, styles, style_of
                    )
                    written += cells.height
        with path.open("rb") as file:
            yield from iter(partial(file.read, MIB), b"")


def _sheet_names(wanted: list[str | None]) -> list[str]:
    """The wanted names, as far as Excel allows them."""
    names: list[str] = []
    reserved = {name.lower() for name in wanted if name}
    for place, name in enumerate(wanted, 1):
        taken = set(map(str.lower, names))
        if not name or not _SHEET_NAME.fullmatch(name) or name.lower() in taken:
            name = free_name(f"Sheet{place}", taken | reserved, key=str.lower)
        names.append(name)
    return names


def _write_head(sheet: Any, header: Sequence[str], layout: Layout, bold: Any) -> int:
    """Write the header and its units, and return the number of their last row."""
    last_row = layout.header_row + bool(layout.units)
    sheet.freeze_panes(last_row, 0)
    for place, title in enumerate(header):
        sheet.set_column(place, place, min(max(len(title) + 2, 14), 40))
        sheet.write_string(layout.header_row - 1, place, title, bold)
    for place, unit in enumerate(layout.units):
        if unit:
            sheet.write_string(layout.header_row, place, unit)
    return last_row


def _check_fit(header: Sequence[str], cells: pl.DataFrame, written: int) -> None:
    if written + cells.height > SHEET_ROWS:
        raise TooLarge(f"An Excel sheet holds at most {SHEET_ROWS:,} rows.")
    for title, text in zip(header, cells, strict=True):
        # Excel counts a character beyond the basic plane, such as an emoji, twice.
        too_long = (text.str.len_chars() + text.str.count_matches(r"[^\x00-\uffff]") > CELL_LENGTH).arg_true()
        if len(too_long):
            where = f"Row {written + too_long[0] + 1}, {quote(title)}"
            raise TooLarge(f"{where}: an Excel cell holds at most {CELL_LENGTH:,} characters.")


def _values(cells: pl.DataFrame, is_number: pl.DataFrame, has_formats: bool) -> list[list[Any]]:
    """Each column's cells: a text, a number, or a value and its format."""
    convert = _formatted if has_formats else _typed
    return [convert(text, is_number[text.name]) if text.name in is_number else text.to_list() for text in cells]


def _write_rows(
    sheet: Any,
    first_row: int,
    columns: list[list[Any]],
    links: dict[int, list[str | None]],
    fills: dict[int, list[Any]],
    style_of: Callable[[str], Any],
) -> None:
    for row, values in enumerate(zip(*columns, strict=True), first_row):
        for place, addresses in links.items():
            address = addresses[row - first_row]
            # The link stays when the cell's own value is written over it.
            if address and len(address) <= _LONGEST_LINK and sheet.hlink_count < _SHEET_LINKS:
                sheet.write_url(row, place, address, string=" ")
        for place, value in enumerate(values):
            if isinstance(value, float):
                sheet.write_number(row, place, value)
            elif isinstance(value, tuple):
                sheet.write(row, place, value[0], style_of(value[1]))
            elif value:
                sheet.write_string(row, place, value)
        for place, styles in fills.items():
            if style := styles[row - first_row]:
                sheet.write_string(row, place, values[place] or "", style)


def _typed(text: pl.Series, is_number: pl.Series) -> list[str | float | None]:
    fits = is_number & (text.str.count_matches("[0-9]") <= EXACT_DIGITS)
    return [float(cell) if is_exact else cell for cell, is_exact in zip(text, fits, strict=True)]


def _formatted(text: pl.Series, is_typed: pl.Series) -> list[Any]:
    return [(formatted_cell(cell) or cell) if typed else cell for cell, typed in zip(text, is_typed, strict=True)]


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def formatted_cell(text: str) -> tuple[float | datetime, str] | None:
    """The value and format for `1.5`, `00420`, `12.5%`, `750 g` or `2026-03-30`. None for what must be a text."""
    if number := _NUMBER.fullmatch(text):
        return _number_cell(number)
    if date := _DATE.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            if moment.year >= _FIRST_YEAR:
                return moment, "yyyy-mm-dd hh:mm:ss" if date["time"] else "yyyy-mm-dd"
    return None


def _number_cell(typed: re.Match[str]) -> tuple[float, str] | None:
    value = Decimal(typed["number"])
    whole, decimals, label = typed["whole"], typed["decimals"] or "", typed["label"]
    if len((whole + decimals).strip("0")) > EXACT_DIGITS or (label and not (find_unit(label) or is_currency(label))):
        return None
    is_padded = len(whole) > 1 and whole.startswith("0")
    digits = "0" * (len(whole) if is_padded else 1) + ("." + "0" * len(decimals) if decimals else "")
    if typed["percent"]:
        return float(value.scaleb(-2)), f"{digits}%"
    if typed["exponent"]:
        digits += "E+00"
    elif not is_padded:
        digits = "General"
    suffix = "".join(f"\\{character}" for character in f" {label}") if label else ""
    return float(value), digits + suffix
