"""The catalog's grid, with its filters, its columns and its saved views."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse

from loader_admin.infra.access import Role
from loader_admin.models import SavedView
from loader_admin.services.catalog.figures import option_counts
from loader_admin.services.catalog.query import EntityFilter
from loader_admin.services.processes.filtering import catalog_filter
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.catalog.lists import listing
from loader_admin.web.common.views import PageRequest, Routes, go_to
from pipeline.core.names import in_reading_order, quote
from pipeline.definitions.clauses import OPERATORS, WITHOUT_VALUE, Clause
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.definitions.schema import FEDERATED_ID, NAME

_MORE_FILTERS = ("property", "value", "id", "parent", "assortment", "project", "show", "missingSince")
# The fields of the forms that add a filter and that choose columns, which are no part of the grid's address.
_ON, _OPERATOR, _VALUES = "on", "operator", "given"
_OPTIONS_OFFERED = 300

urlpatterns = Routes(SavedView)


@urlpatterns.page("", "entity-list")
def entity_list(request: PageRequest) -> HttpResponse:
    form = catalog_filter(request.GET, current_schema())
    query = form.query_string()
    context: dict[str, Any] = {
        "form": form,
        "query": query,
        "is_empty": not any(form.totals.values()),
        "has_more_filters": any(request.GET.get(name) for name in _MORE_FILTERS),
        "views": [(view, _same_query(view.query, query)) for view in SavedView.objects.all()],
        "chips": _chips(form),
    }
    if not form.is_valid():
        return render(request, "catalog/list.html", context, status=400)
    selection = form.selection
    context |= {
        "is_filtered": selection.is_filtered or bool(selection.member_scope),
        "filterable": sorted(
            selection.fields.by_slug.values(), key=lambda prop: (prop.archived, prop.title.casefold())
        ),
    }
    return render(request, "catalog/list.html", context | listing(form))


def _same_query(one: str, other: str) -> bool:
    return dict(QueryDict(one[1:]).lists()) == dict(QueryDict(other[1:]).lists())


def _chips(form: EntityFilter) -> list[tuple[str, str]]:
    """Each filter in words, with the query string without it."""
    texts = [text for text in form.query.getlist("where") if text]
    words = form.selection.fields.in_words if form.is_valid() else None
    return [
        (
            words(Clause.parse(text.replace("\0", ""))) if words else text,
            form.query_string(where=[other for other in texts if other != text]),
        )
        for text in dict.fromkeys(texts)
    ]


def _grid_of(request: PageRequest) -> EntityFilter:
    """The grid from which a form was opened."""
    query = request.GET.copy()
    for name in (_ON, _OPERATOR, _VALUES):
        query.pop(name, None)
    return catalog_filter(query, current_schema())


def _back_to(request: PageRequest, query: str) -> HttpResponse:
    return go_to(request, reverse("entity-list") + query)


@urlpatterns.page("filter/", "entity-filter")
def add_filter(request: PageRequest) -> HttpResponse:
    """Asks what a property must be, and then goes back to the grid with that filter."""
    grid = _grid_of(request)
    prop = grid.selection.fields.by_slug.get(request.GET.get(_ON, "")) if grid.is_valid() else None
    if prop is None:
        return _back_to(request, grid.query_string())
    fields = grid.selection.fields
    operator, values = request.GET.get(_OPERATOR, ""), [text.strip() for text in request.GET.getlist(_VALUES)]
    context: dict[str, Any] = {"grid": grid, "prop": prop, "operator": operator, "values": [*values, "", ""][:2]}
    if operator in fields.operators(prop):
        try:
            clause = _clause(prop, operator, list(filter(None, values)))
            fields.test(clause)
        except ValueError as error:
            context["error"] = str(error)
        else:
            return _back_to(request, grid.query_string(where=[*grid.query.getlist("where"), str(clause)]))
    context["operators"] = [(each, OPERATORS[each]) for each in fields.operators(prop)]
    context["choices"] = _choices(grid, prop)
    context["has_more_choices"] = len(context["choices"]) == _OPTIONS_OFFERED
    return render(
        request, "catalog/filter_form.html" if "HX-Request" in request.headers else "catalog/filter.html", context
    )


def _clause(prop: PropertyDefinition, operator: str, values: list[str]) -> Clause:
    if operator in WITHOUT_VALUE:
        return Clause(prop.slug, operator)
    if len(values) < 1 + (operator == "between"):
        raise ValueError("Give both ends." if operator == "between" else "Give or tick a value.")
    is_ticked = prop.option_set or prop.type == PropertyType.BOOLEAN
    return Clause.parse(
        str(Clause(prop.slug, operator, tuple(values if is_ticked or operator == "between" else values[:1])))
    )


def _choices(grid: EntityFilter, prop: PropertyDefinition) -> list[tuple[str, str, int]]:
    """The key, title and count of each choice that finds something. Of very many, the most frequent."""
    titles = {option.key: option.title for option in grid.schema.options(prop)}
    if prop.type == PropertyType.BOOLEAN:
        titles = {"true": "Yes", "false": "No"}
    counts = option_counts(grid.selection, prop).most_common(_OPTIONS_OFFERED) if titles else []
    return sorted(
        ((key, titles[key], count) for key, count in counts if key in titles), key=lambda one: in_reading_order(one[1])
    )


@urlpatterns.page("columns/", "entity-columns")
def choose_columns(request: PageRequest) -> HttpResponse:
    grid = _grid_of(request)
    if not grid.is_valid():
        return _back_to(request, grid.query_string())
    if _ON in request.GET:
        return _back_to(request, grid.query_string(columns=",".join(request.GET.getlist(_VALUES)) or NAME))
    offered = {slug: prop for slug, prop in grid.selection.fields.by_slug.items() if slug not in (FEDERATED_ID, NAME)}
    shown = [column["prop"].slug for column in listing(grid)["table"]["columns"]]
    choices = [(offered[slug], slug in shown) for slug in dict.fromkeys([*shown, *offered])]
    return render(
        request, "catalog/columns.html", {"grid": grid, "choices": choices, "usual": grid.query_string(columns="")}
    )


@urlpatterns.button("views/", "view-save", Role.OPERATOR)
def save_view(request: PageRequest) -> HttpResponse:
    """Saves the grid in the address under a name, in place of any view of that name."""
    grid = _grid_of(request)
    query = grid.query_string()
    try:
        name = forms.CharField(max_length=100).clean(request.POST.get("name"))
    except forms.ValidationError:
        messages.error(request, "Give the view a name of at most 100 characters.")
        return _back_to(request, query)
    if grid.is_valid():
        _, is_new = SavedView.objects.update_or_create(name=name, defaults={"query": query})
        messages.success(
            request,
            f"The view {quote(name)} is {'saved' if is_new else 'replaced'}. To share it, send this page's address.",
        )
    return _back_to(request, query)


@urlpatterns.button("views/<int:pk>/delete/", "view-delete", Role.OPERATOR)
def delete_view(request: PageRequest, view: SavedView) -> HttpResponse:
    view.delete()
    messages.success(request, f"The view {quote(view.name)} is deleted.")
    return _back_to(request, view.query)
