"""The first page, with every loader and how the latest loads went, and the health check."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from loader_admin.infra.access import View
from loader_admin.models import EntityType, Expectation, Status
from loader_admin.services.assist.guided.files import unfinished_feeds
from loader_admin.services.processes.overview import daily_outcomes, listed, loader_rows, oldest_first
from loader_admin.services.reports.sources import contested_corrections
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.transfers.overview import in_trouble
from loader_admin.web.common.charts import Chart, ChartBar, Series
from loader_admin.web.common.views import PageRequest, Routes

RECENT_PROCESSES = 6
WAITING_FILES = 50
CONTESTED_ENTITIES = 10
CHART_DAYS = 14

urlpatterns = Routes()


@urlpatterns.page("", "home")
def home(request: PageRequest) -> HttpResponse:
    loaders = loader_rows()
    recent = list(listed()[:RECENT_PROCESSES])
    shown = [*recent, *(last for _, last, _ in loaders if last)]
    schema = current_schema()
    contested, has_more_contested = contested_corrections(schema, CONTESTED_ENTITIES)
    context = {
        "schema": schema,
        "contested": contested,
        "has_more_contested": has_more_contested,
        "names": {loader.pk: loader.name for loader, _, _ in loaders},
        "loaders": loaders,
        "waiting": unfinished_feeds()[:WAITING_FILES],
        # Those of a loader are in its row.
        "reviews": oldest_first(listed().filter(status=Status.AWAITING_REVIEW, config=None))[:WAITING_FILES],
        "troubles": in_trouble(),
        "late": [one for one in Expectation.objects.select_related("config") if one.is_late],
        "recent": recent,
        "chart": _outcomes(),
        "is_live": any(process.is_active for process in shown),
    }
    return render(request, "home/home.html", context)


def _outcomes() -> Chart:
    series = [Series("completed", "good"), Series("failed", "bad"), Series("cancelled or unfinished", "plain")]
    bars = [
        ChartBar(
            f"{day.day} {day:%b}" if day.day == 1 or not place else str(day.day),
            f"{day.day} {day:%B}",
            [counts[outcome] for outcome in ("completed", "failed", "other")],
        )
        for place, (day, counts) in enumerate(daily_outcomes(CHART_DAYS).items())
    ]
    return Chart(f"Outcomes of the last {len(bars)} days", series, bars, shows_totals=True)


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """For load balancers: whether the database answers."""
    try:
        EntityType.objects.exists()
    except (DatabaseError, InterfaceError):
        return JsonResponse({"status": "unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


def health_first(get_response: View) -> View:
    """The first middleware. A load balancer asks by address and over http, which the others refuse or redirect."""

    def answer(request: HttpRequest) -> HttpResponseBase:
        return health(request) if request.path == reverse("health") else get_response(request)

    return answer
