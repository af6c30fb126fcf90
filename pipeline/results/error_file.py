"""The rows with errors, as a file that the same loader reads in the same way once they are mended."""

import codecs
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from pipeline.core.codes import EXTRA_CELLS, RENUMBERED
from pipeline.core.issues import ERROR, located
from pipeline.core.parts import REASONS, own_headers, signed
from pipeline.core.table import Column, Kind, Mark, Table, cell_value, is_one_of, map_distinct, repeated
from pipeline.definitions.source import Source
from pipeline.formats.grid import Layout
from pipeline.formats.writing import keep_apostrophes, write_table
from pipeline.results.issue_list import IssueList, chunk_errors, error_rows
from pipeline.results.reader import Results
from pipeline.values.dates import DateParser, written_date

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
    chunks = _chunks(results, sources, rows)
    if rows is not None:
        choices = used.get("columns", {})
        chunks = ((_spelled_out(table, stated, choices, results), errors) for table, errors in chunks)
    tables = (_with_reasons(table, errors, load) for table, errors in chunks)
    encoding = stated.encoding or "utf-8"
    if used.get("format") in ("json", "xml"):
        # No table can hold their lists, nor tell an absent cell from an empty one.
        return "json", codecs.iterencode(_json(tables), encoding, errors="replace")

    names = dict.fromkeys(own_headers(column.name for step in sources for column in results.steps[step].columns))
    # The reasons stand first, so that cells beyond the last header stay there, and shifting cells leaves them alone.
    header = [REASONS, *names, *([_BEYOND] if IssueList(results, code=EXTRA_CELLS.code) else [])]
    frames = (_frame(table, header) for table in tables)
    layout = Layout(header_row=stated.header_row or 1)
    places = range(len(header))
    if used.get("format") == "spreadsheet":
        typed = [pl.col(f"typed {place}").alias(str(place)) for place in places]
        layout = replace(layout, sheet=stated.sheet, has_formats=True, days_from_1904=_counts_from_1904(results))
        return "xlsx", write_table("xlsx", header, frames, typed, layout)
    delimiter = stated.delimiter or (";" if used.get("delimiter") == ";" else ",")
    layout = replace(layout, delimiter=delimiter, encoding=encoding)
    return "csv", write_table("csv", header, frames, list(map(str, places)), layout)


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
    results: Results, sources: Mapping[int, list[int]], rows: pl.Series | None
) -> Iterator[tuple[Table, pl.DataFrame]]:
    """Each chunk's share of the rows, with their errors."""
    # Of two sources, the first gives only the rows that the preprocessor never got.
    unsent = error_rows(results, 0, 1) if len(sources) > 1 else None
    for source, ends in sources.items():
        for chunk, span in enumerate(results.spans(source)):
            if rows is not None and not rows.is_between(span.first_row, span.last_row).any():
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


def _with_reasons(table: Table, errors: pl.DataFrame, load: int) -> Table:
    """The rows behind the column that says what to mend."""
    reasons: dict[int, list[str]] = {row: [] for row in table.rows}
    for message, row, name in errors.select("message", "row", "column").iter_rows():
        reasons[row].append(located(message, row, name))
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
    return column.put(column.is_kind(Kind.RAW), text)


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
    return pl.DataFrame(cells | typed)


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
        # A number keeps its digits.
        value = text if kind in (Kind.TYPED, Kind.CANONICAL) else json.dumps(cell_value(text, kind), ensure_ascii=False)
        yield None if kind == Kind.ABSENT else f"{key}: {value}"
