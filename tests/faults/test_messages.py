"""A message only wakes a worker, so the broker may lose it, repeat it or refuse it."""

import sqlite3
from contextlib import closing

from tests.faults.site import COMPARING, PARSING, feed, items
from tests.serving import CASE_CONFIG


def test_a_lost_message_is_sent_again(site):
    site.open()
    site.hold(PARSING, feed(5, 1))
    site.send_message(100)  # a busy worker may have asked Redis for one more
    number = site.upload(feed(5, 2))
    assert site.lose_messages()
    site.gate.open()
    assert site.reaches(number)["counts"]["updated"] == 5


def test_a_repeated_message_runs_nothing_twice(site):
    site.open(CASE_CONFIG | {"name": "other"}, workers=2)
    number, _ = site.hold(COMPARING, feed(250, 1))
    site.send_message(number)
    site.send_message(number + 100)
    # The idle worker takes messages in order, so it has seen both by the time that it starts on this load.
    later = site.upload(feed(250, 2), "other")
    assert site.reaches(later)["counts"]["created"] == 250
    site.gate.open()
    assert site.reaches(number)["counts"]["updated"] == 250
    site.send_message(number)
    assert site.load(feed(250, 1))["counts"]["unchanged"] == 250
    assert (site.stored(number, "attempt"), site.process(number)["counts"]["updated"]) == (1, 250)


def test_an_upload_is_kept_while_the_embedded_broker_refuses_it(site):
    site.environment.pop("CELERY_BROKER_URL", None)
    site.open()
    with closing(sqlite3.connect(site.data / "broker.sqlite3", timeout=30)) as broker:
        broker.execute("CREATE TRIGGER down BEFORE INSERT ON kombu_message BEGIN SELECT RAISE(FAIL, 'down'); END")
        number = site.upload(feed(5, 1))
        assert f"Process {number} is waiting for the broker" in site.log.read_text()
        broker.execute("DROP TRIGGER down")
    assert site.reaches(number)["status"] == "COMPLETED"
    assert site.catalog() == items(5, 1)


def test_an_upload_is_kept_while_the_embedded_broker_hangs(site):
    site.environment.pop("CELERY_BROKER_URL", None)
    site.open()
    assert site.load(feed(5, 1))["status"] == "COMPLETED"
    with closing(sqlite3.connect(site.data / "broker.sqlite3", timeout=30)) as broker:
        broker.execute("BEGIN EXCLUSIVE")
        number = site.upload(feed(5, 2))
        assert f"Process {number} is waiting for the broker: it" in site.log.read_text()
    assert site.reaches(number)["status"] == "COMPLETED"
    assert site.catalog() == items(5, 2)
