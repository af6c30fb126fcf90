"""Writes CSV in which no text can run as a formula."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from pipeline.formats.grid import Cells, Layout

# Text that has apostrophes of its own before a sign gets one more, because reading takes one off.
_FORMULA = r"^\s*('*[=+@-])"


def write_csv(header: Sequence[str], blocks: Iterable[Cells], layout: Layout) -> Iterator[bytes]:
    encode = codecs.getincrementalencoder(layout.encoding)(errors="replace").encode
    # Without the byte order mark, Excel reads UTF-8 as Windows-1252.
    mark = "\ufeff" if codecs.lookup(layout.encoding).name == "utf-8" else ""
    head = pl.DataFrame([list(cells) for cells in (header, layout.units) if cells], orient="row")
    titles = _csv_lines(head, pl.DataFrame(), layout.delimiter)
    yield encode(mark + "\r\n" * (layout.header_row - 1) + titles)
    for cells, is_number, *_ in blocks:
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
