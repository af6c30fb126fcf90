"""The steps that bring in a load's rows: Parse, and the Preprocessor where there is one."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.core.memory import Topic
from pipeline.core.parts import REASONS, own_headers
from pipeline.core.table import Table
from pipeline.definitions.schema import ID_COLUMNS, NAME, OPTION_NAME
from pipeline.definitions.source import Source
from pipeline.engine.runner import Runner
from pipeline.formats.files import has_doubtful_encoding, is_document, read_file
from pipeline.formats.non_products import ProductRows
from pipeline.formats.reading import FileStart, Reading
from pipeline.remote.documents import DocumentRows
from pipeline.remote.protocol import PREPROCESSOR, Service
from pipeline.remote.rows import Outgoing, ServiceRows

PARSE = "Parse"


class FileRows:
    """The rows of the Parse step. The file is opened inside the step, so that a refusal is that step's issue."""

    def __init__(self, path: Path, filename: str, context: Context, source: Source | None = None) -> None:
        self._path = path
        self._filename = filename
        self._context = context
        self._source = source or context.source
        self.used: dict[str, str | int] = {}
        self.columns: list[str] = []
        self.progress = 0.0

    def chunks(self) -> Iterator[tuple[Table, Report]]:
        context = self._context
        reading = self._open()
        self.used = reading.used
        notation = context.values.notation
        notation.delimiter = str(reading.used.get("delimiter", "")) or None
        id_headers = context.headers_giving(ID_COLUMNS)
        name_headers = context.headers_giving([NAME, OPTION_NAME])
        for table, report in ProductRows(self._open, id_headers, name_headers, context.stored_ids).chunks(reading):
            notation.loose_marks.survey(table, notation.delimiter)
            self.progress = reading.progress
            yield table, report
        self.columns = reading.columns

    def _open(self) -> Reading:
        source, context = self._source, self._context
        remembered = context.memory.recall(Topic.ENCODING)
        if remembered and not source.encoding and has_doubtful_encoding(self._path, self._filename):
            source = Source(encoding=remembered).over(source)
        return read_file(self._path, self._filename, source, context.known_names(), context.limits)


def take_in(runner: Runner, path: Path, filename: str, service: Service | None) -> None:
    """Run Parse, and the Preprocessor if there is a service. An attempt that waited for it has done Parse already."""
    if service and is_document(path, filename):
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
    rows = FileRows(path, filename, runner.context, source)
    try:
        runner.bring_rows(PARSE, rows)
    finally:
        runner.watcher.parsed(rows.used, own_headers(rows.columns))


def _send_document(runner: Runner, path: Path, filename: str, service: Service) -> None:
    """JSON and XML go to the service whole. It answers with rows, with another file, or with nothing."""
    if f'"{REASONS}":'.encode() in FileStart(path, filename).text:  # the service may leave that key out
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
        with tempfile.NamedTemporaryFile(prefix="loader-admin-") as copy:
            Path(copy.name).write_bytes(returned.reply.raw_data.encode())
            parse(runner, Path(copy.name), filename, Source(encoding="utf-8").over(runner.context.source))
