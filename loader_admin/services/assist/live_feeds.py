"""A stored feed under today's rules, or under unsaved ones. Nothing here writes to the database or the storage."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from django import forms
from django.conf import settings

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.assist.feed_reading import rows_of
from loader_admin.services.catalog.exports import FORMATS
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes.earlier import memory_of
from loader_admin.services.rules import adapters, loaders
from loader_admin.services.rules.schema import current_schema
from pipeline.context.context import Baseline, Context
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import ROOTS, LoaderDefinition
from pipeline.definitions.schema import root_of
from pipeline.engine.presentation import OPTION_FORMS
from pipeline.formats.archives.unpacking import plain_name
from pipeline.inspect.feed_file import write_feed
from pipeline.inspect.live_feed import LiveFeed, LiveRows
from pipeline.inspect.preview import AdapterPreview, LoaderPreview, UnsavedEdit

_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines"}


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


def live_feed(feed: models.Feed, options: str = "labels") -> LiveFeed:
    context = rules_for(feed)
    return LiveFeed(rows_of(feed, context), context, options)


def edit_of(feed: models.Feed, unsaved: LoaderDefinition | AdapterDefinition) -> UnsavedEdit:
    """The feed under the unsaved rules and the saved ones. Raises `Refused` if the unsaved cannot read it."""
    preview = LoaderPreview if isinstance(unsaved, LoaderDefinition) else AdapterPreview
    now = rules_for(feed, config=unsaved) if isinstance(unsaved, LoaderDefinition) else rules_for(feed, adapter=unsaved)
    then = rules_for(feed)
    edited = preview(rows_of(feed, now), now)
    if (then.config, then.adapter) == (now.config, now.adapter):
        return UnsavedEdit(edited, edited)
    try:
        return UnsavedEdit(preview(rows_of(feed, then), then), edited)
    except Refused:
        return UnsavedEdit(None, edited)


class ExportForm(forms.Form):
    """The choices of a download, for the console and the API alike."""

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


def export_feed(feed: models.Feed, format: str, options: str) -> Iterator[bytes]:
    """The file's content. It raises `Refused`, while it is read, where a load would stop."""
    live = live_feed(feed, options)
    yield from write_feed(format, map(_unless_stopped, live.chunks()), live.context)


def export_name(feed: models.Feed, format: str) -> str:
    return f"{PurePath(plain_name(feed.filename)).stem}-normalized.{format}"


def _unless_stopped(rows: LiveRows) -> LiveRows:
    if rows.stopping:
        raise Refused(rows.stopping[0]["message"])
    return rows
