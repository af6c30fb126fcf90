"""Cells on their way into JavaScript, and its answers on their way back."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import polars as pl

from pipeline.core.limits import MIB
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Mark, map_distinct, number_text, only
from pipeline.expressions.sandbox import AnswerKind, Batch

BATCH_ROWS = 1_000
BATCH_BYTES = MIB
_TYPED = (Kind.NUMBER, Kind.BOOLEAN, Kind.LIST)
_NUMERAL = r"^-?[0-9]+\.[0-9]+ ?\D{0,12}$"
_KINDS = {
    AnswerKind.TEXT: Kind.RAW,
    AnswerKind.NUMBER: Kind.NUMBER,
    AnswerKind.BOOLEAN: Kind.BOOLEAN,
    AnswerKind.LIST: Kind.LIST,
    AnswerKind.FAILED: Kind.REFUSED,
    AnswerKind.STOPPED: Kind.ABSENT,
}


def distinct_rows(inputs: Sequence[Column], height: int) -> tuple[pl.Series, pl.Series]:
    """The first row with each combination of cells, and for every row its combination's place among those."""
    rows = pl.int_range(height, dtype=pl.UInt32, eager=True)
    keys = [column.text for column in inputs]
    keys += [part for column in inputs for part in (column.kind, column.marks) if part.min() != part.max()]
    if not keys:
        return rows.head(1), rows * 0
    frame = pl.DataFrame({str(position): key for position, key in enumerate(keys)})
    first = frame.with_row_index().select(pl.col("index").first().over(frame.columns)).to_series()
    is_first = first == rows
    return is_first.arg_true(), (is_first.cum_sum() - 1).gather(first)


def batches(inputs: Sequence[Column], parameters: Sequence[list[Any]], height: int) -> Iterator[Batch]:
    sizes = pl.repeat(0, height, dtype=pl.Int64, eager=True)
    for column in inputs:
        sizes += column.text.str.len_bytes().fill_null(0)
    ends = sizes.cum_sum()
    start = 0
    while start < height:
        end = min(start + BATCH_ROWS, height)
        most = ends[start] - sizes[start] + BATCH_BYTES
        if ends[end - 1] > most:
            end = max(start + 1, ends.search_sorted(most, side="right"))
        yield end - start, [values[start:end] for values in parameters]
        start = end


def as_values(column: Column, stopping: pl.Series) -> list[Any]:
    """The cells as JavaScript gets them. Those that are `stopping` are null."""
    if column.is_kind(*_TYPED).any():
        values = ["" if value is None else value for value in column.values()]
    else:
        values = column.text.fill_null("").to_list()
    for index in stopping.arg_true():
        values[index] = None
    return values


def answers(texts: list[str], outcomes: list[int], inputs: Sequence[Column], writes_numbers: bool) -> Column:
    """The cells that an expression gave.

    For now, a REFUSED one holds the reason as its text, and an ABSENT one the place of the input that stopped it.
    """
    given = pl.Series(values=texts, dtype=pl.String)
    kinds = pl.Series(values=outcomes, dtype=pl.UInt8).replace_strict(
        {int(outcome): int(kind) for outcome, kind in _KINDS.items()}, return_dtype=pl.UInt8
    )
    if given.str.contains(r"[^ -~]").any():
        given = given.str.replace_all("\x00", "", literal=True).str.normalize("NFC")
    cells = Column.of(given.str.strip_chars(), kinds)
    for where, convert in (
        (cells.is_kind(Kind.NUMBER) & given.str.contains("e", literal=True), lambda text: number_text(Decimal(text))),
        (cells.is_kind(Kind.LIST), _joined_members),
    ):
        if where.any():
            cells = cells.put(where, map_distinct(only(given, where), convert))
    cells = cells.put(cells.text == "", None, Kind.RAW)
    is_new_text = cells.is_kind(Kind.RAW)
    for column in inputs:
        echoed = is_new_text & (cells.text == column.text).fill_null(False)
        is_new_text = is_new_text & ~echoed
        cells = cells.put(echoed & column.is_kind(Kind.CANONICAL, Kind.NUMBER), cells.text, Kind.CANONICAL)
        cells = cells.put(echoed & column.is_kind(Kind.TYPED), cells.text, Kind.TYPED)
        cells = cells.marked(echoed & column.has_mark(Mark.DAYS_FROM_1904), Mark.DAYS_FROM_1904)
    if writes_numbers:
        cells = cells.put(is_new_text & cells.text.str.contains(_NUMERAL).fill_null(False), cells.text, Kind.CANONICAL)
    return cells


def _joined_members(array: str) -> str:
    members = (unicodedata.normalize("NFC", member.replace("\x00", "").strip()) for member in json.loads(array))
    return MEMBER_SEPARATOR.join(filter(None, members))
