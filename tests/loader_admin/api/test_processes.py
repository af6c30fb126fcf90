import json
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from loader_admin.models import Feed, LoaderProcess
from tests.loading import configure, finish, load, queue, stored

URL = "/api/v1/loader-processes/"
JAR = "sku,name,price\nA,Jar,4\n"


@pytest.fixture
def api(client, operator, products):
    client.force_login(operator)
    return client


def post(api, content=JAR, headers=None, **fields):
    file = SimpleUploadedFile("feed.csv", content.encode())
    return api.post(URL, {"config": "case", "file": file, **fields}, headers=headers)


def test_an_upload_is_queued_and_can_be_followed(api):
    response = post(api)
    assert (response.status_code, response.json()["status"]) == (202, "PENDING")
    finish(LoaderProcess.objects.get())
    process = api.get(response["Location"]).json()
    assert (process["status"], process["failureArea"], process["counts"]["created"]) == ("COMPLETED", None, 1)
    step = api.get(process["steps"][2]["url"])
    assert "loader-process-step-Convert Booleans.json" in step["Content-Disposition"]
    assert json.loads(step.getvalue())["rows"] == [{"sku": "A", "name": "Jar", "price": "4"}]
    assert api.get(f"{response['Location']}steps/99/").status_code == 404
    assert api.get(f"/api/v1/feeds/{process['feed']}/file/").getvalue() == JAR.encode()


def test_a_repeated_idempotency_key_gives_the_first_process(api):
    ids = [post(api, headers={"Idempotency-Key": key}).json()["id"] for key in ("one", "one", "two")]
    assert ids[0] == ids[1] != ids[2]
    assert Feed.objects.count() == 2


def test_bad_requests_name_their_field(api, settings):
    assert post(api, config="other").json() == {"config": ['There is no loader config "other".']}
    assert list(api.post(URL, {"config": "case"}).json()) == ["file"]
    settings.LIMITS = replace(settings.LIMITS, csv_bytes=10)
    assert "limit of 10 bytes" in post(api).json()["file"][0]
    assert not Feed.objects.exists()


def test_an_empty_file_is_a_failed_load(api):
    assert post(api, "").status_code == 202
    assert finish(LoaderProcess.objects.get()).failure_area == "PARSING_CSV"


def test_a_cancelled_load_never_runs_and_a_finished_one_cannot_be_cancelled(api):
    process = queue(JAR)
    assert api.post(f"{URL}{process.pk}/cancel/").json()["status"] == "CANCELLED"
    assert (finish(process).status, stored()) == ("CANCELLED", {})
    assert api.post(f"{URL}{load(JAR).pk}/cancel/").status_code == 409


def test_a_rerun_uses_the_stored_file_and_todays_rules(api):
    failed = load("sku,name,price\nA,Jar,4\nB,Mug,ask\n")
    configure(onRowError="skip")
    response = api.post(f"{URL}{failed.pk}/rerun/")
    again = finish(LoaderProcess.objects.get(pk=response.json()["id"]))
    assert (response.status_code, again.feed, list(stored())) == (202, failed.feed, ["A"])
    assert "onRowError" not in LoaderProcess.objects.get(pk=failed.pk).snapshot["config"]


def test_issues_past_the_first_thousand_are_counted_and_paged(api):
    process = load("sku,name,price\n" + "".join(f"A{number},Jar,ask\n" for number in range(1200)))
    shown = api.get(f"{URL}{process.pk}/").json()
    assert (len(shown["issues"]), sum(step["errors"] for step in shown["steps"])) == (1000, 1200)
    last = api.get(f"{URL}{process.pk}/issues/?severity=error&page=12").json()
    assert (last["count"], last["results"][-1]["row"]) == (1200, 1201)


def test_the_list_is_filtered(api):
    done, failed = load(JAR), load("")
    for query, expected in {"": [failed, done], "status=FAILED": [failed], "config=other": []}.items():
        assert [found["id"] for found in api.get(f"{URL}?{query}").json()["results"]] == [one.pk for one in expected]


def test_a_viewer_cannot_start_a_load(client, viewer, products):
    assert post(client).status_code == 401
    client.force_login(viewer)
    assert post(client).status_code == 403
