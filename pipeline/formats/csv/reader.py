"""CSV and TSV files."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import polars as pl

from pipeline.core.codes import LOST_CELL, SHORT_ROW, TEXT_AFTER_QUOTE, UNCLOSED_QUOTE, UNDECODABLE
from pipeline.core.issues import Report, StopLoad, quoted
from pipeline.core.limits import MIB, Limits
from pipeline.core.names import SPACES
from pipeline.core.table import ROW_NUMBER, Table
from pipeline.definitions.source import Source
from pipeline.formats.clean import TEXT_MARK, clean_value, empty_to_null
from pipeline.formats.csv.records import Records
from pipeline.formats.csv.short_rows import ShortRows
from pipeline.formats.grid import EXTRA, ROW, GridReading, block_of, is_filled, text_column
from pipeline.formats.header import Head, find_header
from pipeline.formats.reading import FileStart, Peek, Row
from pipeline.formats.text import TextFile, choose_encoding

_DELIMITERS = ",;\t|"
_HEAD_BYTES = 64 * 1024
_BLOCK_BYTES = 4 * MIB
# A row costs far more than its bytes, and a block of a narrow file would have millions.
_COLUMN_BYTES = MIB // 4
_SEP_LINE = re.compile(r'("?)sep=([\t -!#-~])\1[,;\t| ]*(?:\r\n?|\n|\Z)', re.IGNORECASE)
# The apostrophe that keeps a spreadsheet from running a cell as a formula. Text such as '=1 is written with two.
_GUARD = re.compile(r"^'('*[=+@-])")
_CELLS = "cells"  # how many a short row has
_LOST = "lost"  # whether one of them is missing from before its end
_QUOTE = "quote"  # a cell, as typed, with text after its closing quote


class CsvReading(GridReading):
    """Delimited text. The delimiter is the one that makes the best table of the first rows."""

    format = "csv"
    title = "CSV"
    suffixes = (".csv", ".tsv", ".tab", ".txt")
    size_limit = "csv_bytes"
    _extra_cells_advice = "Put quotes around values that hold the delimiter, or name the column."

    @classmethod
    def recognises(cls, start: FileStart) -> bool:
        return True

    def __init__(self, path: Path, source: Source, known: Collection[str], limits: Limits) -> None:
        super().__init__(path, source, known, limits)
        self._file = TextFile(path, choose_encoding(path, source.encoding, self._general))
        sep_line = _SEP_LINE.match(next(self._file.pieces(_HEAD_BYTES), ""))
        self._skipped = sep_line.end() if sep_line else 0
        heads = {
            delimiter: find_header(self._first_rows(delimiter), source.header_row, known)
            for delimiter in source.delimiter or (sep_line[2] if sep_line else _DELIMITERS)
        }
        self._delimiter = max(heads, key=lambda delimiter: _consistency(heads[delimiter]))
        self._take_head(heads[self._delimiter])
        self.used |= {"encoding": self._file.encoding, "delimiter": self._delimiter}

    def peek(self, rows: int) -> Peek:
        grid: list[Row] = []
        try:
            for number, cells, _ in islice(self._records(self._delimiter, _HEAD_BYTES), rows):
                grid.append((number, [clean_value(cell) for cell in cells]))
        except StopLoad:
            if not grid:
                raise
        return self._peek(grid)

    def _records(self, delimiter: str, piece_bytes: int) -> Records:
        return Records(_after(self._file.pieces(piece_bytes), self._skipped), delimiter, self.limits)

    def _first_rows(self, delimiter: str) -> Iterator[Row]:
        records = self._records(delimiter, _HEAD_BYTES)
        try:
            for number, cells, _ in records:
                if is_filled(cells):
                    yield number, [_GUARD.sub(r"\1", cell.strip(SPACES)) for cell in cells]
        except StopLoad as fault:
            if fault.kind is UNDECODABLE:
                raise
            # The delimiter may be the wrong one. If it still wins, the fault is met again when the file is read.
            yield records.row + 1, records.faulty_line()

    def _no_data(self) -> StopLoad:
        if not self.head.header:
            records = self._records(self._delimiter, _HEAD_BYTES)
            while records.fill() and not records.skip_through(self._source.header_row or self.limits.rows):
                pass  # raises the fault that hid the header, if there is one
        return super()._no_data()

    def _blocks(self, last_head_row: int, width: int) -> Iterator[pl.DataFrame]:
        records = self._records(self._delimiter, min(_BLOCK_BYTES, _COLUMN_BYTES * width, self.limits.chunk_bytes))
        names = [text_column(place) for place in range(width)]
        short_rows = ShortRows(self.head, width, partial(self._records, self._delimiter, _HEAD_BYTES))
        while records.fill():
            self.progress = self._file.share_read
            if not records.skip_through(last_head_row):
                continue
            cells = pl.col(names).str.strip_chars(SPACES)
            if not records.text.isascii() and not unicodedata.is_normalized("NFC", records.text.replace('"', "")):
                cells = cells.str.normalize("NFC")
            if "'" in records.text:
                cells = cells.str.replace(_GUARD.pattern, "$1").str.replace(TEXT_MARK.pattern, "$1")
            plain = _plain_block(records, names, short_rows.full_length)
            for block in chain(plain, self._relaxed_blocks(records, width, short_rows)):
                yield block.with_columns(cells).with_columns(empty_to_null(pl.col(name)) for name in names)

    def _relaxed_blocks(self, records: Records, width: int, short_rows: ShortRows) -> Iterator[pl.DataFrame]:
        filled = (short_rows.rejoined(record) for record in records.relaxed() if is_filled(record[1]))
        # Small batches die young, which spares the garbage collector.
        while batch := list(islice(filled, min(5000, self.limits.rows_per_chunk(width)))):
            numbers, rows, typed = zip(*batch, strict=True)
            faults = list(map(short_rows.judge, batch))
            lengths = [len(cells) if fault else None for cells, fault in zip(rows, faults, strict=True)]
            yield block_of(numbers, rows, width).with_columns(
                pl.Series(_CELLS, lengths, pl.UInt32),
                pl.Series(_LOST, [fault is LOST_CELL for fault in faults], pl.Boolean),
                pl.Series(_QUOTE, [records.text_after_quote(text) for text in typed], pl.String),
            )

    def _report_rows(self, block: pl.DataFrame, table: Table, report: Report) -> None:
        short = block.select(ROW, _CELLS, _LOST).drop_nulls()
        padded, lost = short.filter(~pl.col(_LOST)), short.filter(_LOST)
        rest = f" of the header's {len(table.columns)} cells. The missing ones are read as empty."
        report.add_rows(SHORT_ROW, padded[ROW], "The row has only " + padded[_CELLS].cast(pl.String) + rest)
        shifted = "The row has fewer cells than the others, so its values may stand in the wrong columns."
        report.add_rows(LOST_CELL, lost[ROW], f"{shifted} {LOST_CELL.advice}")

        stray = block.select(ROW, _QUOTE).drop_nulls()
        for row in stray.filter(pl.col(_QUOTE).str.contains(r"[\r\n]"))[ROW].head(1):
            swallowed = "A quote opens here and is closed only by one on a later line, so it has taken in later rows."
            raise StopLoad(UNCLOSED_QUOTE, f"{swallowed} {UNCLOSED_QUOTE.advice}", row=row)
        message = "Text follows a closing quote in " + quoted(stray[_QUOTE]) + f". {TEXT_AFTER_QUOTE.advice}"
        report.add_rows(TEXT_AFTER_QUOTE, stray[ROW], message, value=stray[_QUOTE])


def _plain_block(records: Records, names: list[str], full_length: int) -> Iterator[pl.DataFrame]:
    first = records.row + 1
    if (frame := records.plain(names, full_length)) is not None:
        yield frame.select(
            pl.int_range(first, first + frame.height, dtype=ROW_NUMBER).alias(ROW),
            pl.all(),
            pl.lit(None, pl.String).alias(EXTRA),
            pl.lit(None, pl.UInt32).alias(_CELLS),
            pl.lit(False).alias(_LOST),
            pl.lit(None, pl.String).alias(_QUOTE),
        )


def _after(pieces: Iterator[str], count: int) -> Iterator[str]:
    """The text without its first `count` characters."""
    for piece in pieces:
        if len(piece) > count:
            yield piece[count:]
        count = max(0, count - len(piece))


def _consistency(head: Head) -> tuple[float, ...]:
    """How well a delimiter turns the first rows into a table."""
    if not head.header:
        return ()
    width = len(head.header[1])
    regular = sum(len(cells) == width for _, cells in head.rows) / len(head.rows)
    return head.known_names > 0, width > 1, regular, head.known_names, width
