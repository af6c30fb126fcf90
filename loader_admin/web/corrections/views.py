"""Correcting, creating, deleting and restoring entities, one at a time or all that a filter matches."""

from typing import Any

import polars as pl
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.cache import never_cache

from loader_admin.infra.access import Role
from loader_admin.models import KeptRecord, LoaderProcess, Record, Status
from loader_admin.models.processes import CORRECTION, DELETION, RESTORATION, UNLINKING
from loader_admin.services.catalog.records import IS_OPTION
from loader_admin.services.processes.filtering import catalog_filter
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.kinds.by_hand import start_by_hand
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.catalog.lists import fragments_of
from loader_admin.web.catalog.tags import entity_url
from loader_admin.web.catalog.views import requested_entity
from loader_admin.web.common.views import PageRequest, Routes, go_to, posted, posted_number, url_of
from loader_admin.web.corrections.forms import MatchesForm, NewEntityForm, ValuesForm
from loader_admin.web.editors.choices import loadable_types
from loader_admin.web.processes.views import follow
from pipeline.catalog.stored import NO_VALUES, text_fragment
from pipeline.definitions.base import Invalid
from pipeline.definitions.corrections import Correction, Entities, Unlinking
from pipeline.definitions.schema import NAME

_BY_HAND = (CORRECTION, DELETION, RESTORATION, UNLINKING)

urlpatterns = Routes(LoaderProcess.objects.filter(kind__in=_BY_HAND))


def _named(entity: KeptRecord) -> dict[str, Any]:
    return {"scope": entity.scope, "ids": [entity.federated_id]}


def _fragments(entity: KeptRecord) -> dict[str, str]:
    """The entity's name and values, with those that it has from its family."""
    family = Record.objects.filter(scope=entity.scope, federated_id=entity.parent).first() if entity.parent else None
    own, inherited = fragments_of(pl.Series([entity.data, family.data if family else NO_VALUES]))
    return inherited | own | {NAME: pl.select(text_fragment(pl.lit(entity.name))).item()}


def _wait_for(process: LoaderProcess, back: str = "") -> HttpResponse:
    return redirect(reverse("entity-applying", args=[process.pk], query={"back": back} if back else None))


@urlpatterns.form("entity/edit/", "entity-edit", Role.OPERATOR)
def edit(request: PageRequest) -> HttpResponse:
    entity, schema = requested_entity(request, Record), current_schema()
    fragments = _fragments(entity)
    properties = [prop for prop in schema.properties(entity.type_path).values() if not prop.archived]
    if entity.scope == "item" and Record.objects.filter(IS_OPTION, parent=entity.federated_id).exists():
        properties = [prop for prop in properties if prop.level == "family" or prop.slug in fragments]
    form = ValuesForm(posted(request), schema, _named(entity), [None, *properties], fragments)
    if form.is_valid() and not form.changed_values():
        messages.success(request, "Nothing has changed.")
        return redirect(entity_url(entity.scope, entity.federated_id))
    if process := form.start(request.user):
        return _wait_for(process)
    return render(request, "corrections/edit.html", {"entity": entity, "form": form})


@urlpatterns.form("entity/cell/", "entity-cell", Role.OPERATOR)
@never_cache
def cell(request: PageRequest) -> HttpResponse:
    """One cell of the catalog's grid: its value, its form, or the wait for the process that `process` names."""
    number = request.GET.get("process", "")[:18]
    # Before the entity, or a commit in between would show the old value as the saved one.
    process = LoaderProcess.objects.filter(pk=number).first() if number.isdecimal() else None
    entity, schema = requested_entity(request, Record), current_schema()
    slug = request.GET.get("property", "")
    prop = schema.properties(entity.type_path).get(slug)
    if prop is None and slug != NAME:
        raise Http404
    fragments = _fragments(entity)
    address = reverse("entity-cell", query={"scope": entity.scope, "id": entity.federated_id, "property": slug})
    form = ValuesForm(posted(request), schema, _named(entity), [prop], fragments, auto_id=f"cell-{entity.pk}-%s")
    if form.is_valid() and not form.changed_values():
        return redirect(address)
    if started := form.start(request.user):
        return redirect(f"{address}&process={started.pk}")
    form.fields[f"value-{slug}"].widget.attrs["autofocus"] = True
    context = {
        "entity": entity,
        "slug": slug,
        "prop": prop,
        "fragment": fragments.get(slug),
        "schema": schema,
        "address": address,
        "form": form if form.is_bound or "edit" in request.GET else None,
        "process": process,
    }
    return render(request, "corrections/cell.html", context)


@urlpatterns.form("entity/new/", "entity-new", Role.OPERATOR)
def new(request: PageRequest) -> HttpResponse:
    schema = current_schema()
    types = {kind.path: kind for kind in loadable_types(schema)}
    chosen = types.get(request.GET.get("type", ""))
    form = NewEntityForm(posted(request), schema, chosen.path) if chosen else None
    if form and (process := form.start(request.user)):
        return _wait_for(process)
    return render(request, "corrections/new.html", {"types": types.values(), "chosen": chosen, "form": form})


@urlpatterns.button("entity/change/", "entity-change", Role.OPERATOR)
def change(request: PageRequest) -> HttpResponse:
    """The buttons that need no form. The one that was pressed says what to do, and with which property or loader."""
    pressed = request.POST
    entity = requested_entity(request)
    named = _named(entity)
    wanted: Entities
    try:
        if "delete" in pressed or "restore" in pressed:
            kind, wanted = DELETION if "delete" in pressed else RESTORATION, Entities.parse(named)
        elif "unlink" in pressed:
            kind, wanted = UNLINKING, Unlinking.parse(named | {"loader": posted_number(request, "unlink")})
        else:
            loader, _, slug = pressed.get("take", "").partition(" ")
            edits = {key: pressed.getlist(key) for key in ("release", "keep")} | {
                "take": {slug: loader} if slug else {}
            }
            kind, wanted = CORRECTION, Correction.parse(named | edits)
    except Invalid:
        messages.error(request, "That cannot be read, so nothing has changed.")
        return redirect(entity_url(entity.scope, entity.federated_id))
    return _wait_for(start_by_hand(kind, wanted, request.user), request.GET.get("back", ""))


@urlpatterns.page("applying/<int:pk>/", "entity-applying")
@never_cache
def applying(request: PageRequest, process: LoaderProcess) -> HttpResponse:
    """Waits for a change by hand, and then goes back to its entity, or to Home if it came from there."""
    wanted = process.snapshot["request"]
    if process.is_active:
        return render(request, "corrections/applying.html", {"process": process})
    if process.status != Status.COMPLETED or "ids" not in wanted:
        return go_to(request, url_of(process))
    link = format_html('<a href="{}">See it, or undo it</a>', url_of(process))
    messages.success(request, format_html("Done: {}. {}", kind_of(process).title(process), link))
    is_from_home = request.GET.get("back") == "home"
    return go_to(
        request, reverse("home") if is_from_home else entity_url(wanted.get("scope", "item"), wanted["ids"][0])
    )


@urlpatterns.form("matches/", "entity-matches", Role.OPERATOR)
def matches(request: PageRequest) -> HttpResponse:
    """Corrects or deletes all that the filter in the address matches, after a review."""
    schema = current_schema()
    chosen = catalog_filter(request.GET, schema)
    query = chosen.query_string()
    if not chosen.is_valid() or set(request.GET) - set(chosen.fields):
        return redirect(reverse("entity-list") + query)
    form = MatchesForm(None if "delete" in request.POST else posted(request), schema, chosen.properties.values(), query)
    if "delete" in request.POST:
        return follow(start_by_hand(DELETION, Entities(filter=query), request.user))
    if process := form.start(request.user):
        return follow(process)
    context = {"form": form, "query": query, "total": chosen.selection.total()}
    return render(request, "corrections/matches.html", context)
