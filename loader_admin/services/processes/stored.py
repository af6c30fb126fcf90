"""What a process keeps: its step results, its change set, and its own copy of the rules, which no edit changes."""

from typing import Any

from django.conf import settings

from loader_admin import models
from loader_admin.infra.storage import FILES
from loader_admin.models import LoaderProcess
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.rules.adapters import adapter_of
from loader_admin.services.rules.loaders import priorities_of, stored_priorities
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.change_set import ChangeSet
from pipeline.context.context import Baseline, Context
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import Schema
from pipeline.results.reader import Results


def results_of(process: LoaderProcess) -> Results:
    """A process's step results. They have no steps before the first is saved, and after pruning."""
    return Results.open(FILES, process.results) if process.results else Results(FILES, [], {})


def changes_of(process: LoaderProcess) -> ChangeSet | None:
    """A process's change set. None before Compare, after a failure and after pruning."""
    return ChangeSet.open(FILES, process.changes) if process.changes else None


def ranked_catalog(schema: Schema) -> StoredCatalog:
    """The catalog under the loaders' priorities of today."""
    return StoredCatalog(priorities_of(stored_priorities(), schema))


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
