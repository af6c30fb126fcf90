"""Proposes how a file without a loader is laid out. It goes by the shape of the first rows, never by their words."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.core.names import fold, free_name
from pipeline.definitions.source import ALL_SHEETS, Source
from pipeline.formats.carried import code_shapes, shape_of
from pipeline.formats.files import peek
from pipeline.formats.non_products import may_be_headings
from pipeline.formats.reading import Peek
from pipeline.formats.spreadsheet.process import TOP_ROWS
from pipeline.formats.top_rows import Body, filled_count, folded
from pipeline.suggest.parent_cells import columns_to_fill

HEADINGS_COLUMN = "Category"
_NAMES_OF_A_HEADER = 2
_NARROWEST_WITH_HEADINGS = 3
_LONGEST_HEADING = 80
_MOST_WORDS_OF_A_LONE_HEADING = 4


def propose_layout(path: Path, filename: str, source: Source, known: Collection[str], limits: Limits) -> Source:
    """`source` with the layout settings that it lacks and the file needs. A file that cannot be read needs none."""

    def look(settings: dict[str, Any]) -> Peek:
        tried = Source.parse({"sheet": ALL_SHEETS} | source.dump() | settings)
        return peek(path, filename, tried, known, limits, TOP_ROWS + (source.header_row or 0))

    proposed: dict[str, Any] = {}
    with suppress(StopLoad):
        found = look(proposed)
        if source.header_row is None and _lacks_a_header(found, known):
            proposed["headerRow"] = 0
            found = look(proposed)
        tables = _tables(found, is_chosen=source.sheet is not None)
        proposed["sheet"] = _sheet_setting(tables, found)
        proposed["headings"] = _headings_column(tables)
        proposed["fillDown"] = next(filter(None, map(columns_to_fill, tables)), None)
    return source.over(Source.parse(proposed))


def _lacks_a_header(found: Peek, known: Collection[str]) -> bool:
    if len(found.header_rows) != 1 or found.unit_row:
        return False
    if len(set(map(fold, known)).intersection(filter(None, folded(found.names)))) >= _NAMES_OF_A_HEADER:
        return False
    body = Body(found.data_rows)
    above = Body(row for row in found.grid if row[0] < found.header_rows[0])
    return all(map(body.resembles, [*above.rows, found.names]))


def _tables(found: Peek, is_chosen: bool) -> list[Peek]:
    """The tops of the sheets that make the table, or that of a file without sheets."""
    alike = [found.tops[name] for name in found.used.get("sheets", ())]
    if is_chosen or not alike:
        return alike or [found]
    tables: list[Peek] = []
    # Of sheets about the same products, such as one for each currency, the widest is read.
    for sheet in sorted(alike, key=lambda sheet: -filled_count(sheet.names)):
        if not any(_have_the_same_products(sheet, other) for other in tables):
            tables.append(sheet)
    return [sheet for sheet in alike if any(sheet is table for table in tables)]


def _keys(sheet: Peek) -> dict[str, set[str]]:
    """The columns that may hold its ids, by their folded names: every row has another value, and no mere count."""
    body = Body(sheet.data_rows)
    keys = {}
    for place, name in enumerate(folded(sheet.names)):
        cells = body.column(place)
        is_count = all(cell == str(number) for number, cell in enumerate(cells, 1))
        if name and not is_count and len(set(cells)) == len(cells) > len(body.rows) / 2:
            keys[name] = set(cells)
    return keys


def _have_the_same_products(sheet: Peek, other: Peek) -> bool:
    keys, others = _keys(sheet), _keys(other)
    name = next((name for name in keys if name in others), None)
    return name is not None and 2 * len(keys[name] & others[name]) > min(len(keys[name]), len(others[name]))


def _sheet_setting(tables: list[Peek], found: Peek) -> str | list[str] | None:
    """None where a load would read the right sheet by itself. `*` also reads the sheets of later categories."""
    if not found.tops:
        return None
    names = [table.used["sheet"] for table in tables]
    columns = {name for table in tables for name in folded(table.names) if name}
    others = (sheet for name, sheet in found.tops.items() if name not in names)
    has_rivals = any(sheet.data_rows and not columns.isdisjoint(folded(sheet.names)) for sheet in others)
    if len(names) > 1:
        return names if has_rivals else ALL_SHEETS
    return names[0] if has_rivals or names[0] != next(iter(found.tops)) else None


def _headings_column(tables: Sequence[Peek]) -> str | None:
    if not any(map(_has_headings, tables)):
        return None
    taken = {name for table in tables for name in folded(table.names)}
    return free_name(HEADINGS_COLUMN, taken, key=fold)


def _has_headings(table: Peek) -> bool:
    """Whether words stand alone in their rows, each above some products."""
    if len(table.names) < _NARROWEST_WITH_HEADINGS:
        return False
    rows = [cells for _, cells in table.data_rows if any(cells)]
    body = Body(table.data_rows)
    first_place = body.first_place()
    codes = code_shapes(body.column(first_place))
    above_products = [cells for cells, below in pairwise(rows) if filled_count(cells) == 1 < filled_count(below)]
    headings = [cells for cells in above_products if _may_be_a_heading("".join(cells), codes)]
    if not headings:
        return False
    begins_with_one = filled_count(rows[0]) == 1
    if len({"".join(cells) for cells in headings}) > 1:
        # Elsewhere, a lone cell may be the rest of a long name.
        return begins_with_one or all(any(cells[: first_place + 1]) for cells in headings)
    is_short = len("".join(headings[0]).split()) <= _MOST_WORDS_OF_A_LONE_HEADING
    return is_short and (headings[0] is rows[0] or table.names in rows)


def _may_be_a_heading(text: str, codes: Collection[str]) -> bool:
    return len(text) <= _LONGEST_HEADING and shape_of(text) not in codes and may_be_headings(pl.Series([text]))[0]
