from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from django.utils import timezone

from loader_admin.models import Expectation, Fetch, LoaderProcess, Schedule
from loader_admin.services.processes import actions
from loader_admin.services.rules.loaders import LOADERS
from pipeline.definitions.timing import times_of
from tests.loader_admin.transfers import listen, prices, told, work
from tests.loading import configure, load

NIGHTLY = {"url": "file:///feeds/prices.csv", "schedule": "0 5 * * *", "timeZone": "Europe/Berlin"}


def in_utc(cron, after, count):
    times = times_of(cron, "Europe/Berlin", datetime.fromisoformat(after).replace(tzinfo=UTC))
    return [f"{time.astimezone(UTC):%d %H:%M}" for time in islice(times, count)]


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("0 5 * * *", "2027-03-27T00:00", ["27 04:00", "28 03:00", "29 03:00"]),
        ("0 5 * * *", "2027-10-30T00:00", ["30 03:00", "31 04:00", "01 04:00"]),
        # 02:30 does not exist on 28 March, and comes twice on 31 October.
        ("30 2 * * *", "2027-03-27T00:00", ["27 01:30", "28 01:00", "29 00:30"]),
        ("30 2 * * *", "2027-10-30T00:00", ["30 00:30", "31 00:30", "01 01:30"]),
        ("0 * * * *", "2027-03-27T23:30", ["28 00:00", "28 01:00", "28 02:00"]),
        ("0 * * * *", "2027-10-30T23:30", ["31 00:00", "31 01:00", "31 02:00"]),
    ],
)
def test_a_schedule_is_right_across_both_changes_of_the_clock(cron, after, expected):
    assert in_utc(cron, after, 3) == expected
    # As the sweeper asks: anew, a moment after each time.
    moment, stepped = datetime.fromisoformat(after).replace(tzinfo=UTC), []
    for _ in expected:
        moment = next(times_of(cron, "Europe/Berlin", moment + timedelta(seconds=1))).astimezone(UTC)
        stepped.append(f"{moment:%d %H:%M}")
    assert stepped == expected


def test_within_the_repeated_hour_a_time_that_has_been_does_not_come_again():
    assert in_utc("30 2 * * *", "2027-10-31T01:10", 1) == ["01 01:30"]


def test_after_downtime_a_schedule_runs_once(products):
    configure(fetch=NIGHTLY)
    Schedule.objects.update(due_at=timezone.now() - timedelta(days=9))
    work(Schedule)
    assert Fetch.objects.count() == 1
    assert timezone.now() < Schedule.objects.get().due_at <= timezone.now() + timedelta(hours=25)


def test_a_schedule_follows_its_loader(products):
    config = configure(fetch=NIGHTLY)
    missed = timezone.now() - timedelta(minutes=1)
    Schedule.objects.update(due_at=missed)
    configure(fetch=NIGHTLY, onRowError="skip")
    assert Schedule.objects.get().due_at == missed
    configure(fetch=NIGHTLY | {"schedule": "15 7 * * *", "timeZone": "utc"})
    assert f"{Schedule.objects.get().due_at:%H:%M}" == "07:15"
    assert "fetch" not in LOADERS.duplicate(config, None).definition
    configure()
    assert not Schedule.objects.exists()


def test_a_late_file_is_told_once_and_shown_until_a_new_one_comes(products, client, viewer):
    listen("late")
    client.force_login(viewer)
    old = load(prices(5))
    type(old.feed).objects.update(created_at=timezone.now() - timedelta(days=8))
    configure(expectEvery="9d")
    work()
    assert told() == [] and "Late" not in client.get("/").text

    for every in ("7d", "6 days"):
        configure(expectEvery=every)
        work()
    actions.rerun(LoaderProcess.objects.get(), None)
    work()
    assert told() == ["late"] and "No new file has come for 1\xa0week, 1\xa0day" in client.get("/").text

    load(prices(6))
    assert told() == ["late", "recovered"] and "Late" not in client.get("/").text
    assert Expectation.objects.get().due_at > timezone.now() + timedelta(days=5)
