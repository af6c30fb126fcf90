"""Frames of text as a CSV or xlsx file in which no text can run as a formula."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from pipeline.core.limits import MIB
from pipeline.core.names import quote
from pipeline.formats.spreadsheet.cells import EXACT_DIGITS, formatted_cell

TABLE_FORMATS = ("csv", "xlsx")
SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767

# A column's name, or a mask of some of its cells that is aliased to that name.
Numbers = Sequence[str | pl.Expr]

PLAIN_NUMBER = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$"
# Text that has apostrophes of its own before a sign or a code gets one more, because reading takes one off.
_FORMULA = r"^\s*('*[=+@-])"
_MARKED_CODE = r"^('+[0-9]{3,})$"
_SHEET_NAME = re.compile(r"(?!')[^][:*?/\\]{1,31}(?<!')")


class TooLarge(Exception):
    """The table does not fit the format. It is raised before the file's first byte."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} Choose CSV, which has no such limit.")


@dataclass(frozen=True)
class Layout:
    """Where and how the table stands in its file, for a reader whose settings expect that."""

    header_row: int = 1
    delimiter: str = ","
    encoding: str = "utf-8"
    sheet: str | None = None
    days_from_1904: bool = False
    has_formats: bool = False  # an xlsx's `numbers` may also be dates, or have zeros, a percent sign or a unit


def write_table(
    format: str,
    header: Sequence[str],
    frames: Iterable[pl.DataFrame],
    numbers: Numbers = (),
    layout: Layout | None = None,
) -> Iterator[bytes]:
    """The file, piece by piece. A frame's columns stand under the header in order; further ones are only for masks.

    Every cell is text, except those of `numbers` that are plain numbers such as `-12.5`.
    """
    layout = layout or Layout()
    pattern = "" if format == "xlsx" and layout.has_formats else PLAIN_NUMBER
    blocks = (_with_masks(frame, len(header), numbers, pattern) for frame in frames if frame.height)
    return {"csv": _csv, "xlsx": _xlsx}[format](header, blocks, layout)


def keep_apostrophes(text: pl.Series) -> pl.Series:
    """Text such as `'030236`, spelled so that it is read back with its apostrophe."""
    return text.str.replace(_MARKED_CODE, "'$1") if text.str.starts_with("'").any() else text


_Block = tuple[pl.DataFrame, pl.DataFrame]


def _with_masks(frame: pl.DataFrame, width: int, numbers: Numbers, pattern: str) -> _Block:
    """The cells, and a mask of the numbers for each column that may hold some."""
    cells = frame[:, :width].cast(pl.String)
    cells = cells.with_columns(map(keep_apostrophes, cells))
    marked = frame.select(pl.lit(True).alias(number) if isinstance(number, str) else number for number in numbers)
    return cells, pl.DataFrame([(cells[mask.name].str.contains(pattern) & mask).fill_null(False) for mask in marked])


def _csv(header: Sequence[str], blocks: Iterable[_Block], layout: Layout) -> Iterator[bytes]:
    encode = codecs.getincrementalencoder(layout.encoding)(errors="replace").encode
    # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
    mark = "\ufeff" if codecs.lookup(layout.encoding).name == "utf-8" else ""
    titles = _csv_lines(pl.DataFrame([list(header)], orient="row"), pl.DataFrame(), layout.delimiter)
    yield encode(mark + "\r\n" * (layout.header_row - 1) + titles)
    for cells, is_number in blocks:
        yield encode(_csv_lines(cells, is_number, layout.delimiter))


def _csv_lines(cells: pl.DataFrame, is_number: pl.DataFrame, delimiter: str) -> str:
    special = f'[",;\t\r\n\\x{ord(delimiter):02x}]'
    fields = []
    for place, name in enumerate(cells.columns):
        text = pl.nth(place)
        safe = text.str.replace(_FORMULA, "'$1")
        # Spreadsheets in many countries split on semicolons, which would let a formula start inside a cell.
        field: Any = pl.when(safe.str.contains(special)).then('"' + safe.str.replace_all('"', '""') + '"')
        if name in is_number:
            field = field.when(is_number[name]).then(text)
        fields.append(field.otherwise(safe).fill_null(""))
    return cells.select((pl.concat_str(fields, separator=delimiter) + "\r\n").str.join("")).item()


def _xlsx(header: Sequence[str], blocks: Iterable[_Block], layout: Layout) -> Iterator[bytes]:
    from xlsxwriter import Workbook

    if len(header) > SHEET_COLUMNS:
        raise TooLarge(f"An Excel sheet holds at most {SHEET_COLUMNS:,} columns.")
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.xlsx")
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True, "date_1904": layout.days_from_1904}
        with Workbook(path, options) as workbook:
            sheet = workbook.add_worksheet(layout.sheet if _SHEET_NAME.fullmatch(layout.sheet or "") else None)
            sheet.freeze_panes(layout.header_row, 0)
            bold = workbook.add_format({"bold": True})
            for place, title in enumerate(header):
                sheet.set_column(place, place, min(max(len(title) + 2, 14), 40))
                _write_text(sheet, layout.header_row - 1, place, title, bold)
            style_of = cache(lambda code: workbook.add_format({"num_format": code}))
            written = layout.header_row
            for cells, is_number in blocks:
                _check_fit(header, cells, written)
                _write_rows(sheet, written, _values(cells, is_number, layout.has_formats), style_of)
                written += cells.height
        with path.open("rb") as file:
            yield from iter(partial(file.read, MIB), b"")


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


def _write_rows(sheet: Any, first_row: int, columns: list[list[Any]], style_of: Callable[[str], Any]) -> None:
    for row, values in enumerate(zip(*columns, strict=True), first_row):
        for place, value in enumerate(values):
            if isinstance(value, float):
                sheet.write_number(row, place, value)
            elif isinstance(value, tuple):
                sheet.write(row, place, value[0], style_of(value[1]))
            elif value:
                _write_text(sheet, row, place, value)


def _typed(text: pl.Series, is_number: pl.Series) -> list[str | float | None]:
    fits = is_number & (text.str.count_matches("[0-9]") <= EXACT_DIGITS)
    return [float(cell) if is_exact else cell for cell, is_exact in zip(text, fits, strict=True)]


def _formatted(text: pl.Series, is_typed: pl.Series) -> list[Any]:
    return [(formatted_cell(cell) or cell) if typed else cell for cell, typed in zip(text, is_typed, strict=True)]


def _write_text(sheet: Any, row: int, place: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the sheet as XML, unless it is given in parts.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, place, text, *style)
