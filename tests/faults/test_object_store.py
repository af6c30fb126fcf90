"""Files in a storage that has no local paths, shared by processes that have no folder in common."""

import json

import pytest

from tests.faults.site import PARSING, feed, items
from tests.loading import workbook


@pytest.fixture
def bucket(site):
    bucket = site.folder / "bucket"
    bucket.mkdir()
    site.environment |= {
        "LOADER_STORAGE": "tests.faults.storages.Bucket",
        "LOADER_STORAGE_OPTIONS": json.dumps({"bucket": str(bucket)}),
        "LOADER_SECRET_KEY": "the same on every machine",
    }
    site.open(workers=0)
    is_cluster = site.is_on_postgres and "CELERY_BROKER_URL" in site.environment
    site.start("worker", LOADER_DATA_DIR=str(site.folder / "elsewhere" if is_cluster else site.data))
    return bucket


def test_a_load_from_upload_to_pruning(site, bucket):
    content = workbook([["sku", "name", "price"], [0, "Jar", 1]])
    number = site.upload(content, filename="feed.xlsx", dryRun=True)
    process = site.reaches(number)
    site.api.post(f"loader-processes/{number}/approve/").raise_for_status()
    assert (site.reaches(number)["status"], site.catalog()) == ("COMPLETED", items(1, 1))

    console = site.sign_in()
    assert "Jar" in console.get(f"/feeds/{process['feed']}/").text
    assert "Jar" in console.get(f"/processes/{number}/steps/1/").text
    assert console.get(f"/processes/{number}/file/").content == content
    assert site.api.get(f"feeds/{process['feed']}/file/").content == content

    site.reaches(site.api.post(f"loader-processes/{number}/undo/").json()["id"])
    assert site.catalog() == {}
    site.run("prune", "--days", "0", "--feeds", "--change-sets")
    assert list(bucket.iterdir()) == list(site.folder.rglob("files")) == []


def test_an_outage_of_the_store_is_named(site, bucket):
    number, _ = site.hold(PARSING, feed(250, 1))
    away = bucket.rename(site.folder / "away")
    site.gate.open()
    (issue,) = site.reaches(number)["issues"]
    assert (issue["code"], "The bucket does not answer" in issue["message"]) == ("storage-fault", True)
    refusal = site.api.post("loader-processes/", data={"config": "case"}, files={"file": ("a.csv", feed(1, 1))})
    assert (refusal.status_code, "The bucket does not answer" in refusal.text) == (400, True)
    away.rename(bucket)
    assert site.load(feed(250, 1))["status"] == "COMPLETED"
