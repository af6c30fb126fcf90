"""A stored feed under today's rules, or under unsaved ones. Nothing here writes to the database or the storage."""

from django.conf import settings

from loader_admin import models
from loader_admin.services.assist.feed_reading import rows_of
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes.earlier import memory_of
from loader_admin.services.rules import adapters, loaders
from loader_admin.services.rules.schema import current_schema
from pipeline.context.context import Baseline, Context
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import ROOTS, LoaderDefinition
from pipeline.definitions.schema import root_of
from pipeline.inspect.live_feed import LiveFeed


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
