"""The steps that bring in a load's rows: Parse, and the Preprocessor where there is one."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pipeline.config.source import Source
from pipeline.context import Context
from pipeline.issues import Report
from pipeline.preprocessor.documents import DocumentRows
from pipeline.preprocessor.rows import Outgoing, ServiceRows
from pipeline.preprocessor.service import PREPROCESSOR, Service
from pipeline.read import is_document, read_file
from pipeline.runner import Runner
from pipeline.table import Table

PARSE = "Parse"


class FileRows:
    """The rows of the Parse step. The file is opened inside the step, so that a refusal is that step's issue."""

    def __init__(self, path: Path, filename: str, context: Context, source: Source | None = None) -> None:
        settings = source or context.source
        self._open = lambda: read_file(path, filename, settings, context.known_names(), context.limits)
        self.used: dict[str, str | int] = {}
        self.columns: list[str] = []
        self.progress = 0.0

    def chunks(self) -> Iterator[tuple[Table, Report]]:
        reading = self._open()
        self.used = reading.used
        for chunk in reading.chunks():
            self.progress = reading.progress
            yield chunk
        self.columns = reading.columns


@dataclass
class Intake:
    runner: Runner
    path: Path
    filename: str
    service: Service | None = None

    def run(self) -> None:
        """The runner may hold the Parse step of an attempt that went on to call the service."""
        runner = self.runner
        if self.service and is_document(self.path, self.filename):
            self._send_document(self.service)
            return
        if not runner.results.steps:
            self._parse(self.path)
        if self.service:
            outgoing = Outgoing(runner.results, runner.skipped, self.path.stat().st_size, runner.context)
            runner.bring_rows(PREPROCESSOR, ServiceRows(self.service, outgoing, runner.context))

    def _parse(self, path: Path, source: Source | None = None) -> None:
        rows = FileRows(path, self.filename, self.runner.context, source)
        try:
            self.runner.bring_rows(PARSE, rows)
        finally:
            self.runner.watcher.parsed(rows.used, rows.columns)

    def _send_document(self, service: Service) -> None:
        returned = DocumentRows(service, self.path, self.runner.context)
        self.runner.bring_rows(PREPROCESSOR, returned)
        assert returned.reply
        if returned.reply.rows is not None:
            self.runner.results.keep_rows(self.runner.results.begin(PARSE))
            self.runner.watcher.parsed({}, returned.columns)
        elif returned.reply.raw_data is None:
            self._parse(self.path)
        else:
            with tempfile.NamedTemporaryFile(prefix="loader-admin-") as copy:
                Path(copy.name).write_bytes(returned.reply.raw_data.encode())
                self._parse(Path(copy.name), Source(encoding="utf-8").over(self.runner.context.source))
