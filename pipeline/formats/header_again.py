"""The header again among the rows, as where files were joined or a list was laid out for printing."""

from collections.abc import Collection, Iterator

import polars as pl

from pipeline.core.codes import EXTRA_CELLS, OTHER_COLUMNS
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import fold
from pipeline.core.table import Table, any_of, is_one_of
from pipeline.formats.header import Head
from pipeline.formats.reading import other_columns
from pipeline.formats.top_rows import folded, padded
from pipeline.formats.unit_row import names_a_unit, units_in

_SHORT_WORDS = r"^[^0-9]{1,20}$"


def headers_again(table: Table, report: Report, head: Head, ids: Collection[str]) -> pl.Series:
    """The rows that repeat the header or its units. Raises `StopLoad` for other ones, which would misread the rest."""
    if not head.lower_row and not head.unit_row:
        return _names_again(table, report)
    repeats = is_one_of(table.rows, [*_header_rows_again(table, head), *_units_again(table, head, ids)])
    others = table.filter(~repeats)
    return repeats | is_one_of(table.rows, others.rows.filter(_names_again(others, report)))


def _header_rows_again(table: Table, head: Head) -> Iterator[int]:
    texts = _texts(table)
    for cells in (cells for number, cells in head.rows if head.lower_row and number in head.header_rows):
        wanted = padded(folded(cells), len(texts))[: len(texts)]
        has_same_gaps = ~any_of(text.is_null() == bool(cell) for text, cell in zip(texts, wanted, strict=True))
        yield from (row for row, found in _rows(table.filter(has_same_gaps)) if folded(found) == wanted)


def _units_again(table: Table, head: Head, ids: Collection[str]) -> Iterator[int]:
    if not head.unit_row:
        return
    masks = []
    for text, unit in zip(_texts(table), head.units, strict=False):
        if unit:
            words = text.filter(text.str.contains(_SHORT_WORDS)).unique()
            masks.append(is_one_of(text, [word for word in words if names_a_unit(word) or unit in word]))
    body, id_places, width = head.body, head.places_of(ids), len(table.columns)
    for row, cells in _rows(table.filter(any_of(masks))) if masks else ():
        units = units_in(cells, body, id_places)
        if units is None:
            continue
        if any(own and own != first for own, first in zip(units, padded(head.units, width), strict=False)):
            message = f"The row gives other units than row {head.unit_row}. Load the parts one by one."
            raise StopLoad(OTHER_COLUMNS, message, row=row)
        yield row


def _names_again(table: Table, report: Report) -> pl.Series:
    """Raises `StopLoad` where they are more or in another order, since the rows below would fill the wrong columns."""
    headers, width = list(table.columns), len(table.columns)
    first_cells = _texts(table)[0].str.to_lowercase()
    candidates = table.filter(is_one_of(first_cells, [header.lower() for header in headers]))
    repeats = []
    for row, *cells in zip(candidates.rows, *_texts(candidates), strict=True):
        filled = [(fold(cell), fold(header)) for cell, header in zip(cells, headers, strict=True) if cell]
        named = {cell for cell, _ in filled} & set(map(fold, headers))
        if len(named) < min(2, width) or 3 * len(named) < 2 * len(filled):
            continue
        if any(cell != header and not header.startswith(f"{cell}(") for cell, header in filled):
            raise other_columns(row)
        repeats.append(row)
    if repeats:
        for row in report.frame().filter(pl.col("row").is_in(repeats), code=EXTRA_CELLS.code)["row"]:
            raise other_columns(row)
    return is_one_of(table.rows, repeats)


def _rows(table: Table) -> Iterator[tuple[int, list[str]]]:
    for row, *cells in zip(table.rows, *_texts(table), strict=True):
        yield row, [cell or "" for cell in cells]


def _texts(table: Table) -> list[pl.Series]:
    return [column.text for column in table.columns.values()]
