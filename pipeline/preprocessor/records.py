"""Rows as comma-separated RFC 4180 records, and back."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import polars as pl

from pipeline.codes.preprocessor import BAD_REPLY
from pipeline.config.source import Source
from pipeline.issues import StopLoad
from pipeline.limits import Limits
from pipeline.names import quote
from pipeline.read import clean_text
from pipeline.table import Column, Kind, Table, is_one_of

# No cell holds one, so it can stand between them.
_NUL = "\x00"


def as_records(table: Table, source: Source) -> pl.Series:
    cells = []
    for column in table.columns.values():
        text = column.shown().fill_null("")
        if source.decimal_separator == "," and (typed := column.is_kind(Kind.NUMBER, Kind.TYPED)).any():
            text = text.str.replace(r"^(-?\d+)\.(\d+)$", "${1},${2}").zip_with(typed, text)
        if (special := text.str.contains('[",\r\n]')).any():
            text = ('"' + text.str.replace_all('"', '""', literal=True) + '"').zip_with(special, text)
        cells.append(pl.lit(text))
    return pl.select(pl.concat_str(cells, separator=",")).to_series()


def as_cells(records: pl.Series, width: int, limits: Limits) -> pl.Series:
    """Each record's cells between NULs. Raises `StopLoad` for one that is not `width` cells of CSV."""
    records = records.str.replace_all(_NUL, "", literal=True)
    cells = records.str.replace_all(",", _NUL, literal=True)
    if not (quoted := records.str.contains('["\r\n]').arg_true()).is_empty():
        csv.field_size_limit(max(csv.field_size_limit(), limits.cell_bytes))
        cells = cells.scatter(quoted, pl.Series(_parse(records.gather(quoted)), dtype=pl.String))
    widths = cells.str.count_matches(_NUL, literal=True) + 1
    for index in (widths != width).arg_true().head(1):
        fault = f"has {widths[index]:,} {'value' if widths[index] == 1 else 'values'}, but the header has {width:,}"
        raise StopLoad(BAD_REPLY, f"The width of row {index + 1:,} of the reply is wrong: it {fault}.")
    return cells


def as_table(frame: pl.DataFrame, header: list[str], numbers: Mapping[str, pl.Series], limits: Limits) -> Table:
    """From `row` and `cells`. Blank rows are dropped, and one whose `cells` is null says nothing.

    `numbers` are, by column, the texts that went out as a spreadsheet's numbers, and so come back as numbers.
    """
    parts = frame["cells"].str.splitn(_NUL, len(header)).struct.unnest()
    texts = {name: clean_text(part) for name, part in zip(header, parts, strict=True)}
    for name, text in texts.items():
        if (text.str.len_bytes() > limits.cell_bytes).any():
            raise StopLoad(
                BAD_REPLY, f"A cell of {quote(name)} is larger than the limit of {limits.cell_bytes:,} bytes."
            )
    unsent = frame["cells"].is_null()
    columns = {name: Column.of(text, header=name).put(unsent, None, Kind.ABSENT) for name, text in texts.items()}
    for name in numbers.keys() & columns.keys():
        columns[name] = columns[name].put(is_one_of(texts[name], numbers[name]), texts[name], Kind.TYPED)
    filled = pl.select(pl.any_horizontal(pl.lit(unsent), *(pl.lit(text).is_not_null() for text in texts.values())))
    return Table(frame["row"], columns).filter(filled.to_series())


def regroup(frames: Iterable[pl.DataFrame], height: int) -> Iterator[pl.DataFrame]:
    """The same rows in frames of `height`, but for the last."""
    held: list[pl.DataFrame] = []
    count = 0
    for frame in frames:
        held.append(frame)
        count += frame.height
        while count >= height:
            joined = pl.concat(held)
            yield joined.head(height)
            held, count = [joined.slice(height)], count - height
    if count:
        yield pl.concat(held)


def _parse(records: pl.Series) -> Iterator[str]:
    # With one record after the last, a quote that never closes shows as a jump in the line number.
    reader = csv.reader(chain(records, [""]), skipinitialspace=True)
    for number, record in enumerate(records, start=1):
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        if cells is None or reader.line_num != number:
            fault = "an unclosed quote, a line break outside quotes, or a cell past the size limit"
            raise StopLoad(BAD_REPLY, f"The returned row {quote(record)} is not one CSV record: it has {fault}.")
        yield _NUL.join(cells)
