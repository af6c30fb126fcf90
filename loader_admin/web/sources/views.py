"""The lists of disagreements between suppliers, and of the entities that people have deleted."""

import polars as pl
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import render

from loader_admin.models import DeletedRecord
from loader_admin.services.reports.sources import COMPARED_AT_ONCE, disagreements_from
from loader_admin.services.rules.loaders import loader_names
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.common.views import PageRequest, Routes, page_of
from pipeline.definitions.entity_types import ROOTS

urlpatterns = Routes()


@urlpatterns.page("disagreements/", "disagreement-list")
def disagreement_list(request: PageRequest) -> HttpResponse:
    start, slug, pair = (request.GET.get(key, "") for key in ("from", "property", "pair"))
    if "\0" in start:
        raise Http404
    schema = current_schema()
    compared = disagreements_from(start)
    chosen = compared.found.filter(slug=slug) if slug else compared.found
    if pair:
        chosen = chosen.filter(pl.concat_str("loader", "loader_other", separator=" ") == pair)
    page = page_of(request, range(chosen.height))
    properties = {slug: prop for root in reversed(ROOTS) for slug, prop in schema.properties_within(root).items()}
    by_pair = compared.tallies("loader", "loader_other")
    context = {
        "schema": schema,
        "names": loader_names(),
        "compared": compared,
        "shared": compared.records.height,
        "at_once": COMPARED_AT_ONCE,
        "by_property": [tally | {"prop": properties.get(tally["slug"])} for tally in compared.tallies("slug")],
        "by_pair": [tally | {"pair": f"{tally['loader']} {tally['loader_other']}"} for tally in by_pair],
        "page": page,
        "rows": compared.rows(chosen[list(page)], schema),
    }
    return render(request, "sources/disagreements.html", context)


@urlpatterns.page("deleted/", "deleted-list")
def deleted_list(request: PageRequest) -> HttpResponse:
    words = request.GET.get("search", "").replace("\0", "").lower().split()[:10]
    deleted = DeletedRecord.objects.filter(*(Q(search__contains=word) for word in words))
    page = page_of(
        request, deleted.only("scope", "federated_id", "name", "type_path").order_by("federated_id", "scope")
    )
    return render(request, "sources/deleted.html", {"page": page})
