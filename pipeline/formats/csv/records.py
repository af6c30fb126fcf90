"""Splits CSV text into records: Polars takes what is provably plain RFC 4180, and the csv module the rest."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain

import polars as pl

from pipeline.core.codes import UNCLOSED_QUOTE
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.formats.reading import cell_too_large, too_many_columns

Record = tuple[int, list[str], str]  # the row's number, its cells and its text as typed

_SHEET_COLUMNS = 16_384  # a spreadsheet may save this many empty cells on a row
_PADDING = 50  # bare delimiters that a plain record may end with
_LONG_RUN = 20_000
_LINE_SAMPLE = 10_000
_END_OF_FILE = "\x1a"  # old Windows programs end a file with it
# Each of several joined files may begin with a byte order mark, which would hide a quote after it.
_LEADING_MARK = re.compile("\ufeff(?<![^\r\n]\ufeff)")


class Records:
    """A cursor over CSV text. `fill` adds a piece, and `plain` and `relaxed` consume the whole records in it."""

    def __init__(self, pieces: Iterator[str], delimiter: str, limits: Limits) -> None:
        self._pieces = pieces
        self._delimiter = delimiter
        self._escaped = f"\\x{ord(delimiter):02x}"
        self._limits = limits
        self.text = ""  # read but not yet consumed
        self._ended = False
        self._start = 0  # in `text`, of the record being split
        self.row = 0  # of the last record consumed
        other = f"[^{self._escaped}\\r\\n]"
        closed = ' *+"(?:[^"]++|"")*+"'
        sound = f'{closed}(?:(?={other})\\s)*+|(?! *"){other}*+'
        self._text_after_quote = re.compile(
            f"(?:(?:{sound}){self._escaped})*+({closed}{other}*?(?={other})\\S{other}*+)"
        )
        self._blank_run = re.compile(f"[{self._escaped} \\r\\n]{{{_LONG_RUN},}}(?:\\n|\\r(?=[^\\n]))")
        # The setting is global, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), limits.cell_bytes))

    def __iter__(self) -> Iterator[Record]:
        while self.fill():
            yield from self.relaxed()

    def fill(self) -> bool:
        if self._ended:
            return False
        self._add_text()
        if "\ufeff" in self.text:
            self.text = _LEADING_MARK.sub("", self.text)
        # Spreadsheets save blank rows by the million, too many to split one by one.
        if blank := self._blank_run.match(self.text):
            run = blank[0]
            self.row += run.count("\n") + run.count("\r") - run.count("\r\n")
            self.text = self.text[len(run) :]
        return True

    def _add_text(self) -> None:
        # At least doubling an unfinished record keeps a very long one from being split over and over.
        wanted = 2 * len(self.text)
        for piece in self._pieces:
            self.text += piece
            if len(self.text) >= wanted:
                return
        self.text = self.text.removesuffix(_END_OF_FILE)
        self._ended = True

    def skip_through(self, row: int) -> bool:
        """Consume the records up to `row`, and say whether it has been reached."""
        if self.row < row:
            deque(self.relaxed(until_row=row), maxlen=0)
        return self.row >= row

    def plain(self, names: list[str], full_length: int) -> pl.DataFrame | None:
        """The leading records that are blank, or have all their cells, and quotes only around whole ones."""
        text, width = self.text, len(names)
        if text.count("\n") * width > 2 * len(text):  # mostly blank lines, each of which would cost a row of nulls
            return None
        cell = f'(?:[^"{self._escaped}\\r\\n]*|"(?:[^"]|"")*")'
        padding = f"{self._escaped}{{{full_length - width},{full_length - width + _PADDING}}}"
        record = f"(?:{cell}(?:{self._escaped}{cell}){{{width - 1}}}{padding})?\\r?\\n"
        try:
            rest = pl.Series([text]).str.replace(f"\\A(?:{record})*", "").item()
            if len(rest) == len(text):
                return None
            # A first line of our own keeps Polars from looking for a byte order mark or compression in the data.
            first_line = self._delimiter.join(['""'] * width)
            data = f"{first_line}\n{text[: len(text) - len(rest)]}".encode()
            frame = pl.read_csv(
                data,
                has_header=False,
                separator=self._delimiter,
                schema=dict.fromkeys(names, pl.String),
                truncate_ragged_lines=True,
            ).slice(1)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            return None
        self.text = rest
        self.row += frame.height
        return frame

    def relaxed(self, until_row: int | None = None) -> Iterator[Record]:
        lines = io.StringIO(self.text, newline="")
        # The csv module ends an open quote silently. A record that reaches the added line has one.
        reader = csv.reader(
            chain(lines, ["\n"] * 2), delimiter=self._delimiter, skipinitialspace=self._delimiter != " "
        )
        text, start = self.text, 0
        while start < len(text) and self.row != until_row:
            lines_before = reader.line_num
            self._start = start
            cells = self._next(reader)
            end = lines.tell()
            if end == len(text):
                if not self._ended:
                    break
                if reader.line_num - lines_before > len(io.StringIO(text[start:], newline="").readlines()):
                    message = f"A quote opens in cell {len(cells)} and never closes. {UNCLOSED_QUOTE.advice}"
                    raise StopLoad(UNCLOSED_QUOTE, message, row=self.row + 1)
            self.row += 1
            yield self.row, cells, text[start:end]
            start = end
        self.text = text[start:]

    def faulty_line(self) -> list[str]:
        """After a fault, a rough split of the line on which its record begins."""
        line = self.text[self._start : self._start + _LINE_SAMPLE].partition("\n")[0].partition("\r")[0]
        return line.replace('"', "").split(self._delimiter)

    def text_after_quote(self, typed: str) -> str | None:
        """The record's first cell, as typed, that goes on after its closing quote."""
        match = self._text_after_quote.match(typed) if '"' in typed else None
        return match[1].strip() if match else None

    def _next(self, reader: Iterator[list[str]]) -> list[str]:
        try:
            cells = next(reader)
        except csv.Error:
            advice = "Shorten it or, if a quote opens on this row and never closes, close the quote."
            raise cell_too_large(self._limits, self.row + 1, advice=advice) from None
        if len(cells) > max(self._limits.columns, _SHEET_COLUMNS):
            raise too_many_columns(self._limits, self.row + 1)
        return cells
