"""Files behind a real S3 API, shared by processes that have no folder in common."""

import html
import json
from contextlib import closing

import pytest

from loader_admin.infra.outages import NO_STORAGE
from tests.faults.site import PARSING, feed, items
from tests.guards.routes import addresses
from tests.loading import workbook
from tests.servers import S3
from tests.waiting import wait_for


@pytest.fixture
def store(site):
    with closing(S3()) as store:
        store.start()
        site.environment |= store.environment | {
            "LOADER_STORAGE": "tests.faults.storages.bucket",
            "LOADER_STORAGE_OPTIONS": json.dumps(store.options),
            "LOADER_SECRET_KEY": "the same on every machine",
        }
        site.open(workers=0)
        is_cluster = site.is_on_postgres and "CELERY_BROKER_URL" in site.environment
        site.start("worker", LOADER_DATA_DIR=str(site.folder / "elsewhere" if is_cluster else site.data))
        yield store


def names_the_store(text, store):
    return store.options["bucket_name"] in text or f":{store.port}" in text


def test_a_load_from_upload_to_pruning(site, store):
    content = workbook([["sku", "name", "price"], [0, "Jar", 1]])
    number = site.upload(content, filename="feed.xlsx", dryRun=True)
    process = site.reaches(number)
    console = site.sign_in()
    assert "Jar" in console.get(f"/processes/{number}/review/").text
    site.api.post(f"loader-processes/{number}/approve/").raise_for_status()
    assert (site.reaches(number)["status"], site.catalog()) == ("COMPLETED", items(1, 1))

    assert "Jar" in console.get(f"/feeds/{process['feed']}/").text
    assert "Jar" in console.get(f"/processes/{number}/steps/1/").text
    assert site.api.get(process["steps"][0]["url"]).json()["rows"][0]["name"] == "Jar"
    assert console.get(f"/processes/{number}/file/").content == content
    assert site.api.get(f"feeds/{process['feed']}/file/").content == content

    site.reaches(site.api.post(f"loader-processes/{number}/undo/").json()["id"])
    assert site.catalog() == {}
    assert {key.partition("/")[0] for key in store.names()} == {"feeds", "processes"}
    site.run("prune", "--days", "0", "--feeds", "--change-sets")
    assert store.names() == list(site.folder.rglob("files/*")) == []


def test_a_load_that_meets_an_outage_fails_plainly(site, store):
    number, _ = site.hold(PARSING, feed(250, 1))
    store.stop()
    site.gate.open()
    wait_for(lambda: site.stored(number, "status") == "FAILED")
    (issue,) = site.process(number)["issues"]
    assert (issue["code"], "file storage could not be used" in issue["message"]) == ("storage-fault", True)
    assert not names_the_store(site.sign_in().get(f"/processes/{number}/").raise_for_status().text, store)
    store.start()
    assert site.load(feed(250, 1))["status"] == "COMPLETED"


def test_in_an_outage_every_route_answers_plainly(site, store):
    site.load(feed(5, 1))
    console = site.sign_in()
    store.stop()
    upload = {"data": {"config": "case"}, "files": {"file": ("a.csv", feed(1, 1))}}
    answers = {f"POST /api/v1/{to}": site.api.post(to, **upload) for to in ("loader-processes/", "feeds/")}
    answers["POST /files/drop/"] = console.post("/files/drop/", files={"files": ("a.csv", feed(1, 1))})
    answers |= {f"GET {to}": console.get(to, params={"id": 0, "property": "price"}) for to in addresses()}

    assert [asked for asked, answer in answers.items() if names_the_store(answer.text, store)] == []
    failed = {asked: answer for asked, answer in answers.items() if answer.is_server_error}
    downloads = {"GET /processes/1/file/", "GET /feeds/1/file/", "GET /api/v1/feeds/1/file/"}
    assert set(failed) > downloads | {asked for asked in answers if asked.startswith("POST")}
    for asked, answer in failed.items():
        said = answer.json()["detail"] if "/api/" in asked else html.unescape(answer.text)
        assert (answer.status_code, NO_STORAGE in said) == (503, True), asked
    assert site.api.get("feeds/").json()["count"] == 1
    assert names_the_store(site.log.read_text(), store)
    assert NO_STORAGE in site.run("load", "case", site.write("a.csv", feed(1, 1)), status=1).stderr
