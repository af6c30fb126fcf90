"""Showing transfers and schedules."""

from datetime import datetime
from itertools import islice
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from loader_admin.models import Outcome, Schedule, Transfer
from loader_admin.services.events.timers import coming_times
from loader_admin.web.editors.nodes import FieldNode
from loader_admin.web.transfers.forms import read_timing
from pipeline.definitions.base import Definition, Invalid
from pipeline.definitions.remote import CHANGED
from pipeline.definitions.timing import Cron, TimeZone

register = template.Library()
TIMES_SHOWN = 3
_TONES = {Outcome.DONE: "good", Outcome.FAILED: "bad", Outcome.HELD: "warn", Outcome.WAITING: "info"}


class TypedSchedule(Definition):
    """A form's schedule on its own, so that it can be judged while the rest is unfinished."""

    cron: Cron
    time_zone: TimeZone | None = None


@register.simple_tag
def outcome_pill(transfer: Transfer) -> SafeString:
    tone, label = _TONES.get(Outcome(transfer.outcome), "plain"), transfer.get_outcome_display()
    if transfer.is_waiting and transfer.failed_tries:
        tone, label = "warn", "Trying again"
    elif transfer.is_waiting and transfer.is_claimed:
        label = "Running"
    return format_html('<span class="pill pill-{}">{}</span>', tone, label)


@register.inclusion_tag("transfers/times.html")
def typed_times(root: FieldNode, group: str, key: str) -> dict[str, Any]:
    """The next times of the schedule that a form holds."""
    try:
        cron = read_timing(root, group, key)
        if cron in (None, CHANGED):
            return {}
        typed = TypedSchedule.parse({"cron": cron, "timeZone": root.at(f"{group}.timeZone").text or None})
    except Invalid as error:
        return {"problem": error.problems[0].message}
    return {"times": list(map(_in_words, islice(coming_times(typed.cron, typed.time_zone), TIMES_SHOWN)))}


@register.filter
def next_time(schedule: Schedule) -> str:
    return _in_words(next(coming_times(schedule.cron, schedule.time_zone)))


def _in_words(time: datetime) -> str:
    return f"{time:%a} {time.day} {time:%b, %H:%M %Z}"
