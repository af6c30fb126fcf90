"""Processes in lists and in sums."""

from collections import Counter, defaultdict
from datetime import date, datetime, time, timedelta

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import TruncDate
from django.utils import timezone

from loader_admin.models import LoaderConfig, LoaderProcess, Status


def listed() -> QuerySet[LoaderProcess]:
    """Processes for a list, without the columns that grow with the schema or the file."""
    large = ("snapshot", "source", "headers", "baseline", "feed__column_mappings")
    return LoaderProcess.objects.select_related("feed").defer(*large)


def oldest_first(reviews: QuerySet[LoaderProcess]) -> QuerySet[LoaderProcess]:
    """Reviews in the order in which their files came, and are to be approved."""
    return reviews.order_by("feed_id", "pk")


def loader_rows() -> list[tuple[LoaderConfig, LoaderProcess | None, list[int]]]:
    """Each loader with its latest process, and the ids of its loads that wait for review."""
    latest = Subquery(LoaderProcess.objects.filter(config=OuterRef("pk")).values("pk")[:1])
    latest_ids = LoaderConfig.objects.annotate(latest=latest).values("latest")
    last = {process.config_id: process for process in listed().filter(pk__in=latest_ids)}
    waiting = defaultdict(list)
    reviews = oldest_first(LoaderProcess.objects.filter(status=Status.AWAITING_REVIEW))
    for config_id, pk in reviews.values_list("config", "pk"):
        waiting[config_id].append(pk)
    return [(loader, last.get(loader.pk), waiting[loader.pk]) for loader in LoaderConfig.objects.only("name")]


def daily_outcomes(days: int) -> dict[date, Counter[str]]:
    """How many of each day's processes have completed, have failed, or did neither. Today comes last."""
    first = timezone.localdate() - timedelta(days - 1)
    outcomes: dict[date, Counter[str]] = {first + timedelta(offset): Counter() for offset in range(days)}
    started = LoaderProcess.objects.filter(created_at__gte=timezone.make_aware(datetime.combine(first, time.min)))
    by_day = started.annotate(day=TruncDate("created_at")).values_list("day", "status").annotate(Count("pk"))
    for day, status, count in by_day:
        outcome = status.lower() if status in (Status.COMPLETED, Status.FAILED) else "other"
        outcomes.setdefault(day, Counter())[outcome] += count
    return outcomes
