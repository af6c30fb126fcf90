"""A cell's trace. The side panel of js/trace.js shows a part of these same pages."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render

from loader_admin.infra.access import Role, role_of
from loader_admin.models import LoaderProcess, Status
from loader_admin.services.reports.traces import CellTrace, NotFromACell, Pruned, Untraceable, trace_cell, trace_value
from loader_admin.web.common.views import PageRequest, Routes
from loader_admin.web.trace.rule_links import link_to
from pipeline.core.files import NewerFormat
from pipeline.inspect.trace.replay import Address, Hop

_STATUS = {NotFromACell: 200, Pruned: 410}

urlpatterns = Routes(LoaderProcess)


def _number(request: PageRequest, key: str) -> int | None:
    text = request.GET.get(key)
    if text is not None and not re.fullmatch("[0-9]{1,10}", text):
        raise Http404
    return None if text is None else int(text)


@urlpatterns.page("processes/<int:pk>/steps/<int:number>/trace/", "cell-trace")
def cell_trace(request: PageRequest, process: LoaderProcess, number: int) -> HttpResponse:
    address = Address(number - 1, request.GET.get("column", ""), _number(request, "rules"))
    return _page(request, partial(trace_cell, process, _number(request, "row") or 0, address))


@urlpatterns.page("catalog/trace/", "value-trace")
def value_trace(request: PageRequest) -> HttpResponse:
    scope, record_id = request.GET.get("scope", "item"), request.GET.get("id", "")
    if "\0" in scope + record_id:
        raise Http404
    slug = request.GET.get("property", "")
    return _page(
        request, partial(trace_value, scope, record_id, slug, _number(request, "process"), _number(request, "source"))
    )


def _page(request: PageRequest, find: Callable[[], CellTrace]) -> HttpResponse:
    try:
        found = find()
    except Untraceable as error:
        context = {"reason": str(error), "process": error.process, "undos": error.undos}
        return render(request, "trace/unavailable.html", context, status=_STATUS.get(type(error), 404))
    except NewerFormat as error:
        return render(request, "trace/unavailable.html", {"reason": str(error)}, status=409)
    return render(request, "trace/detail.html", _context(found, role_of(request.user) or Role.VIEWER))


def _context(found: CellTrace, role: Role) -> dict[str, Any]:
    process, trace = found.process, found.trace
    link = cache(partial(link_to, process=process, then=found.rules, role=role))

    def drawn(hop: Hop) -> dict[str, Any]:
        reasons = [(reason, reason.place and link(reason.place)) for reason in hop.reasons]
        return {"hop": hop, "title": process.steps[hop.step]["name"], "reasons": reasons}

    return {
        "found": found,
        "process": process,
        "undos": found.undos,
        "hops": list(map(drawn, trace.hops)),
        "later": list(map(drawn, trace.later)),
        "schema": found.rules.schema,
        "prop": found.rules.vocabulary.labels().live(found.address.column),
        "step_name": process.steps[found.address.step]["name"],
        "undone_by": process.undos.filter(status=Status.COMPLETED).first(),
    }
