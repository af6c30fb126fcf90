"""The rules that a process runs with. It keeps its own copy, so later edits do not change what it shows."""

from typing import Any

from django.conf import settings

from loader_admin import models
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.rules.adapters import adapter_of
from loader_admin.services.rules.schema import current_schema
from pipeline.context.context import Baseline, Context
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import Schema


def take_snapshot(config: models.LoaderConfig, feed: models.Feed) -> dict[str, Any]:
    adapter = adapter_of(config)
    return {
        "config": config.definition,
        "adapter": adapter and adapter.definition,
        "columnMappings": feed.column_mappings,
        "schema": current_schema().dump(),
    }


def context_from(snapshot: dict[str, Any], last_load: Baseline | None = None) -> Context:
    """The rules of a snapshot, as the steps take them."""
    return Context(
        LoaderDefinition.parse(snapshot["config"]),
        Schema.parse(snapshot["schema"]),
        settings.LIMITS,
        last_load=last_load or Baseline(),
        adapter=AdapterDefinition.parse(snapshot["adapter"]) if snapshot.get("adapter") else None,
        feed_mappings=snapshot.get("columnMappings", {}),
        catalog=StoredCatalog(),
    )
