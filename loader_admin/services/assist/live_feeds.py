"""A stored feed under today's rules, or under unsaved ones. Nothing here writes to the database or the storage."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from django import forms
from django.conf import settings

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.infra.storage import FILES, on_disk
from loader_admin.services.catalog.exports import FORMATS
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes.earlier import memory_of
from loader_admin.services.processes.feeds import require_file
from loader_admin.services.processes.snapshot import context_from
from loader_admin.services.rules import adapters, loaders
from loader_admin.services.rules.schema import current_schema
from pipeline.context.context import Baseline, Context
from pipeline.core.files import NewerFormat
from pipeline.core.issues import located
from pipeline.core.names import fold
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import ROOTS, LoaderDefinition
from pipeline.definitions.schema import root_of
from pipeline.engine.feed_rows import FeedRows
from pipeline.engine.intake import PARSE, FileRows
from pipeline.engine.presentation import OPTION_FORMS
from pipeline.engine.runner import LoadFailed, Runner
from pipeline.formats.header import KnownNames
from pipeline.inspect.feed_file import write_feed
from pipeline.inspect.live_feed import LiveFeed, LiveRows
from pipeline.remote.service import PREPROCESSOR
from pipeline.results.reader import Results
from pipeline.results.writer import ResultWriter

_FEEDS_KEPT = 8
# Rows, and the column names that were known when their header was looked for.
_Reading = tuple[FeedRows, KnownNames]


def rules_for(
    feed: models.Feed, config: LoaderDefinition | None = None, adapter: AdapterDefinition | None = None
) -> Context:
    """The saved rules of the feed's loader and adapter, or the unsaved ones that are given."""
    config = config or (loaders.definition_of(feed.config) if feed.config else None)
    if adapter is None:
        saved = models.Adapter.objects.filter(name=config.adapter or "").first() if config else feed.adapter
        adapter = adapters.definition_of(saved) if saved else None
    if config is None:
        root = root_of(adapter.type_path) if adapter else "item"
        load_type = next((kind for kind, own in ROOTS.items() if own == root), "ITEM")
        config = LoaderDefinition.parse({"name": feed.filename[:200], "loadType": load_type})
    return Context(
        config,
        current_schema(),
        settings.LIMITS,
        last_load=Baseline(facts=memory_of(feed.config_id).facts),
        adapter=adapter,
        feed_mappings=feed.column_mappings,
        catalog=StoredCatalog(),
    )


def rows_of(feed: models.Feed, context: Context) -> FeedRows:
    """From a load that read the feed with the same settings, or else read now. Raises `Refused` if it cannot be."""
    rows, known_then = _from_a_load(feed, context) or _read_rows(_Request(feed, context))
    known = frozenset(map(fold, context.known_names()))
    # A header that was only a guess may be another row under other names.
    is_guess = not rows.is_preprocessed and known.isdisjoint(map(fold, rows.headers))
    if is_guess and known != set(map(fold, known_then)):
        rows, _ = _read_rows(_Request(feed, context, known))
    if not rows.height:
        raise Refused("This file has no rows below its header.")
    return rows


def live_feed(feed: models.Feed, options: str = "labels") -> LiveFeed:
    context = rules_for(feed)
    return LiveFeed(rows_of(feed, context), context, options)


def export_feed(feed: models.Feed, format: str, options: str) -> Iterator[bytes]:
    """Raises `Refused`, while it is read, where a load would stop."""
    live = live_feed(feed, options)
    yield from write_feed(format, map(_unless_stopped, live.chunks()), live.context)


def export_name(feed: models.Feed, format: str) -> str:
    return f"{PurePath(feed.filename).stem}-normalized.{format}"


def _unless_stopped(rows: LiveRows) -> LiveRows:
    if rows.stopping:
        raise Refused(rows.stopping[0]["message"])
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
    """`uploaded` tells apart two feeds whose loads had the same id, as after a backup is restored."""
    results = Results.open(FILES, manifest)
    return FeedRows(results, results.steps[-1].origin)


class _Request:
    """Equal for one file and one way of reading it, so that editing other rules does not read it again."""

    def __init__(self, feed: models.Feed, context: Context, known: frozenset[str] = frozenset()) -> None:
        self.feed = feed
        self.context = replace(context)  # a copy, so that the cache keeps no JavaScript engine alive
        self._key = (feed.file.name, known, *context.source.for_reading().items())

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
def _read_rows(request: _Request) -> _Reading:
    require_file(request.feed)
    runner = Runner(request.context, ResultWriter(_ScratchFiles(), "."))
    runner.stops_on_row_error = False
    try:
        with on_disk(request.feed.file.name) as path:
            runner.bring_rows(PARSE, FileRows(path, request.feed.filename, request.context))
    except LoadFailed as failed:
        raise Refused(located(failed.issue["message"], failed.issue["row"], failed.issue["column"])) from None
    return FeedRows(runner.results, 0), request.context.known_names()


_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines"}


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        choices=[(name, _FORMAT_NAMES[name]) for name in sorted(FORMATS)],
        error_messages={"invalid_choice": "The format is csv, xlsx or jsonl."},
    )
    options = forms.ChoiceField(
        label="Write options as",
        choices=[(name, name.title()) for name in OPTION_FORMS],
        error_messages={"invalid_choice": "Options are written as labels, keys or codes."},
    )

    def __init__(self, query: Mapping[str, Any]) -> None:
        super().__init__({"format": "csv", "options": "labels", **dict(query.items())})
