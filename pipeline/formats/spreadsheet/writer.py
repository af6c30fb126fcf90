"""Writes an xlsx whose cells read back as the texts that they were made from."""

import io
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import cache, partial
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import polars as pl

from pipeline.core.limits import MIB
from pipeline.core.names import free_name, quote
from pipeline.core.threads import map_ahead
from pipeline.formats.grid import Cells, Layout
from pipeline.formats.spreadsheet.row_xml import RowXml, as_bytes

SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767
_SHEET_NAME = re.compile(r"(?!')[^][:*?/\\]{1,31}(?<!')")
_SHEET_LINKS, _LONGEST_LINK = 65_530, 2_000  # Excel holds no more
_NO_DATE = datetime(2000, 1, 1)
_WRAPPED = {"text_wrap": True, "valign": "top"}
_ROWS = re.compile(rb"<sheetData>.*</sheetData>", re.DOTALL)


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
    frame = io.BytesIO()
    with ExitStack() as files:
        # XlsxWriter makes all of the workbook but its rows, which wait in a file for each sheet.
        rows: dict[str, IO[bytes]] = {}
        with Workbook(frame, {"in_memory": True, "date_1904": days_from_1904}) as workbook:
            # Without today's date in it, the same rows give the same file.
            workbook.set_properties({"created": _NO_DATE})
            style = cache(lambda **properties: str(workbook.add_format(properties)._get_xf_index()))
            names = _sheet_names([layout.sheet for _, _, layout in sheets])
            for number, (name, (header, blocks, layout)) in enumerate(zip(names, sheets, strict=True), 1):
                sheet = workbook.add_worksheet(name)
                _set_columns(sheet, header, layout, workbook.add_format(_WRAPPED))
                file = rows[f"xl/worksheets/sheet{number}.xml"] = files.enter_context(TemporaryFile())
                file.writelines(_rows(sheet, header, blocks, RowXml(layout, style)))
        packed = files.enter_context(TemporaryFile())
        _pack(frame, rows, packed)
        packed.seek(0)
        yield from iter(partial(packed.read, MIB), b"")


def _pack(frame: IO[bytes], rows: dict[str, IO[bytes]], packed: IO[bytes]) -> None:
    """Copy the workbook, with these rows in place of those that its sheets have."""
    with ZipFile(frame) as parts, ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as whole:
        for name in parts.namelist():
            is_huge = name in rows and rows[name].tell() > ZIP64_LIMIT // 2
            with whole.open(name, "w", force_zip64=is_huge) as part:
                if name not in rows:
                    part.write(parts.read(name))
                    continue
                before, after = _ROWS.split(parts.read(name))
                part.write(before + b"<sheetData>")
                rows[name].seek(0)
                shutil.copyfileobj(rows[name], part, MIB)
                part.write(b"</sheetData>" + after)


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


def _set_columns(sheet: Any, header: Sequence[str], layout: Layout, wrapped: Any) -> None:
    sheet.freeze_panes(layout.header_row + bool(layout.units), 0)
    for place, title in enumerate(header):
        sheet.set_column(place, place, min(max(len(title) + 2, 14), 40))
    for place, width in enumerate(layout.widths):
        sheet.set_column(place, place, width, wrapped)


def _rows(sheet: Any, header: Sequence[str], blocks: Iterable[Cells], xml: RowXml) -> Iterator[bytes]:
    """The XML of the header, its units and the rows. Their links and their extent are given to the `sheet`."""
    layout = xml.layout
    wrapped: list[str | None] = [xml.style(**_WRAPPED)] * len(layout.widths)
    written = layout.header_row
    yield as_bytes(xml.of(_one_row(header), written, [xml.style(bold=True)] * len(header)))
    if layout.units:
        written += 1
        yield as_bytes(xml.of(_one_row(layout.units), written, wrapped))

    def made_ready() -> Iterator[pl.Expr]:
        nonlocal written
        for cells in blocks:
            _check_fit(header, cells.texts, written)
            _add_links(sheet, cells, written)
            yield xml.of(cells, written + 1, wrapped)
            written += cells.texts.height

    yield from map_ahead(as_bytes, made_ready())
    for row, place in ((layout.header_row - 1, 0), (written - 1, max(0, len(header) - 1))):
        sheet.write_number(row, place, 0)


def _one_row(texts: Sequence[str]) -> Cells:
    nothing = pl.DataFrame()
    return Cells(pl.DataFrame({str(place): [text] for place, text in enumerate(texts)}), nothing, nothing, nothing)


def _add_links(sheet: Any, cells: Cells, first_row: int) -> None:
    places = list(map(cells.texts.get_column_index, cells.links.columns))
    for row, addresses in enumerate(cells.links.iter_rows(), first_row):
        for place, address in zip(places, addresses, strict=True):
            if address and len(address) <= _LONGEST_LINK and sheet.hlink_count < _SHEET_LINKS:
                sheet.write_url(row, place, address, string=" ")


def _check_fit(header: Sequence[str], cells: pl.DataFrame, written: int) -> None:
    if written + cells.height > SHEET_ROWS:
        raise TooLarge(f"An Excel sheet holds at most {SHEET_ROWS:,} rows.")
    for title, text in zip(header, cells, strict=True):
        if not (text.str.len_bytes() > CELL_LENGTH).any():
            continue
        # Excel counts a character beyond the basic plane, such as an emoji, twice.
        too_long = (text.str.len_chars() + text.str.count_matches(r"[^\x00-\uffff]") > CELL_LENGTH).arg_true()
        if len(too_long):
            where = f"Row {written + too_long[0] + 1}, {quote(title)}"
            raise TooLarge(f"{where}: an Excel cell holds at most {CELL_LENGTH:,} characters.")
