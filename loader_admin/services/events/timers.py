"""Schedules, and the expectation of a loader's next file."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.timesince import timesince

from loader_admin.models import Expectation, Feed, LoaderConfig, Schedule
from loader_admin.services.events.announcing import RECOVERED, Event, announce_fault, end_fault
from loader_admin.services.events.queueing import queue_delivery, queue_fetch
from loader_admin.services.jobs.kind import Attempt, JobKind
from pipeline.core.issues import IssueKind
from pipeline.definitions.notice import EventType
from pipeline.definitions.timing import duration_of, times_of

Timer = TypeVar("Timer", Schedule, Expectation)
_AFTER_A_FAULT = timedelta(minutes=1)


def coming_times(cron: str, time_zone: str | None, after: datetime | None = None) -> Iterator[datetime]:
    return times_of(cron, time_zone or settings.TIME_ZONE, after or timezone.now())


def set_schedule(cron: str | None, time_zone: str | None, **owner: Any) -> None:
    """Keep the schedule of a loader or an export in step with its rules. One that is the same stays due as it was."""
    stored = Schedule.objects.filter(**owner)
    if cron is None:
        for schedule in stored:
            schedule.delete()
    elif not stored.filter(cron=cron, time_zone=time_zone or "").exists():
        fields = {"cron": cron, "time_zone": time_zone or "", "due_at": next(coming_times(cron, time_zone))}
        Schedule.objects.update_or_create(**owner, defaults=fields | {"is_claimed": False})


def set_expectation(config: LoaderConfig, every: str | None) -> None:
    stored = Expectation.objects.filter(config=config).first()
    if every is None:
        if stored:
            stored.delete()
    elif stored:
        if stored.every != duration_of(every):
            _expect(config, duration_of(every), stored.since)
    else:
        last = config.feeds.first()
        _expect(config, duration_of(every), last.created_at if last else timezone.now())


def note_arrival(config: LoaderConfig, feed: Feed) -> None:
    """A file is being loaded. An old one that is loaded again is no news."""
    if expectation := Expectation.objects.filter(config=config, since__lt=feed.created_at).first():
        _expect(config, expectation.every, feed.created_at)
        event = _event(expectation, RECOVERED, f"{config.name}: a file has come again", f"It is {feed.filename}.")
        end_fault(_subject(expectation), event)


def _expect(config: LoaderConfig, every: timedelta, since: datetime) -> None:
    fields = {"every": every, "since": since, "due_at": since + every, "is_claimed": False}
    Expectation.objects.update_or_create(config=config, defaults=fields)


class TimerJob(JobKind[Timer]):
    """Brief work that only writes rows."""

    runs_in_sweeper = True

    def fail(self, attempt: Attempt[Timer], fault: IssueKind, cause: str) -> None:
        attempt.release(timezone.now() + _AFTER_A_FAULT)


class ScheduleJob(TimerJob[Schedule]):
    """Queues a fetch or a delivery. The next time counts from now, so after downtime it runs once."""

    model = Schedule

    @transaction.atomic
    def run(self, attempt: Attempt[Schedule]) -> None:
        schedule = attempt.job
        assert schedule.due_at
        # This machine's clock may be behind the database's.
        after = max(timezone.now(), schedule.due_at)
        attempt.release(next(coming_times(schedule.cron, schedule.time_zone, after)))
        if schedule.config_id:
            queue_fetch(schedule.config_id)
        elif schedule.export_id:
            queue_delivery(schedule.export_id, is_demanded=True)


class ExpectationJob(TimerJob[Expectation]):
    """Says that a file is late."""

    model = Expectation

    @transaction.atomic
    def run(self, attempt: Attempt[Expectation]) -> None:
        expectation = attempt.job
        attempt.release()
        waited = timesince(expectation.since).replace("\N{NO-BREAK SPACE}", " ")
        line = f"No new file has come for {waited}. One is expected every {expectation.config.stored['expectEvery']}."
        event = _event(expectation, EventType.LATE, f"{expectation.config.name}: the next file is late", line)
        announce_fault(_subject(expectation), expectation.since.isoformat(), event)


def _subject(expectation: Expectation) -> str:
    return f"late-{expectation.config_id}"


def _event(expectation: Expectation, event_type: str, title: str, line: str) -> Event:
    config = expectation.config
    data = {"kind": "late", "config": config.name, "since": expectation.since.isoformat(), "message": line}
    page = ("config-fetches", config.pk)
    return Event(type=event_type, title=title, lines=[line], page=page, data=data, config_id=config.pk)
