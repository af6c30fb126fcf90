"""After `kill -9` the catalog holds all of a load or none of it."""

import os
import signal

import pytest

from tests.faults.site import COMMITTING, PARSING, PHASES, feed, items


@pytest.mark.parametrize("victim", ["worker", "server"])
def test_a_load_resumes_after_a_kill_in_any_phase(site, victim):
    site.open()
    for turn, phase in enumerate(PHASES, start=1):
        before, count = site.catalog(), 150 * turn
        number, worker = site.hold(phase, feed(count, turn))
        if victim == "worker":
            os.kill(worker, signal.SIGKILL)
        else:
            site.stop(kill=True)
        assert site.catalog() == before, phase
        if victim == "server":
            site.serve("--workers", "1")
        process = site.reaches(number)
        assert (process["status"], site.stored(number, "attempt")) == ("COMPLETED", 2), phase
        assert (process["counts"]["created"], process["counts"]["updated"]) == (150, len(before))
        assert site.catalog() == items(count, turn)
        assert len(site.api.get(process["steps"][-1]["url"]).json()["rows"]) == count

    site.gate.close(COMMITTING)
    undo = site.api.post(f"loader-processes/{number}/undo/").json()["id"]
    os.kill(site.gate.held(), signal.SIGKILL)
    assert site.reaches(undo)["status"] == "COMPLETED"
    assert site.catalog() == before


def test_a_load_that_keeps_killing_its_worker_fails(site):
    site.open()
    number, worker = site.hold(PARSING, feed(5, 1))
    for _ in range(2):
        site.gate.close(PARSING)
        os.kill(worker, signal.SIGKILL)
        worker = site.gate.held()
    os.kill(worker, signal.SIGKILL)
    assert "stopped 3 times" in site.reaches(number)["issues"][0]["message"]
    assert site.catalog() == {}


def test_a_killed_command_is_failed_rather_than_resumed(site):
    site.open(workers=0)
    site.gate.close(COMMITTING)
    command = site.start("load", "case", site.write("feed.csv", feed(250, 1)))
    site.gate.held()
    command.kill()
    site.start("worker")
    assert site.reaches(1)["issues"][0]["code"] == "interrupted"
    assert site.catalog() == {}
