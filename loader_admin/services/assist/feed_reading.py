"""A feed's rows for pages: taken from a load that has read them, or else read now and kept for the next page."""

import tempfile
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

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
from pipeline.formats.json.reader import JsonReading
from pipeline.formats.nested.shape import ShapingNames
from pipeline.formats.nested.units import units_beside
from pipeline.formats.xml.reader import XmlReading
from pipeline.remote.protocol import PREPROCESSOR
from pipeline.results.reader import Results
from pipeline.results.writer import ResultWriter

_FEEDS_KEPT = 8
_NESTED_FORMATS = (JsonReading.format, XmlReading.format)


class _FeedReading(NamedTuple):
    """Rows, and the column names that were known when they were read."""

    rows: FeedRows
    known: ShapingNames
    is_nested: bool


def rows_of(feed: models.Feed, context: Context) -> FeedRows:
    """The feed's rows under these source settings and names. Raises `Refused` if it cannot be read so."""
    reading = _from_a_load(feed, context) or _read_rows(feed, context, None)
    if not reading.rows.is_preprocessed:
        reading = _under_todays_names(feed, context, reading)
    if not reading.rows.height:
        raise Refused("This file has no rows below its header.")
    return reading.rows


def _under_todays_names(feed: models.Feed, context: Context, reading: _FeedReading) -> _FeedReading:
    """The reading, or a new one where the names that have changed would give other rows or columns."""
    known = context.known_names()
    folded = frozenset(map(fold, known))
    # A header that was only a guess may be another row under other names.
    if folded.isdisjoint(map(fold, reading.rows.headers)) and folded != set(map(fold, reading.known)):
        reading = _read_rows(feed, context, folded)
    # Twice, since the units beside selectors show only in a reading that has those.
    for _ in range(2 if reading.is_nested else 0):
        shaping = _shaping(known, reading.rows.headers)
        if shaping != _shaping(reading.known, reading.rows.headers):
            reading = _read_rows(feed, context, shaping)
    return reading


def _shaping(known: ShapingNames, headers: list[str]) -> Hashable:
    """What decides the rows and columns of a nested file with these headers."""
    units = frozenset((name, *beside) for name, beside in units_beside(headers, known.shape).items())
    with_prefix = frozenset(name for name in known if ":" in name)
    return known.ids, frozenset(known.shape.selectors), frozenset(known.shape.alternatives), units, with_prefix


def _from_a_load(feed: models.Feed, context: Context) -> _FeedReading | None:
    for load in feed.processes.exclude(results="").only("results", "snapshot", "source", "steps", "feed")[:5]:
        then = context_from(load.snapshot)
        has_all_rows = any(step["name"] not in (PARSE, PREPROCESSOR) for step in load.steps)
        if has_all_rows and _intake(then) == _intake(context):
            with suppress(FileNotFoundError, NewerFormat):
                rows = _stored_rows(feed.created_at, load.results)
                return _FeedReading(rows, then.known_names(), load.source.get("format") in _NESTED_FORMATS)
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


def _reading_key(feed: models.Feed, context: Context, names: Hashable) -> Hashable:
    """Equal for one file and one way of reading it, so that editing other rules reads nothing."""
    return feed.file.name, names, *context.source.for_reading().items()


@cached(LRUCache(_FEEDS_KEPT), _reading_key, Lock())
def _read_rows(feed: models.Feed, context: Context, names: Hashable) -> _FeedReading:
    context = replace(context)  # a copy, since reading leaves its evidence there
    require_file(feed)
    runner = Runner(context, ResultWriter(ScratchFiles(), "."))
    runner.stops_on_row_error = False
    try:
        with on_disk(feed.file.name) as path:
            file = FileRows(path, feed.filename, context)
            runner.bring_rows(PARSE, file)
    except LoadFailed as failed:
        raise Refused(with_place(failed.issue)) from None
    return _FeedReading(FeedRows(runner.results, 0), context.known_names(), file.used["format"] in _NESTED_FORMATS)
