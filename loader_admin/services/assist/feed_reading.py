"""A feed's rows for pages: taken from a load that has read them, or else read now and kept for the next"""

import tempfile
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from threading import Lock

from cachetools import LRUCache, cached

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.infra.storage import FILES, on_disk
from loader_admin.services.processes.feeds import require_file
from loader_admin.services.processes.stored import context_from
from pipeline.context.context import Context
from pipeline.core.files import NewerFormat
from pipeline.core.issues import with_place
from pipeline.core.names import fold
from pipeline.engine.feed_rows import FeedRows
from pipeline.engine.intake import PARSE, FileRows
from pipeline.engine.runner import LoadFailed, Runner
from pipeline.formats.header import KnownNames
from pipeline.remote.protocol import PREPROCESSOR
from pipeline.results.reader import Results
from pipeline.results.writer import ResultWriter

_FEEDS_KEPT = 8
# Rows, and the column names that were known when their header was looked for.
_Reading = tuple[FeedRows, KnownNames]


def rows_of(feed: models.Feed, context: Context) -> FeedRows:
    """The feed's rows under these source settings. Raises `Refused` if it cannot be read so."""
    rows, known_then = _from_a_load(feed, context) or _read_rows(feed, context, frozenset())
    known = frozenset(map(fold, context.known_names()))
    # A header that was only a guess may be another row under other names.
    is_guess = not rows.is_preprocessed and known.isdisjoint(map(fold, rows.headers))
    if is_guess and known != set(map(fold, known_then)):
        rows, _ = _read_rows(feed, context, known)
    if not rows.height:
        raise Refused("This file has no rows below its header.")
    return rows


def _from_a_load(feed: models.Feed, context: Context) -> _Reading | None:
    for load in feed.processes.exclude(results="").only("results", "snapshot", "steps", "feed")[:5]:
        then = context_from(load.snapshot)
        has_all_rows = any(step["name"] not in (PARSE, PREPROCESSOR) for step in load.steps)
        if has_all_rows and _intake(then) == _intake(context):
            with suppress(FileNotFoundError, NewerFormat):
                return _stored_rows(feed.created_at, load.results), then.known_names()
    return None


def _intake(context: Context) -> tuple[object, ...]:
    return context.source.for_reading(), context.config.preprocessor is None


@lru_cache(_FEEDS_KEPT)
def _stored_rows(uploaded: datetime, manifest: str) -> FeedRows:
    """A load's rows. `uploaded` tells apart two feeds whose loads had one id, as after a backup is restored."""
    results = Results.open(FILES, manifest)
    return FeedRows(results, results.steps[-1].origin)


class ScratchFiles:
    """A temporary folder that goes when this object does."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="loader-admin-")

    def write(self, name: str, content: bytes) -> None:
        path = Path(self._folder.name, name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)

    def read(self, name: str) -> bytes:
        return Path(self._folder.name, name).read_bytes()


def _reading_key(feed: models.Feed, context: Context, known: frozenset[str]) -> Hashable:
    """Equal for one file and one way of reading it, so that editing other rules reads nothing."""
    return feed.file.name, known, *context.source.for_reading().items()


@cached(LRUCache(_FEEDS_KEPT), _reading_key, Lock())
def _read_rows(feed: models.Feed, context: Context, known: frozenset[str]) -> _Reading:
    context = replace(context)  # a copy, since reading leaves its evidence there
    require_file(feed)
    runner = Runner(context, ResultWriter(ScratchFiles(), "."))
    runner.stops_on_row_error = False
    try:
        with on_disk(feed.file.name) as path:
            runner.bring_rows(PARSE, FileRows(path, feed.filename, context))
    except LoadFailed as failed:
        raise Refused(with_place(failed.issue)) from None
    return FeedRows(runner.results, 0), context.known_names()
