"""JSON and XML go to the service whole, and are parsed only after its reply."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.core.table import Table
from pipeline.formats.files import read_text, unpacked
from pipeline.remote.protocol import Reply, Request, Service, blaming, too_large, usable_reply
from pipeline.remote.rows import ServiceRows


def document_request(path: Path, context: Context, report: Report) -> Request:
    with unpacked(path, "", context.source, context.limits) as plain:
        size = plain.path.stat().st_size
        if size > context.limits.materialize_bytes:
            raise too_large("The file", context.limits)
        return Request({"size": size, "rawData": read_text(plain.path, context.source, report)})


class DocumentRows:
    """The rows of the Preprocessor step for a document: none, unless the service turned it into a table."""

    def __init__(self, service: Service, path: Path, context: Context) -> None:
        self._service = service
        self._request = partial(document_request, path, context)
        self._table = ServiceRows(service, None, context)
        self.progress = 1.0
        self.reply: Reply | None = None

    @property
    def columns(self) -> list[str]:
        return self._table.columns

    def chunks(self) -> Iterator[tuple[Table, Report]]:
        report = Report()
        with blaming(self._service, 1, 1):
            request = self._request(report)
            if not self._service.answered():
                self._service.call(request)
            self.reply = usable_reply(self._service.reply(1))
        if self.reply.raw_data == request.data["rawData"]:
            self.reply = replace(self.reply, raw_data=None)  # so that Parse reads the file itself
        if self.reply.rows is not None or self.reply.raw_data is not None:
            # Parse will not see the file itself, so what decoding it gave is reported here.
            yield Table.from_text([], {}), report
        if self.reply.rows is not None:
            yield from self._table.chunks()
