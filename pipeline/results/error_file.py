"""The rows with errors, as a file that the same loader reads in the same way once they are mended."""

import codecs
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from pipeline.core.codes import EXTRA_CELLS, RENUMBERED
from pipeline.core.issues import ERROR, located
from pipeline.core.parts import REASONS, own_headers, signed
from pipeline.core.sheets import SHEET_COLUMN
from pipeline.core.table import Column, Kind, Mark, Table, cell_value, is_one_of, map_distinct, repeated
from pipeline.definitions.source import Source
from pipeline.formats.grid import Layout
from pipeline.formats.writing import SheetToWrite, keep_apostrophes, links_of, write_table, write_workbook
from pipeline.results.issue_list import IssueList, chunk_errors, error_rows
from pipeline.results.manifest import ChunkEntry
from pipeline.results.reader import Results
from pipeline.values.dates import DateParser, written_date
from pipeline.values.notation import WHOLE_FILE

_BEYOND = ""
_LONGEST_REASONS = 10_000
# `1.250` or `2,400`, with the mark left open.
_TWO_WAY_NUMBER = r"(^|[^0-9.,])([1-9][0-9]{{0,2}})[{}]([0-9]{{3}})\b([^.,]|$)"


def has_error_file(results: Results) -> bool:
    """Whether some row has an error, in a file that was read to its end."""
    if not any(chunk.issues and chunk.issues.errors for step in results.steps for chunk in step.chunks):
        return False
    of_whole_file = (results.steps[step].general for step in _sources(results))
    return not any(issues and issues.errors for issues in of_whole_file)


def error_file(
    results: Results, stated: Source, used: Mapping[str, Any], load: int, rows: pl.Series | None
) -> tuple[str, Iterator[bytes]]:
    """The extension and content of a file of these rows, or of all, each behind its errors.

    `stated` are the loader's settings, and `used` what the load went by.
    """
    sources = _sources(results)

    def tables(sheet: str | None = None) -> Iterator[Table]:
        for table, errors in _chunks(results, sources, rows, sheet):
            spelled = table if rows is None else _spelled_out(table, stated, used.get("columns", {}), results)
            yield _with_reasons(spelled, errors, load, results.sheets.of(table.rows[0]))

    encoding = stated.encoding or "utf-8"
    if used.get("format") in ("json", "xml"):
        # No table can hold their lists, nor tell an absent cell from an empty one.
        return "json", codecs.iterencode(_json(tables()), encoding, errors="replace")

    names = list(dict.fromkeys(own_headers(column.name for step in sources for column in results.steps[step].columns)))
    layout = Layout(header_row=stated.header_row or 1)
    if used.get("format") != "spreadsheet":
        delimiter = stated.delimiter or (";" if used.get("delimiter") == ";" else ",")
        table = _laid_out(results, names, tables(), replace(layout, delimiter=delimiter, encoding=encoding))
        return "csv", write_table("csv", *table)
    layout = replace(layout, has_formats=True, days_from_1904=_counts_from_1904(results))
    if not results.sheets or len(sources) > 1 or 0 not in sources:
        first, *others = stated.sheet if isinstance(stated.sheet, tuple) else [stated.sheet]
        own_names = [name for name in names if not results.sheets or name != SHEET_COLUMN]
        table = _laid_out(results, own_names, tables(), replace(layout, sheet=first))
        return "xlsx", write_workbook([table, *(SheetToWrite([], [], [], Layout(sheet=name)) for name in others)])
    # Each row goes back to its own sheet, with that sheet's columns: an empty cell would clear a stored value.
    sheets = (
        _laid_out(results, _columns_of(sheet, results), tables(sheet), replace(layout, sheet=sheet))
        if sheet
        else SheetToWrite([], [], [], layout)
        for sheet in _in_their_places(results.sheets.names, stated)
    )
    return "xlsx", write_workbook(sheets)


def _laid_out(results: Results, names: list[str], tables: Iterable[Table], layout: Layout) -> SheetToWrite:
    # The reasons stand first, so that cells beyond the last header stay there, and shifting cells leaves them alone.
    header = [REASONS, *names, *([_BEYOND] if IssueList(results, code=EXTRA_CELLS.code) else [])]
    units = results.evidence.get(WHOLE_FILE, {}).get("unit_row", {})
    if not units.keys().isdisjoint(header):
        layout = replace(layout, units=[f"[{units[name]}]" if name in units else "" for name in header])
    places = range(len(header))
    typed = [pl.col(f"typed {place}").alias(str(place)) for place in places]
    frames = (_frame(table, header) for table in tables)
    return SheetToWrite(header, frames, typed if layout.has_formats else list(map(str, places)), layout)


def _columns_of(sheet: str, results: Results) -> list[str]:
    """The columns that a sheet has, without the one that names it."""
    parse = results.steps[0]
    chunks = (
        chunk
        for chunk, span in zip(parse.chunks, parse.spans, strict=True)
        if results.sheets.of(span.first_row) == sheet
    )
    stored = next(chunks, ChunkEntry()).stored
    return [column.name for column in parse.columns if column.name in stored and column.name != SHEET_COLUMN]


def _in_their_places(names: Sequence[str], stated: Source) -> list[str | None]:
    """The sheets in an order in which those that the settings name by place are there. None is an empty sheet."""
    wanted = stated.sheet if isinstance(stated.sheet, tuple) else ()
    pairs = zip(wanted, names, strict=False)
    placed = {int(place): name for place, name in pairs if place.isdecimal() and place != name}
    others = [name for name in names if name not in placed.values()]
    return [*(placed.get(place) for place in range(1, max(placed, default=0) + 1)), *others]


def _counts_from_1904(results: Results) -> bool:
    columns = results.table(0, 0).columns.values() if results.height(0) else ()
    return any(column.has_mark(Mark.DAYS_FROM_1904).any() for column in columns)


def _sources(results: Results) -> dict[int, list[int]]:
    """The steps to take rows from, each with the steps up to which those rows' errors are gathered.

    They are the user's own rows, unless a preprocessor returned others that cannot be traced back to them.
    """
    last = len(results.steps) - 1
    origin = results.steps[last].origin
    if not origin or not results.height(0):
        return {origin: [last]}
    if not IssueList(results, code=RENUMBERED.code):
        return {0: [0, last]}
    return ({0: [0]} if IssueList(results, ERROR, step=0) else {}) | {origin: [last]}


def _chunks(
    results: Results, sources: Mapping[int, list[int]], rows: pl.Series | None, sheet: str | None
) -> Iterator[tuple[Table, pl.DataFrame]]:
    """Each chunk's share of the rows, with their errors. With a `sheet`, only that one's."""
    # Of two sources, the first gives only the rows that the preprocessor never got.
    unsent = error_rows(results, 0, 1) if len(sources) > 1 else None
    for source, ends in sources.items():
        for chunk, span in enumerate(results.spans(source)):
            if rows is not None and not rows.is_between(span.first_row, span.last_row).any():
                continue
            if sheet and results.sheets.of(span.first_row) != sheet:
                continue
            table = results.table(source, chunk).without([REASONS])
            if rows is not None:
                table = table.filter(is_one_of(table.rows, rows))
            if unsent is not None:
                table = table.filter(is_one_of(table.rows, unsent) == (source == 0))
            if table.height:
                yield table, _errors_of(table, results, ends)


def _errors_of(table: Table, results: Results, ends: list[int]) -> pl.DataFrame:
    errors = pl.concat(
        chunk_errors(results, end, position)
        for end in ends
        for position, span in enumerate(results.steps[results.steps[end].origin].spans)
        if span.overlaps(table.rows[0], table.rows[-1])
    )
    return errors.filter(is_one_of(errors["row"], table.rows))


def _with_reasons(table: Table, errors: pl.DataFrame, load: int, sheet: str | None) -> Table:
    """The rows behind the column that says what to mend."""
    reasons: dict[int, list[str]] = {row: [] for row in table.rows}
    for message, row, name in errors.select("message", "row", "column").iter_rows():
        reasons[row].append(located(message, row, name, sheet))
    beyond = dict(errors.filter(code=EXTRA_CELLS.code).select("row", "value").iter_rows())
    texts: dict[str, list[str | None]] = {
        REASONS: [signed(" ".join(said)[:_LONGEST_REASONS], load) if said else None for said in reasons.values()],
        _BEYOND: [beyond.get(row) for row in reasons],
    }
    return Table.from_text(reasons, texts).with_columns(table.columns)


def _spelled_out(table: Table, stated: Source, choices: Mapping[str, Mapping[str, str]], results: Results) -> Table:
    columns = {
        name: _one_way(column, stated, choices.get(name, {}), results.evidence.get(name, {}))
        for name, column in table.columns.items()
    }
    return table.with_columns(columns)


def _one_way(column: Column, stated: Source, chosen: Mapping[str, str], evidence: Mapping[str, list[str]]) -> Column:
    """Spells out the numbers and dates that only the file's other rows made clear, since those rows are left out."""
    text = column.text
    if not stated.decimal_separator and (mark := chosen.get("decimalSeparator")):
        grouping = "." if mark == "," else ","
        text = text.str.replace_all(_TWO_WAY_NUMBER.format(grouping), "${1}${2}${3}${4}")
        text = text.str.replace_all(_TWO_WAY_NUMBER.format(mark), "${1}${2}" + mark + "${3}0${4}")
    if not stated.date_order and (orders := evidence.get("date_orders")):
        dates = DateParser(None, frozenset(orders))
        text = map_distinct(text, lambda typed: _one_way_date(typed, dates))
    return replace(column.put(column.is_kind(Kind.RAW), text), links=column.links)


def _one_way_date(typed: str, dates: DateParser) -> str:
    written = written_date(typed)
    if written and written.separator and len(written.readings) > 1 and (order := dates.order(written.separator)):
        return written.readings[order].isoformat()
    return typed


def _frame(table: Table, header: list[str]) -> pl.DataFrame:
    """A table's cells and the masks of its typed ones. They go by place: a header may look like a pattern to Polars."""
    nothing = Column.of(repeated(None, table.height))
    columns = list(enumerate(table.columns.get(name, nothing) for name in header))
    cells = {str(place): column.shown() for place, column in columns}
    typed = {f"typed {place}": column.is_kind(Kind.TYPED, Kind.CANONICAL) for place, column in columns}
    links = {links_of(str(place)): column.links for place, column in columns if column.links is not None}
    return pl.DataFrame(cells | typed | links)


def _json(tables: Iterable[Table]) -> Iterator[str]:
    yield "["
    for position, table in enumerate(tables):
        columns = [_members(name, column) for name, column in table.without([_BEYOND]).columns.items()]
        records = (", ".join(filter(None, members)) for members in zip(*columns, strict=True))
        yield ("," if position else "") + ",".join(f"\n{{{record}}}" for record in records)
    yield "\n]\n"


def _members(name: str, column: Column) -> Iterator[str | None]:
    """A column's cells as members of JSON objects, and None for an absent one."""
    key = json.dumps(name, ensure_ascii=False)
    for text, kind in zip(keep_apostrophes(column.text), column.kind, strict=True):
        # A number keeps its digits. Its unit came from another of the row's keys, and does so again.
        is_number = text and kind in (Kind.TYPED, Kind.CANONICAL)
        value = text.partition(" ")[0] if is_number else json.dumps(cell_value(text, kind), ensure_ascii=False)
        yield None if kind == Kind.ABSENT else f"{key}: {value}"
