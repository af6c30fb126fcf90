"""Frames of text as a CSV or xlsx file in which no text can run as a formula."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from pipeline.formats.csv.writer import write_csv
from pipeline.formats.grid import Cells, Layout
from pipeline.formats.spreadsheet.writer import write_sheets, write_xlsx

TABLE_FORMATS = {"csv": write_csv, "xlsx": write_xlsx}


# A column's name, or a mask of some of its cells that is aliased to that name.
Numbers = Sequence[str | pl.Expr]

PLAIN_NUMBER = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$"
# Text that has apostrophes of its own before a code gets one more, because reading takes one off.
_MARKED_CODE = r"^('+[0-9]{3,})$"


class SheetToWrite(NamedTuple):
    """The arguments of `write_table` for one sheet."""

    header: Sequence[str]
    frames: Iterable[pl.DataFrame]
    numbers: Numbers
    layout: Layout


def write_table(
    format: str,
    header: Sequence[str],
    frames: Iterable[pl.DataFrame],
    numbers: Numbers = (),
    layout: Layout | None = None,
) -> Iterator[bytes]:
    """The file, piece by piece. A frame's columns stand under the header in order; any more hold masks and links.

    Every cell is text, except those of `numbers` that are plain numbers such as `-12.5`.
    """
    layout = layout or Layout()
    return TABLE_FORMATS[format](header, _blocks(format, SheetToWrite(header, frames, numbers, layout)), layout)


def write_workbook(sheets: Iterable[SheetToWrite]) -> Iterator[bytes]:
    """An xlsx with a sheet for each table."""
    return write_sheets([(sheet.header, _blocks("xlsx", sheet), sheet.layout) for sheet in sheets])


def links_of(name: str) -> str:
    """What a frame calls the addresses behind the cells of one of its columns."""
    return f"links of {name}"


def fills_of(name: str) -> str:
    """Likewise for their colors in an xlsx."""
    return f"fills of {name}"


def _blocks(format: str, sheet: SheetToWrite) -> Iterator[Cells]:
    pattern = "" if format == "xlsx" and sheet.layout.has_formats else PLAIN_NUMBER
    return (_with_masks(frame, len(sheet.header), sheet.numbers, pattern) for frame in sheet.frames if frame.height)


def keep_apostrophes(text: pl.Series) -> pl.Series:
    """Text such as `'030236`, spelled so that it is read back with its apostrophe."""
    return text.str.replace(_MARKED_CODE, "'$1") if text.str.starts_with("'").any() else text


def _with_masks(frame: pl.DataFrame, width: int, numbers: Numbers, pattern: str) -> Cells:
    cells = frame[:, :width].cast(pl.String)
    cells = cells.with_columns(map(keep_apostrophes, cells))
    marked = frame.select(pl.lit(True).alias(number) if isinstance(number, str) else number for number in numbers)
    is_number = pl.DataFrame([(cells[mask.name].str.contains(pattern) & mask).fill_null(False) for mask in marked])
    links, fills = (
        pl.DataFrame({name: frame[called(name)] for name in cells.columns if called(name) in frame})
        for called in (links_of, fills_of)
    )
    return Cells(cells, is_number, links, fills)
