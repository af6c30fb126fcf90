"""The fields of an address with a schedule, which a loader's fetch and an export's delivery share."""

import re
from calendar import day_name
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.conf import settings

from loader_admin.infra.secrets import secrets_for
from loader_admin.services.transfers.connecting import pinned_key
from loader_admin.web.editors.nodes import FieldNode
from pipeline.definitions.base import Invalid
from pipeline.definitions.remote import CHANGED, Remote

_OWN_CRON = "cron"
_HOURLY = "0 * * * *"
_DAYS_OF = {"daily": "*", "weekdays": "1-5"}
_AT_A_TIME = re.compile(r"([0-9]{1,2}) ([0-9]{1,2}) \* \* (\*|1-5|[0-6])")
_TIME = re.compile(r"([01]?[0-9]|2[0-3])[:.]([0-5][0-9])")
_USUAL_TIME = "05:00"
RHYTHMS = {
    "": "Only by hand",
    CHANGED: "Whenever the catalog changes",
    "hourly": "Every hour",
    "daily": "Every day",
    "weekdays": "Monday to Friday",
    "weekly": "Once a week",
    _OWN_CRON: "By a cron schedule",
}
# By cron's numbers, in which Sunday is 0.
_WEEKDAYS = {str(number % 7): name for number, name in enumerate(day_name, start=1)}


def show_timing(root: FieldNode, when: str | None) -> None:
    """Fill the fields that stand for a schedule, as the plainest choice that spells it."""
    timing = root.at("timing")
    timing.at("time").text = _USUAL_TIME
    if found := _AT_A_TIME.fullmatch(when or ""):
        minute, hour, days = found.groups()
        timing.at("every").text = next((every for every, own in _DAYS_OF.items() if own == days), "weekly")
        timing.at("time").text = f"{int(hour):02}:{int(minute):02}"
        timing.at("weekday").text = days if days in _WEEKDAYS else ""
    elif when in (None, CHANGED, _HOURLY):
        timing.at("every").text = "hourly" if when == _HOURLY else when or ""
    else:
        timing.at("every").text = _OWN_CRON


def read_timing(root: FieldNode, group: str, key: str) -> str | None:
    """The reverse of `show_timing`. A cron schedule of the user's own stands in the field of the key itself."""
    timing = root.at("timing")
    every = timing.at("every").text
    if every in ("", _OWN_CRON):
        cron = root.at(f"{group}.{key}").text
        if every and not cron:
            raise Invalid.at("Write the schedule, or choose another way above.", group, key)
        return cron if every else None
    if every in (CHANGED, "hourly"):
        return CHANGED if every == CHANGED else _HOURLY
    time = _TIME.fullmatch(timing.at("time").text.strip())
    if not time:
        raise Invalid.at("Give the time of day, as in 05:00.", group, key)
    return f"{int(time[2])} {int(time[1])} * * {_DAYS_OF.get(every) or timing.at('weekday').text or '1'}"


def remote_in(root: FieldNode, data: dict[str, Any], group: str, key: str) -> dict[str, Any] | None:
    """A form's address with its schedule under `key`. Without an address it is none, whatever else is filled in."""
    if not root.at(f"{group}.url").text.strip():
        return None
    return data[group] | {key: read_timing(root, group, key)}


def remote_offers(remote: Remote | None, sealed: str, *, follows_changes: bool = False) -> dict[str, Any]:
    """What transfers/remote.html needs."""
    return {
        "remote_secrets": list(secrets_for(remote, sealed)) if remote else [],
        "pinned_key": pinned_key(remote),
        "rhythms": {key: label for key, label in RHYTHMS.items() if follows_changes or key != CHANGED},
        "weekdays": _WEEKDAYS,
        "time_zones": _time_zones(),
        "server_time_zone": settings.TIME_ZONE,
    }


@cache
def _time_zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/"))
