"""Changes in plain words, in a review and in a history."""

import math
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from loader_admin.models import LoaderProcess
from loader_admin.models.processes import LOAD
from loader_admin.services.processes.earlier import applied_since
from loader_admin.services.processes.kinds import kind_of
from loader_admin.web.common.tags import row_query
from pipeline.catalog.change_set import CREATE, DELETE, FOREIGN, UPDATE
from pipeline.core.names import listing
from pipeline.core.table import number_text
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.schema import BUILT_IN_COLUMNS, NAME, TYPE_PATH, Schema
from pipeline.remote.protocol import PREPROCESSOR

register = template.Library()
register.filter("number", number_text)

_FIELD_TITLES = BUILT_IN_COLUMNS | {TYPE_PATH: "Type", "parent": "Family"}
_ACTIONS = {CREATE: ("good", "Created"), UPDATE: ("info", "Changed"), DELETE: ("bad", "Deleted")}
_MEMBER_ACTIONS = {CREATE: "Added to", UPDATE: "Changed in", DELETE: "Removed from"}
_FILTERS = {action: word for action, (_, word) in _ACTIONS.items()} | {
    FOREIGN: "Created by another loader",
    "moves": "Numbers",
    "skipped": "Skipped rows",
    "not-stored": "Not stored",
}


@register.filter
def title_of(slug: str, prop: PropertyDefinition | None) -> str:
    return prop.marked_title if prop else _FIELD_TITLES.get(slug, slug)


@register.filter
def scope_name(scope: str, schema: Schema) -> str:
    """The name of the project or assortment that a scope stands for. Nothing for a scope of entities."""
    kind, _, identifier = scope.partition(":")
    if kind not in ("project", "assortment"):
        return ""
    if kind == "assortment":
        return schema.assortment_titles().get(identifier, identifier)
    return next((one.name for one in schema.projects if one.identifier == identifier and one.name), identifier)


@register.filter
def filter_title(show: str, schema: Schema) -> str:
    """What a review's `show` parameter selects, in words."""
    action, _, scope = show.partition(":")
    if action in _MEMBER_ACTIONS and scope:
        return f"{_MEMBER_ACTIONS[action]} {scope_name(scope, schema)}"
    return _FILTERS.get(show, show.capitalize())


@register.simple_tag
def action_pill(change: dict[str, Any], schema: Schema) -> SafeString:
    tone, words = _ACTIONS[change["action"]]
    if name := scope_name(change["scope"], schema):
        words = f"{_MEMBER_ACTIONS[change['action']]} {name}"
    return format_html('<span class="pill pill-{}">{}</span>', tone, words)


@register.inclusion_tag("review/values.html")
def changed_values(
    change: dict[str, Any], schema: Schema, only: str = "", process: LoaderProcess | None = None
) -> dict[str, Any]:
    """A change's values, in the order of its type's properties. With a process, each links to its trace."""
    properties = schema.properties(change["type"])
    places = {slug: place for place, slug in enumerate([NAME, *properties])}
    is_member = bool(scope_name(change["scope"], schema))
    values = [
        value | {"prop": properties.get(value["slug"])}
        for value in sorted(change["values"], key=lambda value: places.get(value["slug"], len(places)))
        if only in ("", value["slug"]) and not (is_member and value["slug"] == TYPE_PATH)
    ]
    return {
        "values": values,
        "schema": schema,
        "is_update": change["action"] == UPDATE,
        "change": change,
        "process": process,
    }


@register.simple_tag
def source_row(process: LoaderProcess, row: int | None) -> str:
    """A link to the row in the step that brought it in, while that step is kept."""
    if not row:
        return ""
    if not process.results:
        return f"Row {process.sheets.label(row)}"
    step = next((number for number, step in enumerate(process.steps, 1) if step["name"] == PREPROCESSOR), 1)
    url = reverse("step-detail", args=[process.pk, step])
    query, label = row_query(row, process.sheets), process.sheets.label(row)
    return format_html('<a class="text-nowrap" href="{}?{}">Row {}</a>', url, query, label)


@register.filter
def movement(percent: float) -> str:
    return f"{percent:+,.1f}%".replace("-", "\N{MINUS SIGN}") if math.isfinite(percent) else "From zero"


@register.filter
def undo_question(process: LoaderProcess) -> str:
    """The confirmation of an undo, which says what it would do."""
    members = process.members
    deeds = [
        (process.counts["created"], "deletes {} that it created", "entity", "entities"),
        (process.counts["updated"], "puts back the earlier values of {}", "entity", "entities"),
        (process.counts["deleted"], "restores {} that it deleted", "entity", "entities"),
        (members["adds"], "takes out {} that it added", "member", "members"),
        (members["updates"], "puts back the earlier values of {}", "member", "members"),
        (members["deletes"], "restores {} that it removed", "member", "members"),
    ]
    said = [text.format(f"{count:,} {one if count == 1 else many}") for count, text, one, many in deeds if count]
    question = f"Undo this {process.kind.removesuffix('s')}?"
    later = [str(load).lower() for load in applied_since(process).filter(kind=LOAD).only("kind")]
    if kind_of(process).rewrite:
        return f"{question} The settings that it changed are put back, and so are the values, as far as they still fit."
    if not said:
        return f"{question} It changed no value that the catalog shows, but what it said is taken back."
    if later:
        came = f"{capfirst(listing(later))} came later. What {'it has' if len(later) == 1 else 'they have'} said stays"
        return f"{came}, and can be undone afterwards. {question} Otherwise that {listing(said)}."
    return f"{question} That {listing(said)}. Whatever has been changed since is left alone, and listed."


@register.filter
def by_action(tally: dict[str, int]) -> list[tuple[str, int]]:
    return [(CREATE, tally["adds"]), (UPDATE, tally["updates"]), (DELETE, tally["deletes"])]
