"""What every page that lists entities shows of them."""

from collections import Counter
from typing import Any

import polars as pl

from loader_admin.services.catalog.entities import MOST_COUNTED, Selection
from loader_admin.services.catalog.exports import beside_families, exported_records
from loader_admin.services.catalog.query import EntityFilter
from pipeline.catalog.stored import values_in
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema, scope_of

PAGE_SIZE = 50
PROPERTY_COLUMNS = 4
_TOO_WIDE = (PropertyType.TEXT, PropertyType.URL, PropertyType.LIST)
_FORMAT_NAMES = {"xlsx": "Excel (xlsx)", "csv": "CSV", "jsonl": "JSON Lines"}


def listing(form: EntityFilter) -> dict[str, Any]:
    """The page that a valid filter asks for, with its total and its links."""
    page, previous_url, next_url = form.page(PAGE_SIZE)
    return {
        "page_total": page.total,
        "most_counted": MOST_COUNTED,
        "table": entity_table(form.selection, page.keys, first=form.cleaned_data["property"]),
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
    selection: Selection, keys: pl.DataFrame, first: str = "", of_one_family: bool = False
) -> dict[str, Any]:
    """What `catalog/table.html` draws."""
    schema = selection.schema
    records = beside_families(exported_records(selection, keys))
    values = fragments_of(records["data"])
    if not of_one_family:
        values = [inherited | own for inherited, own in zip(fragments_of(records["family_data"]), values, strict=True)]
    own = schema.properties(selection.member_type) if selection.member_type else {}
    within = schema.properties_within(selection.type_path)
    of_entities = {slug: prop for slug, prop in within.items() if slug not in own}
    shown = [prop for prop in own.values() if not prop.archived] + _most_filled(of_entities, values, first)
    columns: list[dict[str, Any]] = [{"prop": prop, "is_number": prop.type in NUMERIC_TYPES} for prop in shown]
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
        "shows_types": not of_one_family and len(schema.types_within(selection.type_path)) > 1,
    }


def _correctable(schema: Schema, path: str) -> set[str]:
    return {slug for slug, prop in schema.properties(path).items() if not prop.archived}


def _most_filled(
    properties: dict[str, PropertyDefinition], values: list[dict[str, str]], first: str
) -> list[PropertyDefinition]:
    """The property that is filtered on, and the short ones that these rows fill most."""
    filled = Counter(slug for fragments in values for slug in fragments)
    short = [slug for slug, prop in properties.items() if filled[slug] and prop.type not in _TOO_WIDE]
    ranked = sorted(short, key=lambda slug: (slug != first, -filled[slug]))
    shown = {first, *ranked[:PROPERTY_COLUMNS]}
    return [prop for slug, prop in properties.items() if slug in shown]


def fragments_of(data: pl.Series) -> list[dict[str, str]]:
    """Each record's values as JSON text, by slug."""
    found: list[dict[str, str]] = [{} for _ in data]
    for index, slug, fragment in values_in(data).iter_rows():
        found[index][slug] = fragment
    return found
