"""A table goes to the service in batches, and the replies are stitched together. Both stream from storage."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import BAD_REPLY, OTHER_HEADER, RENUMBERED
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import quote
from pipeline.core.table import ROW_NUMBER, Column, Table, is_one_of
from pipeline.formats.clean import clean_headers
from pipeline.remote.protocol import Request, Service, blaming, too_large, usable_reply
from pipeline.remote.records import Returned, Wire, column_origins
from pipeline.results.reader import Results

# Below the header, as a spreadsheet would show it.
_FIRST_ROW = 2
ROW = "row"
_PARTS = ("text", "kind", "marks")


class Outgoing:
    """The parsed rows that are sent. One with an error is not, since its cells may be in the wrong columns."""

    def __init__(self, parsed: Results, skipped: pl.Series, size: int, context: Context) -> None:
        assert context.config.preprocessor
        self._parsed = parsed
        self._size = size
        self._context = context
        self.skipped = skipped.sort()
        self.header = [column.name for column in parsed.steps[0].columns]
        self.wire = Wire(self.header, context)
        self.height = parsed.height(0) - len(skipped)
        self._is_batched = context.config.preprocessor.batch_size > 0
        self.batch_size = context.config.preprocessor.batch_size or max(1, self.height)
        self.of_batches = max(1, -(-self.height // self.batch_size))
        self._unsent = pl.DataFrame()
        self._unsent_chunks = self._unsent_frames()

    def requests(self, answered: int = 0) -> Iterator[Request]:
        frames = regroup(self._records(answered * self.batch_size), self.batch_size)
        for batch, frame in enumerate(frames, answered + 1):
            data = {"size": self._size, "header": self.header, "rows": frame.to_series().to_list()}
            yield Request(data, batch, self.of_batches, self._is_batched)

    def batches(self) -> Iterator[Table]:
        for frame in regroup(map(as_frame, self._tables(0)), self.batch_size):
            yield as_table(frame, self.header)

    def next_unsent(self, count: int) -> Table:
        """That many more of the skipped rows."""
        while self._unsent.height < count:
            self._unsent = pl.concat([self._unsent, next(self._unsent_chunks)], how="diagonal")
        taken, self._unsent = self._unsent.head(count), self._unsent.slice(count)
        return as_table(taken, self.header)

    def _unsent_frames(self) -> Iterator[pl.DataFrame]:
        for table in self._parsed.tables(0):
            yield as_frame(table.filter(is_one_of(table.rows, self.skipped)))

    def _records(self, offset: int) -> Iterator[pl.DataFrame]:
        size = 0
        for table in self._tables(offset):
            records = self.wire.records(table)
            size += int(records.str.len_bytes().sum())
            if self.of_batches == 1 and size > self._context.limits.materialize_bytes:
                raise too_large("The request", self._context.limits)
            yield records.to_frame("record")

    def _tables(self, offset: int) -> Iterator[Table]:
        for chunk, span in enumerate(self._parsed.spans(0)):
            height = span.height - int(self.skipped.is_between(span.first_row, span.last_row).sum())
            if offset < height:
                table = self._parsed.table(0, chunk)
                sound = table if height == span.height else table.filter(~is_one_of(table.rows, self.skipped))
                yield sound.slice(offset, height)
            offset = max(0, offset - height)


class _Outline(NamedTuple):
    """What must be known of every reply before any can be stitched."""

    header: list[str] | None
    length: int | None
    row_bytes: int


class ServiceRows:
    """The rows of the Preprocessor step. Without `outgoing`, they are those of the one stored reply to `rawData`."""

    def __init__(self, service: Service, outgoing: Outgoing | None, context: Context) -> None:
        self._service = service
        self._outgoing = outgoing
        self._wire = outgoing.wire if outgoing else Wire((), context)
        self._limits = context.limits
        self._of_batches = outgoing.of_batches if outgoing else 1
        self._skipped = outgoing.skipped if outgoing else pl.Series(dtype=ROW_NUMBER)
        self._outlines: dict[int, _Outline] = {}
        self._origins: dict[str, str] = {}
        self._filled = 0
        self.columns: list[str] = []
        self.progress = 1.0

    def chunks(self) -> Iterator[tuple[Table, Report]]:
        if self._outgoing:
            self._send_all(self._outgoing)
        report = Report()
        lengths, row_bytes = self._survey(report)
        height = min(self._limits.rows_per_chunk(len(self.columns)), max(1, self._limits.chunk_bytes // row_bytes))
        for frame in regroup(self._with_unsent(self._numbered(lengths, report)), height):
            yield as_table(frame.rechunk(), self.columns), report
            report = Report()
        if not self._filled:
            last = f"{self._of_batches:,} of {self._of_batches:,}"
            raise StopLoad(BAD_REPLY, f"The preprocessor returned no rows, so after batch {last} none is left to load.")

    def _send_all(self, outgoing: Outgoing) -> None:
        answered = self._service.answered()
        if answered:
            self._outline(answered)
        requests = outgoing.requests(answered)
        for batch in range(answered + 1, self._of_batches + 1):
            with blaming(self._service, batch, self._of_batches):
                request = next(requests, None)
                if request is None:
                    raise StopLoad(BAD_REPLY, "Every row has an error, so there is none to send.")
                self._service.call(request)
            self._outline(batch)

    def _outline(self, batch: int) -> _Outline:
        """Raises `StopLoad` for a reply that ends the load."""
        if batch not in self._outlines:
            body = self._service.reply(batch)
            with blaming(self._service, batch, self._of_batches):
                reply = usable_reply(body)
            length = None if reply.rows is None else len(reply.rows)
            self._outlines[batch] = _Outline(reply.header, length, len(body) // length if length else 1)
        return self._outlines[batch]

    def _survey(self, report: Report) -> tuple[list[int | None], int]:
        """Settles the header. Returns each reply's number of rows, if it has any, and the size of a row."""
        outlines = [self._outline(batch) for batch in range(1, self._of_batches + 1)]
        lengths = [outline.length for outline in outlines]
        first = next((outline.header for outline in outlines if outline.header is not None), None)
        if other := [batch for batch, outline in enumerate(outlines, 1) if outline.header not in (None, first)]:
            for batch in other:
                _refuse_moved_columns(first or [], outlines[batch - 1].header or [], batch)
            report.add(OTHER_HEADER, f"Batch {other[0]:,} came back with another header. The first one is used.")
        header = self._outgoing.header if first is None and self._outgoing else first
        if not header or len(header) > self._limits.columns:
            raise StopLoad(BAD_REPLY, f"The preprocessor's rows need a header of 1 to {self._limits.columns:,} names.")
        if sum(filter(None, lengths)) > self._limits.rows:
            raise StopLoad(BAD_REPLY, f"The preprocessor returned more rows than the limit of {self._limits.rows:,}.")
        sent = self._outgoing.header if self._outgoing else []
        self.columns = sent if header == sent else clean_headers(header, report)
        self._origins = column_origins(sent, self.columns)
        return lengths, max(outline.row_bytes for outline in outlines)

    def _numbered(self, lengths: list[int | None], report: Report) -> Iterator[tuple[Table, list[str]]]:
        """Each reply's rows, and the columns that the service left alone in it."""
        outgoing = self._outgoing
        keeps_numbers = outgoing is not None and all(
            length in (None, min(outgoing.batch_size, outgoing.height - index * outgoing.batch_size))
            for index, length in enumerate(lengths)
        )
        if outgoing and not keeps_numbers:
            report.add(RENUMBERED, "The preprocessor changed the number of rows, so they are numbered as returned.")
        taken = set(self._skipped)
        free_numbers = (number for number in count(_FIRST_ROW if outgoing else 1) if number not in taken)
        for batch, sent in enumerate(outgoing.batches() if outgoing else [Table.from_text([], {})], start=1):
            with blaming(self._service, batch, self._of_batches):
                returned = self._returned(batch, sent)
                columns = returned.columns()
                self._check_sizes(columns)
            height = len(columns[self.columns[0]])
            numbers = sent.rows if keeps_numbers else pl.Series(islice(free_numbers, height), dtype=ROW_NUMBER)
            table = _without_blank_rows(Table(numbers, columns))
            self._filled += table.height
            yield table, returned.untouched if len(self._skipped) else []

    def _returned(self, batch: int, sent: Table) -> Returned:
        rows = usable_reply(self._service.reply(batch)).rows
        records = self._wire.records(sent) if rows is None else pl.Series(rows, dtype=pl.String)
        texts = dict(zip(self.columns, self._wire.split(records, len(self.columns)), strict=True))
        return Returned(texts, sent, self._origins, self._wire)

    def _check_sizes(self, columns: dict[str, Column]) -> None:
        most = self._limits.cell_bytes
        texts = pl.DataFrame({name: column.text for name, column in columns.items()})
        for name, size in texts.select(pl.all().str.len_bytes().max()).row(0, named=True).items():
            if size and size > most:
                raise StopLoad(BAD_REPLY, f"A cell of {quote(name)} is larger than the limit of {most:,} bytes.")

    def _with_unsent(self, replies: Iterable[tuple[Table, list[str]]]) -> Iterator[pl.DataFrame]:
        """Skipped rows keep their place. Compare must see them, or it would delete their members."""
        waiting = self._skipped
        untouched = set(self._origins)
        for table, untouched_here in replies:
            untouched.intersection_update(untouched_here)
            frame = as_frame(table)
            if due := int((waiting < table.rows[-1]).sum()) if table.height else 0:
                frame = pl.concat([frame, self._unsent(due, untouched)]).sort(ROW)
                waiting = waiting.slice(due)
            yield frame
        if len(waiting):
            yield self._unsent(len(waiting), untouched)

    def _unsent(self, count: int, untouched: set[str]) -> pl.DataFrame:
        """In a column that the service changes, there is no telling what it would have made of their cells."""
        assert self._outgoing
        table = self._outgoing.next_unsent(count)
        absent = Column.absent(count)
        columns = {name: table[self._origins[name]] if name in untouched else absent for name in self.columns}
        return as_frame(Table(table.rows, columns))


def _without_blank_rows(table: Table) -> Table:
    if any(not column.text.has_nulls() for column in table.columns.values()):
        return table
    filled = pl.any_horizontal(pl.lit(column.is_filled()) for column in table.columns.values())
    return table.filter(pl.select(filled).to_series())


def _refuse_moved_columns(first: list[str], later: list[str], batch: int) -> None:
    """The first header names every batch's cells, so a column in another place would be stored as its neighbour."""
    for place, name in enumerate(later):
        if name in first and first[place : place + 1] != [name]:
            message = f"Batch {batch:,} came back with {quote(name)} in another place than in the first header."
            raise StopLoad(BAD_REPLY, message)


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
