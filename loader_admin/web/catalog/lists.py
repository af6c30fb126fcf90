"""What every page that lists entities shows of them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import polars as pl
from django.urls import reverse

from loader_admin.models import RecordCount
from loader_admin.services.catalog.entities import Selection
from loader_admin.services.catalog.exports import beside_families, listed_records, with_is_family
from loader_admin.services.catalog.figures import Completeness
from loader_admin.services.catalog.query import EntityFilter
from pipeline.catalog.columns import column_of
from pipeline.catalog.filters import Fields
from pipeline.catalog.stored import values_in
from pipeline.definitions.clauses import COMPLETENESS
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import FEDERATED_ID, NAME, Schema, scope_of

PAGE_SIZE = 50
PROPERTY_COLUMNS = 4
MOST_COLUMNS = 50
_TOO_WIDE = (PropertyType.TEXT, PropertyType.URL, PropertyType.LIST)
_FORMAT_NAMES = {"xlsx": "Excel (xlsx)", "csv": "CSV", "jsonl": "JSON Lines"}


def listing(form: EntityFilter, is_sortable: bool = True) -> dict[str, Any]:
    """The page that a valid filter asks for, with its total and its links."""
    page, previous_url, next_url = form.page(PAGE_SIZE)
    criteria = form.selection.criteria
    asked_about = [
        *(clause.slug for clause in (*criteria.clauses, *criteria.own_clauses)),
        form.selection.sort.removeprefix("-"),
    ]
    return {
        "page_total": page.total,
        "table": entity_table(
            form.selection, page.keys, form.cleaned_data["columns"], asked_about, is_sortable=is_sortable
        ),
        "previous_url": previous_url,
        "next_url": next_url,
        "exports": {name: form.query_string(format=format) for format, name in _FORMAT_NAMES.items()},
    }


def by_family(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A table's rows as flat items and families: each one's own `row`, if the page has it, and its `options`."""
    groups: dict[str, dict[str, Any]] = {}
    for row in rows:
        group = groups.setdefault(row["parent"] or row["id"], {"options": []})
        if row["parent"]:
            group["options"].append(row)
        else:
            group["row"] = row
    return list(groups.values())


def entity_table(
    selection: Selection,
    keys: pl.DataFrame,
    chosen: Sequence[str] = (),
    asked_about: Sequence[str] = (),
    *,
    of_one_family: bool = False,
    is_sortable: bool = False,
) -> dict[str, Any]:
    """What `catalog/table.html` draws. Unless columns are `chosen`, those that are `asked_about` are among them."""
    schema = selection.schema
    records = beside_families(listed_records(selection, keys))
    values = fragments_of(records["data"])
    if not of_one_family:
        values = [inherited | own for inherited, own in zip(fragments_of(records["family_data"]), values, strict=True)]
    own = schema.properties(selection.member_type) if selection.member_type else {}
    within = schema.properties_within(selection.type_path)
    of_entities = {slug: prop for slug, prop in within.items() if slug not in own}
    fields = selection.fields
    usual = [
        *(slug for slug, prop in own.items() if not prop.archived),
        *_most_filled(of_entities, values, asked_about),
    ]
    slugs = chosen or [*usual, *([] if of_one_family else [COMPLETENESS])]
    shown = [fields.by_slug[slug] for slug in slugs if slug in fields.by_slug and slug not in (FEDERATED_ID, NAME)]
    columns: list[dict[str, Any]] = [
        {"prop": prop, "is_number": prop.type in NUMERIC_TYPES, "sort": prop.slug if is_sortable else ""}
        for prop in shown[:MOST_COLUMNS]
    ]
    if COMPLETENESS in slugs and fields.wanted:
        for fragments, percent in zip(values, _completeness(records, values, fields), strict=True):
            fragments[COMPLETENESS] = "null" if percent is None else f'"{percent}%"'
    # A member's own values cannot be corrected.
    editable = {path: _correctable(schema, path) - set(own) for path in records["type"].unique()}
    rows = records.to_dicts()
    for row, fragments in zip(rows, values, strict=True):
        row["scope"] = scope_of(row["type"])
        row["editable"] = editable[row["type"]]
        row["type"] = schema.types.get(row["type"])
        row["cells"] = [(column, fragments.get(column["prop"].slug)) for column in columns]
    return {
        "schema": schema,
        "columns": columns,
        "rows": rows,
        "of_one_family": of_one_family,
        "is_sortable": is_sortable,
        "shows_types": not of_one_family
        and RecordCount.objects.filter(type_path__in=schema.types_within(selection.type_path), count__gt=0).count() > 1,
    }


def _correctable(schema: Schema, path: str) -> set[str]:
    return {slug for slug, prop in schema.properties(path).items() if not prop.archived}


def _most_filled(
    properties: dict[str, PropertyDefinition], values: list[dict[str, str]], asked_about: Sequence[str]
) -> list[str]:
    """A picture, the properties that are filtered or sorted by, and the short ones that these rows fill most."""
    filled = Counter(slug for fragments in values for slug in fragments)
    pictures = [
        slug for slug, prop in properties.items() if prop.picture and any("://" in one.get(slug, "") for one in values)
    ]
    short = [slug for slug, prop in properties.items() if filled[slug] and prop.type not in _TOO_WIDE]
    ranked = sorted(short, key=lambda slug: (slug not in asked_about, -filled[slug]))
    shown = {*asked_about, *ranked[:PROPERTY_COLUMNS]}
    return list(dict.fromkeys([*pictures[:1], *(slug for slug in properties if slug in shown)]))


def _completeness(records: pl.DataFrame, values: list[dict[str, str]], fields: Fields) -> pl.Series:
    wanted = {column_of(slug): pl.Series([one.get(slug) for one in values], dtype=pl.String) for slug in fields.wanted}
    return with_is_family(records).with_columns(**wanted).select(fields.completeness()).to_series()


def completeness_panel(
    figure: Completeness, properties: dict[str, PropertyDefinition], **filters: str
) -> dict[str, Any]:
    """What `catalog/completeness.html` draws. Each line leads to the products that lack its property."""
    lines = [
        {
            "title": properties[slug].title,
            "percent": 100 * (asked - figure.lacking[slug]) // asked,
            "lacking": figure.lacking[slug],
            "url": reverse("entity-list", query=filters | {"where": f"{slug} empty"}),
        }
        for slug, asked in figure.asked.items()
    ]
    return {"percent": figure.percent, "lines": lines}


def fragments_of(data: pl.Series) -> list[dict[str, str]]:
    """Each record's values as JSON text, by slug."""
    found: list[dict[str, str]] = [{} for _ in data]
    for index, slug, fragment in values_in(data).iter_rows():
        found[index][slug] = fragment
    return found
