import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from loader_admin.services.jobs.waking import run_brief_jobs
from loader_admin.services.processes import actions
from tests.loading import finish, load, stored

FEED = "sku,name\nA,Jar\nB,Mug\n"


def call_back(body):
    body = body if isinstance(body, bytes) else json.dumps(body)
    return Client(enforce_csrf_checks=True).post("/api/v1/restendpoint/callback", body, "application/json").status_code


@pytest.fixture
def wait(use, service):
    """Starts a load, which waits for its first callback."""

    def wait(content=FEED, dry_run=False, **settings):
        use(**{"async": True, **settings})
        service.answer = lambda request: (202, b"On it", {})
        process = load(content, dry_run=dry_run)
        assert process.status == "AWAITING_CALLBACK"
        return process

    return wait


def test_the_callback_replaces_the_rows_and_an_approval_does_not_call_again(wait, service):
    process = wait(dry_run=True)
    (request,) = service.requests
    assert "batch" not in request
    assert call_back(request | {"data": {"rows": ['A,"Jar, ""tall""\nand wide"']}}) == 200
    actions.approve(finish(process), None)
    assert (finish(process).status, len(service.requests)) == ("COMPLETED", 1)
    assert {key: item["name"] for key, item in stored().items()} == {"A": 'Jar, "tall"\nand wide'}


def test_each_batch_waits_for_its_own_callback_and_a_repeat_has_no_effect(wait, service, any_chunk_size):
    process = wait(batchSize=1)
    for batch in (1, 2):
        assert (process.status, len(service.requests)) == ("AWAITING_CALLBACK", batch)
        assert call_back(service.requests[-1]) == 200
        finish(process)
        assert call_back(service.requests[0] | {"data": {"rows": ["X,Lid"]}}) == 200
        finish(process)
    assert service.requests[0]["pipelineToken"] != service.requests[1]["pipelineToken"]
    assert (process.status, list(stored()), process.source["delimiter"]) == ("COMPLETED", ["A", "B"], ",")


def test_a_document_waits_for_one_callback(wait, service):
    process = wait('[{"sku": "A", "name": "Jar"}]', batchSize=1)
    assert call_back(service.requests[0] | {"data": {"rawData": '[{"sku": "B", "name": "Mug"}]'}}) == 200
    assert (finish(process).status, list(stored()), len(service.requests)) == ("COMPLETED", ["B"], 1)


def test_a_refused_callback_leaves_the_load_waiting(wait, service, settings):
    settings.LIMITS = replace(settings.LIMITS, materialize_bytes=1000)
    process = wait()
    (request,) = service.requests
    wrong = [{"pipelineToken": None}, {"pipelineToken": 7}, {"data": []}, {"data": {"rows": [1]}}]
    for malformed in (b"", b"{", b"[]", b"\xff", *(request | part for part in wrong)):
        assert call_back(malformed) == 400
    for token in ("other", "\x00\ud800"):
        assert call_back(request | {"pipelineToken": token}) == 404
    assert call_back(request | {"padding": "x" * 1000}) == 413
    assert finish(process).status == "AWAITING_CALLBACK"
    assert (call_back(request), finish(process).status) == (200, "COMPLETED")


@pytest.mark.parametrize(
    ("part", "cause"),
    [({"error": "No such brand"}, "No such brand"), ({}, "no `data`"), ({"data": {"rows": []}}, "no rows")],
)
def test_a_callback_that_fails_the_load_is_taken(wait, service, part, cause):
    process = wait()
    assert call_back({"pipelineToken": service.requests[0]["pipelineToken"], **part}) == 200
    assert (finish(process).failure_area, stored()) == ("CALLING_PREPROCESSOR", {})
    assert cause in process.failure["message"]


@pytest.mark.parametrize("acknowledgement", [{"error": "Queue full"}, (500, b"Queue full", {})])
def test_an_acknowledgement_can_fail_the_load(use, service, acknowledgement):
    use(**{"async": True})
    service.answer = lambda request: acknowledgement
    process = load(FEED)
    assert (process.failure_area, "Queue full" in process.failure["message"]) == ("CALLING_PREPROCESSOR", True)
    assert call_back(service.requests[0]) == 410


def test_a_late_callback_is_gone_before_and_after_the_wait_is_ended(wait, service):
    process = wait(timeoutSeconds=60)
    run_brief_jobs()
    assert finish(process).status == "AWAITING_CALLBACK"
    assert timedelta(0) < process.calls.get().due_at - timezone.now() <= timedelta(seconds=60)
    process.calls.update(due_at=timezone.now() - timedelta(seconds=1))
    assert call_back(service.requests[0]) == 410
    run_brief_jobs()
    process.refresh_from_db()
    assert (process.failure["code"], len(service.requests)) == ("service-timeout", 1)
    assert (call_back(service.requests[0]), stored()) == (410, {})


def test_a_cancelled_load_takes_no_callback(wait, service):
    process = wait()
    actions.cancel(process)
    assert (call_back(service.requests[0]), finish(process).status) == (410, "CANCELLED")


def test_the_token_of_a_synchronous_call_answers_nothing(use, service):
    use()
    load(FEED)
    assert call_back(service.requests[0]) == 404
