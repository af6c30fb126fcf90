"""A stored feed under today's rules, or under unsaved ones. Nothing here writes to the database or the storage."""

import tempfile
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from loader_admin import models
from loader_admin.services import adapters, configs
from loader_admin.services.errors import Refused
from loader_admin.services.loads.snapshot import context_from
from loader_admin.services.schema import current_schema
from loader_admin.services.storage import FILES, on_disk
from pipeline.config.adapter import Adapter
from pipeline.config.loader import ROOTS, LoaderConfig
from pipeline.context import Context
from pipeline.issues import Area, located
from pipeline.preview import FeedRows
from pipeline.results.reader import Results
from pipeline.results.writer import ResultWriter
from pipeline.runner import LoadFailed, Runner
from pipeline.schema import root_of
from pipeline.stages import PARSE, FileRows

_FEEDS_KEPT = 8


def rules_for(feed: models.Feed, config: LoaderConfig | None = None, adapter: Adapter | None = None) -> Context:
    """The saved rules of the feed's loader and adapter, or the unsaved ones that are given."""
    config = config or (configs.definition_of(feed.config) if feed.config else None)
    if adapter is None:
        saved = models.Adapter.objects.filter(name=config.adapter or "").first() if config else feed.adapter
        adapter = adapters.definition_of(saved) if saved else None
    if config is None:
        root = root_of(adapter.type_path) if adapter else "item"
        load_type = next((kind for kind, own in ROOTS.items() if own == root), "ITEM")
        config = LoaderConfig.parse({"name": feed.filename[:200], "loadType": load_type})
    return Context(config, current_schema(), settings.LIMITS, adapter=adapter, feed_mappings=feed.column_mappings)


def rows_of(feed: models.Feed, context: Context) -> FeedRows:
    """From a load that read the feed with the same settings, or else read now. Raises `Refused` if it cannot be."""
    wanted = context.source.for_reading()
    loads = feed.processes.exclude(results="").exclude(failure_area__in=(Area.PARSING, Area.PREPROCESSOR))
    for load in loads.only("results", "snapshot", "steps", "feed")[:5]:
        if len(load.steps) > 1 and context_from(load.snapshot).source.for_reading() == wanted:
            return _stored_rows(load.results)
    if not feed.file:
        raise Refused("This file has been pruned. Upload it again.")
    return _read_rows(_Request(feed, context))


@lru_cache(_FEEDS_KEPT)
def _stored_rows(manifest: str) -> FeedRows:
    results = Results.open(FILES, manifest)
    return FeedRows(results, results.steps[-1].origin)


class _Request:
    """Equal for one file and one way of reading it, so that editing other rules does not read it again."""

    def __init__(self, feed: models.Feed, context: Context) -> None:
        self.feed = feed
        self.context = context
        self._key = (feed.file.name, *context.source.for_reading().items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Request) and self._key == other._key


class _ScratchFiles:
    """A temporary folder that goes when this object does."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="loader-admin-")

    def write(self, name: str, content: bytes) -> None:
        Path(self._folder.name, name).write_bytes(content)

    def read(self, name: str) -> bytes:
        return Path(self._folder.name, name).read_bytes()


@lru_cache(_FEEDS_KEPT)
def _read_rows(request: _Request) -> FeedRows:
    runner = Runner(request.context, ResultWriter(_ScratchFiles(), "."))
    runner.stops_on_row_error = False
    try:
        with on_disk(request.feed.file.name) as path:
            runner.bring_rows(PARSE, FileRows(path, request.feed.filename, request.context))
    except LoadFailed as failed:
        raise Refused(located(failed.issue["message"], failed.issue["row"], failed.issue["column"])) from None
    return FeedRows(runner.results, 0)
