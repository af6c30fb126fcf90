"""When something is due: a cron schedule in a time zone, or a length of time."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator

from pipeline.core.names import did_you_mean, quote
from pipeline.definitions.base import Name

_CRON_FIELDS = 5
_DURATION = re.compile(r"([0-9]{1,4}) ?(s|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)", re.IGNORECASE)
_DURATION_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def times_of(cron: str, time_zone: str, after: datetime) -> Iterator[datetime]:
    """A schedule's coming times, in its time zone.

    A time that the change to summer time skips comes at that change, and one that comes twice in autumn counts once.
    """
    # Times of one zone compare by the clock on the wall, which repeats an hour.
    moment = after.astimezone(UTC)
    return (time for time in CronSim(cron, after.astimezone(ZoneInfo(time_zone))) if time.astimezone(UTC) > moment)


def check_cron(text: str) -> str:
    fields = text.split()
    advice = 'Write minute, hour, day, month and weekday, as in "0 5 * * 1-5" for 05:00 from Monday to Friday.'
    if len(fields) != _CRON_FIELDS:
        raise ValueError(f"{quote(text)} is not a schedule. {advice}")
    try:
        next(times_of(text, "UTC", datetime.now(UTC)))
    except CronSimError as error:
        raise ValueError(f"{quote(text)} is not a schedule: {str(error).lower()}. {advice}") from None
    except StopIteration:
        raise ValueError(f"The schedule {quote(text)} never comes round.") from None
    return " ".join(fields)


def _check_time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (LookupError, ValueError, OSError):
        zones = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() in zones:
        return zones[name.lower()]
    hint = did_you_mean(name, zones.values()) or " Write it like Europe/Berlin."
    raise ValueError(f"{quote(name)} is not a time zone.{hint}")


def duration_of(text: str) -> timedelta:
    found = _DURATION.fullmatch(text)
    if not found or not int(found[1]):
        raise ValueError(f"{quote(text)} is not a length of time. Write it like 36h, 7d or 2w.")
    return timedelta(**{_DURATION_UNITS[found[2][0].lower()]: int(found[1])})


def _check_duration(text: str) -> str:
    duration_of(text)
    return text


Cron = Annotated[Name, AfterValidator(check_cron)]
TimeZone = Annotated[Name, AfterValidator(_check_time_zone)]
Duration = Annotated[Name, AfterValidator(_check_duration)]
