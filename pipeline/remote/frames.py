"""Tables as single frames, which can be cut into batches and joined again in one call whatever their width."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from pipeline.core.table import Column, Table

ROW = "row"
_PARTS = ("text", "kind", "marks")


def as_frame(table: Table) -> pl.DataFrame:
    parts = {
        f"{part} {place}": getattr(column, part)
        for place, column in enumerate(table.columns.values())
        for part in _PARTS
    }
    return pl.DataFrame({ROW: table.rows, **parts})


def as_table(frame: pl.DataFrame, header: Sequence[str]) -> Table:
    columns = {}
    for place, name in enumerate(header):
        text, kind, marks = (frame[f"{part} {place}"] for part in _PARTS)
        columns[name] = Column(text, kind, marks, header=name)
    return Table(frame[ROW], columns)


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
