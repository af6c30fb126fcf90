"""The steps that bring in a load's rows: Parse, and the Preprocessor where there is one."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from pipeline.context.context import Context
from pipeline.core.codes import NO_HEADER
from pipeline.core.issues import Remedy, Report, StopLoad
from pipeline.core.memory import Topic
from pipeline.core.names import fold, listing, quote
from pipeline.core.parts import REASONS, own_headers
from pipeline.core.scratch import close_copy, temporary_copy
from pipeline.core.sheets import Sheets
from pipeline.core.table import Table
from pipeline.definitions.schema import ID_COLUMNS, NAME, OPTION_NAME
from pipeline.definitions.source import Source
from pipeline.engine.runner import Runner
from pipeline.formats.clean import column_name
from pipeline.formats.document import DocumentReading
from pipeline.formats.files import document_start, has_doubtful_encoding, is_document, read_file
from pipeline.formats.grid import GridReading
from pipeline.formats.header import Head
from pipeline.formats.non_products import ProductRows
from pipeline.formats.reading import Reading
from pipeline.remote.documents import DocumentRows
from pipeline.remote.protocol import PREPROCESSOR, Service
from pipeline.remote.rows import Outgoing, ServiceRows

PARSE = "Parse"


class FileRows:
    """The rows of the Parse step. The file is opened inside the step, so that a refusal is that step's issue."""

    def __init__(
        self, path: Path, filename: str, context: Context, source: Source | None = None, *, is_load: bool = False
    ) -> None:
        """A file is refused for lacking a header only if it `is_load`ed: a page may still show it."""
        self._is_load = is_load
        self._path = path
        self._filename = filename
        self._context = context
        self._source = source or context.source
        self.used: dict[str, Any] = {}
        self.sheets = Sheets()
        self.columns: list[str] = []
        self.progress = 0.0

    def chunks(self) -> Iterator[tuple[Table, Report]]:
        context = self._context
        reading = self._open()
        self.used, self.sheets = reading.used, reading.sheets
        notation = context.values.notation
        notation.delimiter = str(reading.used.get("delimiter", "")) or None
        id_headers = context.headers_giving(ID_COLUMNS)
        name_headers = context.headers_giving([NAME, OPTION_NAME])
        if self._is_load and isinstance(reading, GridReading):
            self._require_header(reading.head, id_headers)
        products = ProductRows(self._open, id_headers, name_headers, context.stored_ids, self._source)
        for table, report in products.chunks(reading):
            notation.loose_marks.survey(table, notation.delimiter)
            self.progress = reading.progress
            yield table, report
        self.columns = products.columns
        notation.unit_row = reading.units
        if isinstance(reading, DocumentReading):
            context.lists = reading.lists_by_column()

    def _require_header(self, head: Head, id_headers: Collection[str]) -> None:
        """Stop a load that will find no id, if a product seems to stand in the header's place."""
        if self._source.header_row is not None or self._context.config.preprocessor or head.places_of(id_headers):
            return
        maps_by_place = any(fold(column_name(place)) in id_headers for place in range(1, len(head.names) + 1))
        if (maps_by_place and all(head.names)) or (head.known_names < 2 and head.seems_a_product()):
            cells = listing([quote(name) for name in head.names if name], most=4)
            message = (
                f"No header is recognised: row {head.header_rows[0]} has {cells}, and no row names the id column. "
                f"{NO_HEADER.advice} Its columns are then called {column_name(1)}, {column_name(2)} and so on."
            )
            raise StopLoad(NO_HEADER, message, remedy=Remedy("headerRow", "0"))

    def _open(self) -> Reading:
        source, context = self._source, self._context
        remembered = context.memory.recall(Topic.ENCODING)
        may_help = remembered and not source.encoding
        if may_help and has_doubtful_encoding(self._path, self._filename, source, context.limits):
            source = Source(encoding=remembered).over(source)
        return read_file(self._path, self._filename, source, context.known_names(), context.limits)


def take_in(runner: Runner, path: Path, filename: str, service: Service | None) -> None:
    """Run Parse, and the Preprocessor if there is a service. An attempt that waited for it has done Parse already."""
    if service and is_document(path, filename, runner.context.source):
        _send_document(runner, path, filename, service)
        return
    if not runner.results.steps:
        parse(runner, path, filename)
    if service:
        if runner.stops_on_row_error:  # the service is not sent a file that cannot be loaded
            runner.require_sound_rows()
        outgoing = Outgoing(runner.results, runner.skipped, path.stat().st_size, runner.context)
        runner.bring_rows(PREPROCESSOR, ServiceRows(service, outgoing, runner.context))


def parse(runner: Runner, path: Path, filename: str, source: Source | None = None) -> None:
    rows = FileRows(path, filename, runner.context, source, is_load=True)
    try:
        runner.bring_rows(PARSE, rows)
    finally:
        runner.watcher.parsed(rows.used, own_headers(rows.columns))


def _send_document(runner: Runner, path: Path, filename: str, service: Service) -> None:
    """JSON and XML go to the service whole. It answers with rows, with another file, or with nothing."""
    start = document_start(path, filename, runner.context.source) or b""
    if f'"{REASONS}":'.encode() in start:  # the service may leave that key out
        runner.take_as_part()
    returned = DocumentRows(service, path, runner.context)
    runner.bring_rows(PREPROCESSOR, returned)
    assert returned.reply
    if returned.reply.rows is not None:
        runner.results.keep_rows(runner.results.begin(PARSE))
        runner.watcher.parsed({}, own_headers(returned.columns))
    elif returned.reply.raw_data is None:
        parse(runner, path, filename)
    else:
        copy = temporary_copy()
        try:
            Path(copy.name).write_bytes(returned.reply.raw_data.encode())
            parse(runner, Path(copy.name), filename, Source(encoding="utf-8").over(runner.context.source))
        finally:
            close_copy(copy)
