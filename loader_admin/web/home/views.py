"""The first page: every loader, and how the latest loads went."""

from collections import Counter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from loader_admin.infra.access import requires
from loader_admin.services.assist.guided import unfinished_feeds
from loader_admin.services.processes.overview import daily_outcomes, listed, loader_rows

RECENT_PROCESSES = 6
WAITING_FILES = 50
CHART_DAYS = 14


@requires()
def home(request: HttpRequest) -> HttpResponse:
    loaders = loader_rows()
    recent = list(listed()[:RECENT_PROCESSES])
    days = daily_outcomes(CHART_DAYS)
    shown = [*recent, *(last for _, last, _ in loaders if last)]
    context = {
        "loaders": loaders,
        "waiting": unfinished_feeds()[:WAITING_FILES],
        "recent": recent,
        "days": list(days.items()),
        "totals": sum(days.values(), Counter()),
        "most_in_a_day": max(outcomes.total() for outcomes in days.values()),
        "is_live": any(process.is_active for process in shown),
    }
    return render(request, "home/home.html", context)


urlpatterns = [path("", home, name="home")]
