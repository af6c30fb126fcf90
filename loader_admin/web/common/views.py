"""What all views share: how one gets its address and its rights, and what it asks of a request."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_POST

from loader_admin import models
from loader_admin.infra.access import Role, View, requires
from loader_admin.infra.errors import Refused

Listed = TypeVar("Listed")
Rows = type[Model] | QuerySet[Any] | None
Decorator = Callable[[View], View]

_PAGES: dict[type[Model], str] = {
    models.Adapter: "adapter-edit",
    models.Assortment: "assortment-detail",
    models.EntityType: "type-detail",
    models.Feed: "feed-detail",
    models.LoaderConfig: "config-edit",
    models.LoaderProcess: "process-detail",
    models.Lookup: "lookup-edit",
    models.OptionSet: "option-set-detail",
    models.Project: "project-detail",
    models.Recipient: "notice-edit",
    models.SavedExport: "export-edit",
    User: "user-edit",
}


class PageRequest(HttpRequest):
    """The request of a view in `Routes`, whose user is signed in."""

    user: User


class Routes(list[URLPattern]):
    """An area's `urlpatterns`, which its views join by a decorator that says who may use them.

    In place of an address's `pk`, a view is given that one of the `rows`, or of those that its route names as `of`.
    """

    def __init__(self, rows: Rows = None) -> None:
        self._rows = rows

    def page(self, route: str, name: str, write: Role | None = None, of: Rows = None) -> Decorator:
        """A page for every role. With `write`, that role may post to it."""
        return self._adding(route, name, of, requires(write=write))

    def form(self, route: str, name: str, role: Role, of: Rows = None) -> Decorator:
        """A page that is only for those who may post to it."""
        return self._adding(route, name, of, requires(role, role))

    def button(self, route: str, name: str, role: Role, of: Rows = None) -> Decorator:
        """A view that only takes a POST. If it raises `Refused`, its row's page says why."""
        return self._adding(route, name, of, lambda view: requires(write=role)(require_POST(view)))

    def _adding(self, route: str, name: str, of: Rows, guard: Decorator) -> Decorator:
        def add(view: View) -> View:
            rows = self._rows if of is None else of
            self.append(path(route, guard(_given_row(view, rows) if "<int:pk>" in route else view), name=name))
            return view

        return add


def _given_row(view: View, rows: Any) -> View:
    @wraps(view)
    def with_row(request: HttpRequest, pk: int, **kwargs: int) -> HttpResponseBase:
        row = get_object_or_404(rows, pk=pk)
        try:
            return view(request, row, **kwargs)
        except Refused as refusal:
            if request.method != "POST":
                raise
            messages.error(request, str(refusal))
            return go_to(request, url_of(row, request.GET))

    return with_row


def url_of(row: Model, query: QueryDict | None = None) -> str:
    """The address of the page that shows a row."""
    if isinstance(row, models.Delivery):
        return reverse("export-deliveries", args=[row.export_id])
    if isinstance(row, models.Property):
        row = row.entity_type
    elif isinstance(row, models.Option):
        row = row.option_set
    return reverse(_PAGES[type(row)], args=[row.pk], query=query)


def go_to(request: HttpRequest, address: str) -> HttpResponse:
    """A redirect of the whole page, also where htmx has asked for a part of it."""
    if "HX-Request" not in request.headers:
        return redirect(address)
    # Kept, this empty answer would stand in for the page at the same address.
    return HttpResponse(headers={"HX-Redirect": address, "Cache-Control": "no-store"})


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to, if the request is a POST."""
    return request.POST if request.method == "POST" else None


def posted_number(request: HttpRequest, field: str) -> int:
    """The number in a hidden field, or 0."""
    digits = request.POST.get(field, "")[:9]
    return int(digits) if digits.isdecimal() else 0


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    """The page that the request asks for, of anything that has a length and slices."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def numbered(listed: list[Listed], number: int) -> Listed:
    """The one that an address names by its number, from 1."""
    if not 1 <= number <= len(listed):
        raise Http404
    return listed[number - 1]
