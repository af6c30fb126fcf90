"""A normalized feed as a file. Its last column says what is wrong with a row, so no gap goes unexplained."""

import json
from collections.abc import Iterator
from itertools import chain

import polars as pl

from pipeline.catalog.export import ON_ONE_LINE
from pipeline.catalog.stored import text_fragment
from pipeline.context.context import Context
from pipeline.context.mapping import properties
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Table
from pipeline.definitions.entity_types import PropertyType
from pipeline.formats.writing import PLAIN_NUMBER, write_table
from pipeline.inspect.live_feed import LiveRows

ISSUES = "_issues"


def write_feed(format: str, chunks: Iterator[LiveRows], context: Context) -> Iterator[bytes]:
    """A feed's normalized rows in csv, xlsx or jsonl."""
    tables = (_with_issues(chunk, context) for chunk in chunks)
    if format == "jsonl":
        return map(_json_lines, tables)
    first = next(tables)
    numbers = [pl.col(f"is {place}").alias(str(place)) for place in range(len(first.columns))]
    return write_table(format, list(first.columns), map(_frame, chain([first], tables)), numbers)


def _with_issues(chunk: LiveRows, context: Context) -> Table:
    """A chunk's rows with their column of issues, and with the kind NUMBER for every number that was read."""
    table = chunk.normalized or chunk.raw
    for name in properties(table, context, {PropertyType.NUMBER}) if chunk.normalized else ():
        column = table[name]
        table = table.with_columns({name: column.put(column.is_kind(Kind.CANONICAL), column.text, Kind.NUMBER)})
    note = pl.concat_str(pl.col("severity").str.to_titlecase(), " in " + pl.col("column"), ignore_nulls=True)
    notes = (
        chunk.issues.sort("severity", maintain_order=True)
        .group_by("row")
        .agg(text=(note + ": " + pl.col("message")).str.join("\n"))
    )
    text = table.rows.to_frame("row").join(notes, on="row", how="left", maintain_order="left")["text"]
    name = ISSUES
    while name in table:
        name = f"_{name}"
    return table.with_columns({name: Column.absent(table.height).put(text.is_not_null(), text, Kind.RAW)})


def _frame(table: Table) -> pl.DataFrame:
    """The cells, then the masks of their numbers. They are named by place, as a header may be any text."""
    columns = list(enumerate(table.columns.values()))
    cells = {str(place): column.text.str.replace_all(MEMBER_SEPARATOR, "|", literal=True) for place, column in columns}
    return pl.DataFrame(cells | {f"is {place}": column.is_kind(Kind.NUMBER) for place, column in columns})


def _json_lines(table: Table) -> bytes:
    members = [
        pl.when(pl.lit(~column.is_kind(Kind.ABSENT))).then(json.dumps(name, ensure_ascii=False) + ":" + _json(column))
        for name, column in table.columns.items()
    ]
    line = "{" + pl.concat_str(members, separator=",", ignore_nulls=True).str.replace_many(ON_ONE_LINE) + "}\n"
    return pl.select(line.str.join("")).item().encode()


def _json(column: Column) -> pl.Expr:
    """A column's cells as JSON. Numbers are never parsed, so they keep their digits."""
    text = pl.lit(column.text)
    value = text_fragment(text)
    if (is_list := column.is_kind(Kind.LIST)).any():
        members = text.str.split(MEMBER_SEPARATOR).list.eval(text_fragment(pl.element())).list.join(",")
        value = pl.when(pl.lit(is_list)).then("[" + members + "]").otherwise(value)
    is_bare = column.is_kind(Kind.BOOLEAN) | (column.is_kind(Kind.NUMBER) & column.text.str.contains(PLAIN_NUMBER))
    return pl.when(pl.lit(is_bare)).then(text.str.to_lowercase()).otherwise(value).fill_null("null")
