"""One load's chunks on three workers, with PostgreSQL and Redis."""

import os
import signal

import pytest

from tests.faults.site import CHUNK_ROWS, COMPARING, feed, items
from tests.serving import CASE_CONFIG
from tests.waiting import wait_for

CHUNKS = 10
ROWS = CHUNKS * CHUNK_ROWS
# What a chunk of the stage Preprocess came to. It is written before the chunk counts as done.
AN_OUTCOME = r'/chunks/\w+\n\{"format":1,"steps":.*"Evaluate Conditional'


@pytest.fixture
def cluster(site):
    if not site.is_on_postgres:
        pytest.skip("Chunks are spread only with PostgreSQL and Redis.")
    site.open(CASE_CONFIG | {"name": "other"}, workers=0)
    return site


def chunks(site, condition="true"):
    return site.sql(f"SELECT count(*) FROM loader_admin_chunk WHERE {condition}")[0][0]


def held_alone(site):
    """A load and its only worker, which stands at its first chunks of Preprocess."""
    site.start("worker", POLARS_MAX_THREADS="1")
    return site.hold(AN_OUTCOME, feed(ROWS, 1))


def test_free_workers_do_the_chunks_and_outlast_the_load_s_own(cluster):
    number, own_worker = held_alone(cluster)
    for _ in range(2):
        cluster.start("worker")
    wait_for(lambda: chunks(cluster, "outcome > ''") == CHUNKS - 1, "the other workers")
    done = cluster.sql("SELECT outcome FROM loader_admin_chunk WHERE outcome > '' ORDER BY number")
    parse_seconds = cluster.process(number)["steps"][0]["seconds"]

    cluster.gate.close('"Construct Entities"')
    os.kill(own_worker, signal.SIGKILL)
    cluster.gate.open()
    cluster.gate.held()
    outcomes = [file for file in cluster.data.glob("files/processes/*/chunks/*") if b'"learned"' in file.read_bytes()]
    of_preprocess = [file for file in outcomes if b'{"format":1,"steps":[{"name":"Convert Boolean' in file.read_bytes()]
    assert (len(done), len(of_preprocess)) == (CHUNKS - 1, CHUNKS + 1)  # only the killed worker's was done twice
    cluster.gate.open()

    process = cluster.reaches(number)
    assert (process["status"], process["steps"][0]["seconds"]) == ("COMPLETED", parse_seconds)
    assert cluster.catalog() == items(ROWS, 1)
    assert len(cluster.api.get(process["steps"][-1]["url"]).json()["rows"]) == ROWS
    wait_for(lambda: not chunks(cluster) and not list(cluster.data.glob("files/processes/*/chunks/*")))


def test_a_helper_that_is_killed_costs_only_its_chunk(cluster):
    number, own_worker = held_alone(cluster)
    os.kill(own_worker, signal.SIGSTOP)
    cluster.gate.close(AN_OUTCOME)
    cluster.start("worker")
    helper = cluster.gate.held()
    assert (helper != own_worker, chunks(cluster, "is_claimed")) == (True, 1)
    os.kill(helper, signal.SIGKILL)
    os.kill(own_worker, signal.SIGCONT)
    cluster.gate.open()
    assert (cluster.reaches(number)["status"], cluster.stored(number, "attempt")) == ("COMPLETED", 1)
    assert cluster.catalog() == items(ROWS, 1)


def test_a_small_load_comes_before_the_chunks_that_were_queued_first(cluster):
    large, own_worker = held_alone(cluster)
    os.kill(own_worker, signal.SIGSTOP)
    cluster.gate.close(COMPARING)
    small = cluster.upload("sku,name\nB,Mug\n", "other")
    cluster.start("worker")
    cluster.gate.held()
    assert (cluster.stored(small, "status"), chunks(cluster, "outcome > ''")) == ("RUNNING", 0)
    os.kill(own_worker, signal.SIGCONT)
    cluster.gate.open()
    assert [cluster.reaches(number)["status"] for number in (small, large)] == ["COMPLETED"] * 2
