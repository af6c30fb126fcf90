"""Tags that every page of the console may use."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import template
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from pipeline.core.sheets import Sheets, shown_row

register = template.Library()


class Section(NamedTuple):
    """One link of the top bar. It leads to the first of its `pages`, which are its tabs, by their routes' names."""

    label: str
    icon: str
    pages: dict[str, str]


NAVIGATION = (
    Section("Home", "home", {"home": "Home"}),
    Section("Catalog", "package", {"entity-list": "Catalog"}),
    Section(
        "Suppliers", "file-import", {"config-list": "Suppliers", "adapter-list": "Adapters", "lookup-list": "Lookups"}
    ),
    Section("Processes", "activity", {"process-list": "Processes"}),
    Section("Exports", "file-export", {"export-list": "Exports"}),
    Section(
        "Settings",
        "settings",
        {
            "type-list": "Types",
            "option-set-list": "Option sets",
            "notice-list": "Notices",
            "user-list": "Users",
            "token-list": "API tokens",
        },
    ),
)
_FOR_ADMINS = ("user-list", "token-list")


@register.simple_tag
def icon(name: str, css_class: str = "") -> SafeString:
    """A decorative icon: the text or `aria-label` beside it carries the meaning."""
    sprite = static("vendor/tabler-icons/sprite.svg")
    return format_html('<svg class="icon {}" aria-hidden="true"><use href="{}#{}"/></svg>', css_class, sprite, name)


@register.simple_tag(takes_context=True)
def navigation(context: template.Context) -> list[dict[str, Any]]:
    """The sections, marking the one whose address the current page lies under."""
    current = _section_of(context["request"].path)
    return [
        {"label": one.label, "icon": one.icon, "url": reverse(next(iter(one.pages))), "is_current": one is current}
        for one in NAVIGATION
    ]


@register.simple_tag(takes_context=True)
def section_tabs(context: template.Context) -> list[dict[str, str]]:
    section = _section_of(context["request"].path)
    pages = section.pages.items() if section else ()
    return [
        {"label": label, "url": reverse(name)}
        for name, label in pages
        if name not in _FOR_ADMINS or context["can_administer"]
    ]


def _section_of(path: str) -> Section | None:
    for section in NAVIGATION:
        if any(path == url or (url != "/" and path.startswith(url)) for url in map(reverse, section.pages)):
            return section
    return None


@register.simple_block_tag
def table(content: str, css_class: str = "", scrolls: str = "") -> SafeString:
    """The table of any list. One that may be wider than its card `scrolls`, under that name."""
    return render_to_string("common/table.html", {"content": content, "css_class": css_class, "scrolls": scrolls})


@register.inclusion_tag("common/column.html", takes_context=True)
def column(context: template.Context, title: str, sort: str = "", css_class: str = "") -> dict[str, Any]:
    """A table's heading. With `sort`, it is a link that gives the page's `sort` that name, and then its opposite."""
    heading = {"title": title, "css_class": css_class}
    if not sort:
        return heading
    query = context["request"].GET.copy()
    order = {sort: "ascending", f"-{sort}": "descending"}.get(query.get("sort"), "")
    for cursor in ("page", "start", "after", "before"):
        query.pop(cursor, None)
    query["sort"] = f"-{sort}" if order == "ascending" else sort
    return heading | {"order": order, "url": f"?{query.urlencode()}"}


@register.filter
def percent(number: int | str | None) -> str:
    return f"{number}%" if isinstance(number, int) else ""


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
