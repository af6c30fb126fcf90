"""A loader's fetches, the next times of a schedule, and the answer to any Test button."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.infra.outbound.terms import TransferFault
from loader_admin.services.events.queueing import queue_fetch
from loader_admin.services.fetching.running import require_address
from loader_admin.services.rules.loaders import definition_of
from loader_admin.services.transfers.connecting import pinned_key
from loader_admin.web.common.views import PageRequest, Routes, page_of
from loader_admin.web.editors.nodes import FieldNode
from loader_admin.web.transfers.tags import typed_times
from pipeline.definitions.base import Invalid

TRANSFERS_PER_PAGE = 25

urlpatterns = Routes(models.LoaderConfig)


def trial_result(request: HttpRequest, test: Callable[[], str]) -> HttpResponse:
    """Runs the test of a form's unsaved settings."""
    try:
        context = {"message": test(), "works": True}
    except Invalid as error:
        context = {"message": " ".join(problem.message for problem in error.problems)}
    except TransferFault as fault:
        context = {"message": fault.message}
    return render(request, "transfers/trial.html", context)


def history_of(request: HttpRequest, transfers: QuerySet[Any]) -> dict[str, Any]:
    """What transfers/history.html needs."""
    page = page_of(request, transfers, TRANSFERS_PER_PAGE)
    return {"page": page, "is_live": any(transfer.is_waiting for transfer in page)}


@urlpatterns.page("loaders/<int:pk>/fetches/", "config-fetches")
def fetches(request: PageRequest, config: models.LoaderConfig) -> HttpResponse:
    remote = definition_of(config).fetch
    history = history_of(request, config.fetches.prefetch_related("files__process"))
    loads = (file.process for fetch in history["page"] for file in fetch.files.all() if file.process)
    history["is_live"] |= any(process.is_active for process in loads)
    context = {"config": config, "remote": remote, "pinned_key": pinned_key(remote)}
    return render(request, "loaders/fetches.html", context | history)


@urlpatterns.button("loaders/<int:pk>/fetch/", "config-fetch", Role.OPERATOR)
def fetch_now(request: PageRequest, config: models.LoaderConfig) -> HttpResponse:
    require_address(config)
    queue_fetch(config.pk)
    return redirect("config-fetches", config.pk)


@urlpatterns.page("schedules/times/", "schedule-times")
def schedule_times(request: PageRequest) -> HttpResponse:
    root = FieldNode()
    for name, text in request.GET.items():
        root.at(name).text = str(text)
    group, key = ("deliver", "when") if "deliver" in root.children else ("fetch", "schedule")
    return render(request, "transfers/times.html", typed_times(root, group, key))
