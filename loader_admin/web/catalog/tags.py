"""Showing entities and their values, on any page."""

import json
import re
from urllib.parse import urlencode

from django import template
from django.http import QueryDict
from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString

from loader_admin.services.catalog.query import EntityFilter
from loader_admin.web.common.views import url_of
from pipeline.catalog.statements.text import PERSON
from pipeline.definitions.entity_types import SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import HEX, Schema, scope_of

register = template.Library()
register.simple_tag(url_of)

_WEB = ("http://", "https://")
_PICTURE = (
    '<a href="{0}" rel="noreferrer nofollow">'
    '<img src="{0}" alt="{1} {2}" loading="lazy" referrerpolicy="no-referrer"></a>'
)
_SWATCH = '<svg class="swatch" aria-hidden="true"><rect width="100%" height="100%" fill="#{0}"/></svg>{0}'


@register.simple_tag
def entity_url(scope: str, federated_id: str, route: str = "entity-detail", **more: str) -> str:
    """The entity's page, or another that is about it."""
    return reverse(route, query={"scope": scope, "id": federated_id, **more})


@register.filter
def source_title(loader: int | str, names: dict[int, str]) -> str:
    """A source by its loader's key."""
    return "Corrections" if int(loader) == PERSON else names.get(int(loader), "A deleted loader")


@register.simple_tag
def show_value(fragment: str | None, prop: PropertyDefinition | None, schema: Schema) -> SafeString:
    """A stored value's JSON text as people read it: with labels, units and links. Nothing for no value."""
    value = json.loads(fragment or "null", parse_float=str, parse_int=str)
    if value is None:
        return SafeString()
    if isinstance(value, bool):
        return escape("Yes" if value else "No")
    if isinstance(value, dict):
        return format_html("{value}\N{NO-BREAK SPACE}{unit}", **value)
    if prop and prop.picture and (pictures := _pictures(value if isinstance(value, list) else [value], prop)):
        return pictures
    if isinstance(value, list):
        members = ((_show_text(member, prop, schema),) for member in value)
        return format_html_join(" ", '<span class="value-member">{}</span>', members)
    return _show_text(value, prop, schema)


def _pictures(members: list[str], prop: PropertyDefinition) -> SafeString:
    """Nothing unless all are addresses. The browser loads them itself, and tells their hosts nothing of this page."""
    if not all(member.lower().startswith(_WEB) for member in members):
        return SafeString()
    numbered = ((member, prop.title, number) for number, member in enumerate(members, 1))
    return format_html('<span class="pictures">{}</span>', format_html_join("", _PICTURE, numbered))


@register.simple_tag
def grid_query(form: EntityFilter, *names: str) -> QueryDict:
    """The parts of the grid's address that have these names."""
    return form.changed(**{name: "" for name in form.query if name not in names})


def _show_text(text: str, prop: PropertyDefinition | None, schema: Schema) -> SafeString:
    if prop is None:
        return escape(text)
    if prop.type in SELECT_TYPES:
        return escape(next((option.title for option in schema.options(prop) if option.key == text), text))
    if prop.slug == HEX and re.fullmatch("[0-9a-f]{6}", text):
        return format_html(_SWATCH, text)
    if prop.target:
        return format_html('<a href="{}">{}</a>', _reference_url(prop.target, text), text)
    if prop.type in (PropertyType.URL, PropertyType.LIST) and text.lower().startswith(_WEB):
        return format_html('<a href="{0}" rel="noreferrer nofollow">{0}</a>', text)
    return escape(text)


def _reference_url(target: str, federated_id: str) -> str:
    if target == "custom-entity":
        # Each kind of custom entity has ids of its own, so there may be several.
        return f"{reverse('entity-list')}?{urlencode({'type': target, 'id': federated_id})}"
    return entity_url(scope_of(target), federated_id)
