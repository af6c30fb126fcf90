"""The notes of a sheet in an xls, from xlrd."""

import io
from pathlib import Path

from .notes import BUILT_IN_FORMATS, Notes, is_telling


def xls_notes(path: Path, worksheet_place: int) -> Notes:
    import xlrd  # other formats need not wait for it

    book = xlrd.open_workbook(
        path,
        logfile=io.StringIO(),  # the default is the stream that carries the rows
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    sheet = book.sheet_by_index(worksheet_place)
    # `format_map` would also give the built-in formats of money, as dollars.
    codes = BUILT_IN_FORMATS | {stated.format_key: stated.format_str for stated in book.format_list}
    styles = {style.xf_index: codes.get(style.format_key, "") for style in book.xf_list}
    telling = {style: code for style, code in styles.items() if is_telling(code)}

    notes = Notes(days_from_1904=book.datemode == 1)
    notes.hidden_rows = {row + 1 for row, about in sheet.rowinfo_map.items() if about.hidden}
    for link in sheet.hyperlink_list:
        rows = range(link.frowx + 1, min(link.lrowx + 1, sheet.nrows) + 1)
        address = "#".join(filter(None, [link.url_or_path, link.textmark])) if link.type == "url" else ""
        notes.add_link(rows, range(link.fcolx, min(link.lcolx + 1, sheet.ncols)), address)
    for row in range(sheet.nrows):
        for place, kind in enumerate(sheet.row_types(row)):
            if kind == xlrd.XL_CELL_ERROR:
                notes.stand_ins[row + 1][place] = xlrd.error_text_from_code.get(sheet.cell_value(row, place), "#N/A")
            elif kind == xlrd.XL_CELL_NUMBER and telling and (code := telling.get(sheet.cell_xf_index(row, place))):
                notes.formats[row + 1][place] = code
    return notes
