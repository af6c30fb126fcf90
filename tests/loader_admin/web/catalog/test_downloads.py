import io
import re

import openpyxl
import pytest
from django.core.files.storage import default_storage

from loader_admin.models import Download
from loader_admin.services.catalog import exports
from loader_admin.services.jobs.kind import Attempt
from loader_admin.web.catalog import downloads
from tests.loader_admin.definitions import remove_property
from tests.loader_admin.transfers import make_due, work
from tests.loading import load

XLSX = "/catalog/export/?format=xlsx&where=price+>+1"
LIST = "/catalog/downloads/"


@pytest.fixture(autouse=True)
def large(products, client, viewer, monkeypatch):
    monkeypatch.setattr(downloads, "FEWEST_IN_BACKGROUND", 2)
    monkeypatch.setattr(exports, "BATCH", 1)
    load("sku,name,price\nA,Jar,1\nB,=Mug,2\nC,Cup,3\n")
    client.force_login(viewer)


def test_a_large_export_is_made_by_a_worker_and_kept_for_a_day(client):
    assert ("Export 2 entities" in client.get(XLSX).text, Download.objects.exists()) == (True, False)
    for _ in range(2):
        assert "Waiting for a worker" in client.post(XLSX, follow=True).text
    work(Download)
    page = client.get(LIST).text
    (address,) = re.findall(r'href="(/catalog/downloads/\d+/)"', page)
    response = client.get(address)
    content = b"".join(response.streaming_content)
    rows = [row[:2] for row in openpyxl.load_workbook(io.BytesIO(content)).active.values]
    assert rows == [("federatedId", "name"), ("B", "=Mug"), ("C", "Cup")]
    assert (response["Content-Length"], 'id="poll"' in page) == (str(len(content)), False)
    assert LIST in client.get("/catalog/").text

    folder = Download.objects.get().folder
    make_due(Download)
    work(Download)
    assert (client.get(address).status_code, default_storage.exists(folder)) == (404, False)


def test_a_download_is_its_own_user_s(client, admin):
    client.post(XLSX)
    work(Download)
    address = f"{LIST}{Download.objects.get().pk}/"
    client.force_login(admin)
    assert (client.get(address).status_code, client.post(f"{address}discard/").status_code) == (404, 404)
    assert "You have no downloads" in client.get(LIST).text


def test_a_user_has_one_made_at_a_time(client):
    client.post(XLSX)
    assert "item.xlsx is still being made" in client.post("/catalog/export/?format=csv", follow=True).text
    assert Download.objects.count() == 1


def test_it_shows_its_progress_and_stops_when_it_is_cancelled(client, monkeypatch):
    client.post("/catalog/export/?format=csv")
    download, update, shown = Download.objects.get(), Attempt.update, []

    def watched(attempt, **fields):
        update(attempt, **fields)
        shown.extend(re.findall(r'aria-valuenow="(\d+)"', client.get(LIST).text))
        if len(shown) == 2:
            client.post(f"{LIST}{download.pk}/discard/")

    monkeypatch.setattr(Attempt, "update", watched)
    work(Download)
    assert (shown, Download.objects.exists(), default_storage.exists(download.folder)) == (["20", "40"], False, False)


def test_what_cannot_be_made_says_why(client, monkeypatch):
    client.post("/catalog/export/?format=csv&sort=brand")
    remove_property("item:product", "brand")
    work(Download)
    assert "no longer fit the schema" in client.get(LIST).text
    monkeypatch.setattr(downloads, "SHEET_ROWS", 2)
    assert "holds at most 1 entities" in client.post(XLSX).text
