"""An entity's page."""

from typing import Any

import polars as pl
from django.http import Http404, HttpResponse
from django.shortcuts import render

from loader_admin.models import DeletedRecord, KeptRecord, LoaderConfig, LoaderProcess, Record
from loader_admin.services.catalog.entities import Selection, kept_entity, memberships
from loader_admin.services.catalog.query import options_of
from loader_admin.services.processes.history import history_of
from loader_admin.services.reports.sources import EntitySources, sources_of
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.catalog.lists import PAGE_SIZE, entity_table, fragments_of
from loader_admin.web.common.views import PageRequest, Routes
from pipeline.catalog.stored import NO_VALUES
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.schema import NAME, Schema, lineage

urlpatterns = Routes()


def requested_entity(request: PageRequest, table: type[KeptRecord] = KeptRecord) -> KeptRecord:
    """The entity that the address names by its `scope` and `id`."""
    entity = kept_entity(request.GET.get("scope", "item"), request.GET.get("id", ""))
    if not isinstance(entity, table):
        raise Http404
    return entity


@urlpatterns.page("entity/", "entity-detail")
def entity_detail(request: PageRequest) -> HttpResponse:
    entity = requested_entity(request)
    schema = current_schema()
    family = Record.objects.filter(scope=entity.scope, federated_id=entity.parent).first() if entity.parent else None
    sources = sources_of(entity, schema)
    values = [value | {"source": sources.shown(value["slug"])} for value in _values(entity, family, schema)]
    filled = {value["slug"] for value in values}
    options = _options(entity, schema)
    members = memberships(entity.federated_id) if entity.scope == "item" else []
    properties = schema.properties(entity.type_path)
    if options and options["options"]["rows"]:
        properties = {slug: prop for slug, prop in properties.items() if prop.level == "family"}
    context = {
        "entity": entity,
        "is_deleted": isinstance(entity, DeletedRecord),
        "sources": sources.sources,
        "source_rows": _source_rows(sources, schema.properties(entity.type_path)) if entity.statements else [],
        "schema": schema,
        "types": [schema.types[path] for path in lineage(entity.type_path) if path in schema.types],
        "family": family,
        "values": values,
        "memberships": [(container, _values(member, None, schema)) for container, member in members],
        "unfilled": [prop.title for slug, prop in properties.items() if slug not in filled and not prop.archived],
        "process": LoaderProcess.objects.filter(pk=entity.last_process_id).first(),
        "history": history_of(entity.scope, entity.federated_id, request.GET.get("from", "")),
        "creator": LoaderConfig.objects.filter(pk=entity.creator_config_id).first(),
    }
    return render(request, "catalog/detail.html", context | options)


def _source_rows(found: EntitySources, properties: dict[str, PropertyDefinition]) -> list[dict[str, Any]]:
    """What `catalog/sources.html` draws: for each property, each source with its word."""
    said = {slug for source in found.sources for slug in source.words}
    return [
        {"slug": slug, "prop": properties.get(slug), "is_contested": slug in found.contested}
        | {"cells": [(source, source.words.get(slug)) for source in found.sources]}
        | {
            "shown": next(
                (word.fragment for one in found.sources if (word := one.words.get(slug)) and word.is_shown), None
            )
        }
        for slug in dict.fromkeys([NAME, *properties, *sorted(said)])
        if slug in said
    ]


def _options(entity: KeptRecord, schema: Schema) -> dict[str, Any]:
    """The table of a family's options. Nothing for an entity that cannot have any."""
    if entity.scope != "item" or entity.parent:
        return {}
    selection = Selection(schema, conditions=options_of(entity.federated_id))
    page = selection.page(PAGE_SIZE)
    return {"options": entity_table(selection, page.keys, of_one_family=True), "has_more_options": page.has_next}


def _values(record: KeptRecord, family: Record | None, schema: Schema) -> list[dict[str, Any]]:
    """What `catalog/values.html` draws."""
    own, inherited = fragments_of(pl.Series([record.data, family.data if family else NO_VALUES]))
    properties = schema.properties(record.type_path)
    values = inherited | own
    return [
        {"slug": slug, "prop": properties.get(slug), "fragment": values[slug], "is_inherited": slug not in own}
        | {"record": record if slug in own else family}
        for slug in dict.fromkeys([*properties, *values])
        if slug in values
    ]
