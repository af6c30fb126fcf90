"""The catalog's list, an entity's page, and exports."""

from collections import Counter
from typing import Any

import polars as pl
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import path

from loader_admin.access import requires
from loader_admin.forms.entities import EntityFilter
from loader_admin.models import LoaderConfig, LoaderProcess, Record
from loader_admin.services.entities import MEMBER_TYPES, MOST_COUNTED, Key, Selection
from loader_admin.services.entity_filters import options_of
from loader_admin.services.exports import FORMATS, beside_families, export, exported_records
from loader_admin.services.schema import current_schema
from loader_admin.views.downloads import download
from pipeline.catalog.stored import NO_VALUES, members
from pipeline.config.schema import NUMERIC_TYPES, Property, PropertyType
from pipeline.schema import Schema, lineage, scope_of

PAGE_SIZE = 50
PROPERTY_COLUMNS = 4
_TOO_WIDE = (PropertyType.TEXT, PropertyType.URL, PropertyType.LIST)
_MORE_FILTERS = ("property", "value", "id", "parent", "assortment", "project")
_FORMAT_NAMES = {"xlsx": "Excel (xlsx)", "csv": "CSV", "jsonl": "JSON Lines"}


@requires()
def entity_list(request: HttpRequest) -> HttpResponse:
    form = EntityFilter(request.GET, current_schema())
    context: dict[str, Any] = {
        "form": form,
        "is_empty": not any(form.totals.values()),
        "has_more_filters": any(request.GET.get(name) for name in _MORE_FILTERS),
    }
    if not form.is_valid():
        return render(request, "catalog/list.html", context, status=400)
    page, previous_url, next_url = form.page(PAGE_SIZE)
    context |= {
        "page_total": page.total,
        "most_counted": MOST_COUNTED,
        "is_filtered": bool(form.selection.conditions or form.selection.member_scope),
        "table": _table(form.selection, page.keys, first=form.cleaned_data["property"]),
        "previous_url": previous_url,
        "next_url": next_url,
        "exports": {name: form.query_string(format=format) for format, name in _FORMAT_NAMES.items()},
    }
    return render(request, "catalog/list.html", context)


@requires()
def entity_export(request: HttpRequest) -> HttpResponseBase:
    form, format = EntityFilter(request.GET, current_schema()), request.GET.get("format", "csv")
    if format not in FORMATS:
        raise Http404
    if not form.is_valid():
        return entity_list(request)
    selection = form.selection
    name = selection.assortment or selection.project or selection.type_path
    return download(export(selection, format), f"{name}.{format}")


@requires()
def entity_detail(request: HttpRequest) -> HttpResponse:
    scope, federated_id = request.GET.get("scope", "item"), request.GET.get("id", "")
    if "\0" in scope + federated_id:
        raise Http404
    entities = Record.objects.exclude(type_path__in=MEMBER_TYPES)
    entity = get_object_or_404(entities, scope=scope, federated_id=federated_id)
    schema = current_schema()
    family = entities.filter(scope=scope, federated_id=entity.parent).first() if entity.parent else None
    own, inherited = _fragments(pl.Series([entity.data, family.data if family else NO_VALUES]))
    properties = schema.properties(entity.type_path)
    values = inherited | own
    context = {
        "entity": entity,
        "schema": schema,
        "types": [schema.types[path] for path in lineage(entity.type_path) if path in schema.types],
        "family": family,
        "values": [
            {"slug": slug, "prop": properties.get(slug), "fragment": values[slug], "is_inherited": slug not in own}
            for slug in dict.fromkeys([*properties, *values])
            if slug in values
        ],
        "unfilled": [prop.title for slug, prop in properties.items() if slug not in values and not prop.archived],
        "process": LoaderProcess.objects.filter(pk=entity.last_process_id).select_related("started_by").first(),
        "creator": LoaderConfig.objects.filter(pk=entity.creator_config_id).first(),
    }
    return render(request, "catalog/detail.html", context | _options(entity, schema))


def _options(entity: Record, schema: Schema) -> dict[str, Any]:
    if entity.scope != "item" or entity.parent:
        return {}
    selection = Selection(schema, conditions=options_of(entity.federated_id))
    page = selection.page(PAGE_SIZE)
    return {"options": _table(selection, page.keys, of_one_family=True), "has_more_options": page.has_next}


def _table(selection: Selection, keys: list[Key], first: str = "", of_one_family: bool = False) -> dict[str, Any]:
    """What `catalog/table.html` draws."""
    schema = selection.schema
    records = beside_families(exported_records(selection, keys))
    values = _fragments(records["data"])
    if not of_one_family:
        values = [inherited | own for inherited, own in zip(_fragments(records["family_data"]), values, strict=True)]
    own = schema.properties(selection.member_type) if selection.member_type else {}
    columns = _columns(own | schema.properties_within(selection.type_path), values, first)
    rows = [
        record
        | {
            "scope": scope_of(record["type"]),
            "type": schema.types.get(record["type"]),
            "cells": [(column, fragments.get(column["prop"].slug)) for column in columns],
        }
        for record, fragments in zip(records.iter_rows(named=True), values, strict=True)
    ]
    return {"schema": schema, "columns": columns, "rows": rows, "of_one_family": of_one_family}


def _columns(properties: dict[str, Property], values: list[dict[str, str]], first: str) -> list[dict[str, Any]]:
    """The property that is filtered on, and the short ones that these rows fill most."""
    filled = Counter(slug for fragments in values for slug in fragments)
    short = [slug for slug, prop in properties.items() if filled[slug] and prop.type not in _TOO_WIDE]
    ranked = sorted(short, key=lambda slug: (slug != first, -filled[slug]))
    shown = {first, *ranked[:PROPERTY_COLUMNS]}
    return [
        {"prop": prop, "is_number": prop.type in NUMERIC_TYPES} for slug, prop in properties.items() if slug in shown
    ]


def _fragments(data: pl.Series) -> list[dict[str, str]]:
    """Each record's values as JSON text, by slug."""
    found: list[dict[str, str]] = [{} for _ in data]
    for index, slug, fragment in members(data).iter_rows():
        found[index][slug] = fragment
    return found


urlpatterns = [
    path("", entity_list, name="entity-list"),
    path("entity/", entity_detail, name="entity-detail"),
    path("export/", entity_export, name="entity-export"),
]
