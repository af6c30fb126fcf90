"""A table goes to the service in batches, and the replies are stitched together. Both stream from storage."""

from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import polars as pl

from pipeline.codes.preprocessor import BAD_REPLY, OTHER_HEADER, RENUMBERED
from pipeline.context import Context
from pipeline.issues import Report, StopLoad
from pipeline.preprocessor.protocol import Request, too_large, usable_reply
from pipeline.preprocessor.records import as_cells, as_records, as_table, regroup
from pipeline.preprocessor.service import Service, blaming
from pipeline.read import clean_headers
from pipeline.results.reader import Results
from pipeline.table import ROW_NUMBER, Kind, Table, is_one_of

_RETURNED = pl.Schema({"row": ROW_NUMBER(), "cells": pl.String()})
# Below the header, as a spreadsheet would show it.
_FIRST_ROW = 2
_TWO_WAY_NUMBER = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"


class Outgoing:
    """The parsed rows that are sent. One with an error is not, since its cells may be in the wrong columns."""

    def __init__(self, parsed: Results, skipped: pl.Series, size: int, context: Context) -> None:
        assert context.config.preprocessor
        self._parsed = parsed
        self._size = size
        self._context = context
        self.skipped = skipped.sort()
        self.header = [column.name for column in parsed.steps[0].columns]
        self.height = parsed.height(0) - len(skipped)
        self._is_batched = context.config.preprocessor.batch_size > 0
        self.batch_size = context.config.preprocessor.batch_size or max(1, self.height)
        self.of_batches = max(1, -(-self.height // self.batch_size))

    def requests(self, answered: int = 0) -> Iterator[Request]:
        for batch, frame in enumerate(regroup(self._frames(answered * self.batch_size), self.batch_size), answered + 1):
            data = {"size": self._size, "header": self.header, "rows": frame["record"].to_list()}
            yield Request(data, batch, self.of_batches, self._is_batched)

    def batches(self, *, with_records: bool) -> Iterator[pl.DataFrame]:
        return regroup(self._frames(0, with_records), self.batch_size)

    def two_way_numbers(self) -> dict[str, pl.Series]:
        """By column, a spreadsheet's numbers such as 1.125, which as text could be read as 1125."""
        chunks = self._parsed.steps[0].chunks
        typed = {name for chunk in chunks for name, parts in chunk.stored.items() if parts["kind"] != Kind.RAW}
        found = {name: pl.Series(dtype=pl.String) for name in typed if not self._context.source.decimal_separator}
        for table in self._parsed.tables(0, found) if found else ():
            for name, column in table.columns.items():
                numbers = column.text.filter(column.is_kind(Kind.TYPED) & column.text.str.contains(_TWO_WAY_NUMBER))
                found[name] = pl.concat([found[name], numbers]).unique()
        return found

    def _frames(self, offset: int, with_records: bool = True) -> Iterator[pl.DataFrame]:
        size = 0
        for chunk, span in enumerate(self._parsed.spans(0)):
            height = span.height - int(self.skipped.is_between(span.first_row, span.last_row).sum())
            if offset < height:
                table = self._parsed.table(0, chunk, None if with_records else ())
                frame = table.rows.to_frame("row")
                if with_records:
                    frame = frame.with_columns(record=as_records(table, self._context.source))
                    size += int(frame["record"].str.len_bytes().sum())
                if self.of_batches == 1 and size > self._context.limits.materialize_bytes:
                    raise too_large("The request", self._context.limits)
                yield frame.filter(~is_one_of(table.rows, self.skipped)).slice(offset)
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
        self._limits = context.limits
        self._of_batches = outgoing.of_batches if outgoing else 1
        self._skipped = outgoing.skipped if outgoing else pl.Series(dtype=ROW_NUMBER)
        self._outlines: dict[int, _Outline] = {}
        self.columns: list[str] = []
        self.progress = 1.0

    def chunks(self) -> Iterator[tuple[Table, Report]]:
        if self._outgoing:
            self._send_all(self._outgoing)
        report = Report()
        lengths, row_bytes = self._survey(report)
        height = min(self._limits.rows_per_chunk(len(self.columns)), max(1, self._limits.chunk_bytes // row_bytes))
        numbers = self._outgoing.two_way_numbers() if self._outgoing else {}
        filled = 0
        for frame in regroup(self._with_unsent(self._numbered(lengths, report)), height):
            table = as_table(frame, self.columns, numbers, self._limits)
            filled += table.height - frame["cells"].null_count()
            yield table, report
            report = Report()
        if not filled:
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
            report.add(OTHER_HEADER, f"Batch {other[0]:,} came back with another header. The first one is used.")
        header = self._outgoing.header if first is None and self._outgoing else first
        if not header or len(header) > self._limits.columns:
            raise StopLoad(BAD_REPLY, f"The preprocessor's rows need a header of 1 to {self._limits.columns:,} names.")
        if sum(filter(None, lengths)) > self._limits.rows:
            raise StopLoad(BAD_REPLY, f"The preprocessor returned more rows than the limit of {self._limits.rows:,}.")
        self.columns = clean_headers(header, report)
        return lengths, max(outline.row_bytes for outline in outlines)

    def _numbered(self, lengths: list[int | None], report: Report) -> Iterator[pl.DataFrame]:
        outgoing = self._outgoing
        keeps_numbers = outgoing is not None and all(
            length in (None, min(outgoing.batch_size, outgoing.height - index * outgoing.batch_size))
            for index, length in enumerate(lengths)
        )
        if outgoing and not keeps_numbers:
            report.add(RENUMBERED, "The preprocessor changed the number of rows, so they are numbered as returned.")
        taken = set(self._skipped)
        free_numbers = (number for number in count(_FIRST_ROW if outgoing else 1) if number not in taken)
        sent = outgoing.batches(with_records=None in lengths) if outgoing else [_RETURNED.to_frame()]
        for batch, frame in enumerate(sent, start=1):
            with blaming(self._service, batch, self._of_batches):
                rows = usable_reply(self._service.reply(batch)).rows
                records = frame["record"] if rows is None else pl.Series(rows, dtype=pl.String)
                cells = as_cells(records, len(self.columns), self._limits)
            numbers = frame["row"] if keeps_numbers else list(islice(free_numbers, len(cells)))
            yield pl.DataFrame({"row": numbers, "cells": cells}, schema=_RETURNED)

    def _with_unsent(self, frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """Skipped rows keep their place, without cells. Compare must see them, or it would delete their members."""
        unsent = self._skipped.to_frame("row").with_columns(cells=pl.lit(None, pl.String))
        for frame in frames:
            due = int((unsent["row"] < frame["row"][-1]).sum()) if frame.height else 0
            yield pl.concat([frame, unsent.head(due)]).sort("row") if due else frame
            unsent = unsent.slice(due)
        yield unsent
