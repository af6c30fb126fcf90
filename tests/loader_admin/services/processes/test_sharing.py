"""Chunks that pass through files and rows, as they do between workers. tests/faults has the real ones."""

from dataclasses import replace

import pytest
from django.db import transaction

from loader_admin.models import Chunk
from loader_admin.services.jobs.running import run_job
from loader_admin.services.processes import actions, sharing
from loader_admin.services.processes.attempt import ProcessAttempt
from loader_admin.services.processes.report import process_json
from loader_admin.services.processes.stored import results_of
from pipeline.engine.handover import Handover
from pipeline.results.step_file import step_file
from tests.loading import apply, configure, finish, load, queue, stored

# Only the last rows show the date order, the decimal mark, the currency and the unit.
FEED = """sku;name;price;Launch Date;width;materials
A;jar;1.250;04/05/2026;40;Oak
B;mug;ask;01/02/2026;4;Tin
C;cup;7,5 EUR;;12;Steel|Oak
D;pot;2 EUR;23/05/2026;4 cm;
"""


@pytest.fixture
def shared(products, settings):
    apply(adapters=[{"name": "supplier", "typePath": "item:product"}])
    configure(
        adapter="supplier", onRowError="skip", conditionalColumns=[{"toProperty": "stock", "default": "{sku}.length"}]
    )
    settings.LIMITS = replace(settings.LIMITS, chunk_rows=1)
    settings.SHARES_CHUNKS = True


@pytest.fixture
def helper(monkeypatch):
    """Another worker takes every second chunk as soon as it is offered. Lists those."""
    helped = []

    def take(chunk):
        if chunk.number % 2:
            run_job(sharing.ChunkJob(), chunk.pk)
            helped.append(bool(Chunk.objects.get(pk=chunk.pk).outcome))

    monkeypatch.setattr(sharing, "wake", take)
    return helped


def outcome(run):
    with transaction.atomic():
        process = run()
        results, report = results_of(process), process_json(process)
        steps = [b"".join(step_file(results, place)) for place in range(len(results.steps))]
        found = (
            stored(),
            report["status"],
            report["issues"],
            process.source,
            process.baseline,
            results.evidence,
            steps,
        )
        assert not Chunk.objects.exists()
        transaction.set_rollback(True)
    return found


def alone(settings):
    settings.SHARES_CHUNKS = False
    found = outcome(lambda: load(FEED))
    settings.SHARES_CHUNKS = True
    assert found[0]["A"]["price"] == 1250
    return found


def test_the_result_is_that_of_one_worker(shared, helper, settings):
    assert outcome(lambda: load(FEED)) == alone(settings)
    assert helper == [True] * 10


def test_a_chunk_that_fails_elsewhere_is_done_by_the_load_s_own_worker(shared, helper, settings, monkeypatch):
    monkeypatch.setattr(sharing, "context_from", lambda rules: 1 / 0)
    assert outcome(lambda: load(FEED)) == alone(settings)
    assert helper == [False] * 10


def killed_at(activity, share, monkeypatch):
    process, progress = queue(FEED), ProcessAttempt.progress

    def killing(attempt, *now):
        if now == (activity, share):
            raise SystemExit
        progress(attempt, *now)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(ProcessAttempt, "progress", killing)
        finish(process)
    return process


@pytest.mark.parametrize(("activity", "share", "most_left"), [("Preprocess", 0.75, 5), ("Compare", 0, 0)])
def test_the_next_attempt_goes_on_from_the_chunks_that_are_done(
    shared, settings, monkeypatch, activity, share, most_left
):
    worked, work_on = [], Handover.work_on

    def resumed():
        process = killed_at(activity, share, monkeypatch)
        monkeypatch.setattr(Handover, "work_on", lambda *given: worked.append(1) or work_on(*given))
        return finish(process)

    assert outcome(resumed) == alone(settings)
    assert len(worked) == most_left


def test_chunks_make_way_for_a_load_that_needs_only_a_worker(shared, monkeypatch):
    configure("other")
    killed_at("Preprocess", 0.25, monkeypatch)
    chunk = Chunk.objects.last()
    queue(FEED)  # which waits for its loader's earlier file anyway
    assert sharing.ChunkJob().may_start(chunk)
    small = queue("sku,name\nE,Pan\n", "other")
    assert not sharing.ChunkJob().may_start(chunk)
    finish(small)
    assert sharing.ChunkJob().may_start(chunk)


def test_nobody_works_on_the_chunks_of_a_cancelled_load(shared, monkeypatch):
    actions.cancel(killed_at("Preprocess", 0.25, monkeypatch))
    chunk = Chunk.objects.last()
    run_job(sharing.ChunkJob(), chunk.pk)
    chunk.refresh_from_db()
    assert (chunk.outcome, chunk.due_at) == ("", None)
