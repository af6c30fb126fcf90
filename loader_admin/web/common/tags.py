"""Tags that every page of the console may use."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from pipeline.core.sheets import Sheets, shown_row

register = template.Library()


class Section(NamedTuple):
    """One link of the top bar."""

    label: str
    url_name: str
    icon: str


NAVIGATION = (
    Section("Home", "home", icon="home"),
    Section("Processes", "process-list", icon="activity"),
    Section("Catalog", "entity-list", icon="package"),
    Section("Loaders", "config-list", icon="file-import"),
    Section("Adapters", "adapter-list", icon="adjustments-horizontal"),
    Section("Exports", "export-list", icon="file-export"),
    Section("Notices", "notice-list", icon="bell"),
    Section("Types", "type-list", icon="sitemap"),
    Section("Option sets", "option-set-list", icon="list-details"),
)


@register.simple_tag
def icon(name: str, css_class: str = "") -> SafeString:
    """A decorative icon: the text or `aria-label` beside it carries the meaning."""
    sprite = static("vendor/tabler-icons/sprite.svg")
    return format_html('<svg class="icon {}" aria-hidden="true"><use href="{}#{}"/></svg>', css_class, sprite, name)


@register.simple_tag(takes_context=True)
def navigation(context: template.Context) -> list[dict[str, Any]]:
    """The sections, marking the one whose address the current page lies under."""
    path = context["request"].path
    links = []
    for section in NAVIGATION:
        url = reverse(section.url_name)
        is_current = path == url or (url != "/" and path.startswith(url))
        links.append({"label": section.label, "icon": section.icon, "url": url, "is_current": is_current})
    return links


@register.filter
def row_label(row: int, sheets: Sheets) -> str:
    """What follows the word `row`: its number, and its sheet if the table has several."""
    return sheets.label(row)


@register.filter
def row_query(row: int, sheets: Sheets) -> str:
    """The query by which a page of rows is asked for this one."""
    return urlencode(sheets.place(row))


@register.simple_tag
def row_heading(row: int, sheets: Sheets) -> SafeString:
    """A row's number in a grid, above the name of its sheet."""
    sheet = sheets.of(row)
    return format_html("{}<small>{}</small>" if sheet else "{}", str(shown_row(row)), sheet)
