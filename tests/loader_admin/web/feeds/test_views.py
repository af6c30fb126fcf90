import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from loader_admin.models import Feed, LoaderConfig, LoaderProcess
from tests.feeds import GERMAN, keep, supplier
from tests.loading import configure, finish, load, queue, stored


@pytest.fixture
def adapter(client, operator, products):
    client.force_login(operator)
    return supplier()


@pytest.fixture
def feed(adapter):
    return keep(GERMAN, adapter)


def page(client, feed, **query):
    return client.get(reverse("feed-detail", args=[feed.pk]), query)


def cells(response, line=0):
    return [tuple(cell and cell.value.text for cell in pair) for pair in response.context["lines"][line].cells]


def test_raw_stands_beside_normalized_and_nothing_is_written(client, feed):
    with CaptureQueriesContext(connection) as queries:
        response = page(client, feed)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert cells(response) == [
        ("A", "A"),
        ("oak  JAR", "Oak JAR"),
        ("Midnight", "Navy Blue"),
        ("1.234,5", "1234.5"),
        ("30.03.2026", "30 Mar 2026"),
        ("x", None),
    ]
    assert 'data-column="price" class="is-changed"' in response.text
    assert 'data-column="color" class="is-warning"' in response.text


def test_an_edited_rule_shows_at_once_on_a_loaded_feed(client, adapter):
    process = load(GERMAN)
    assert reverse("feed-detail", args=[process.feed_id]) in client.get(f"/processes/{process.pk}/").text
    assert cells(page(client, process.feed, column="Farbe"), 1) == [("Puce", "")]
    supplier(valueMappings={"color": {"Puce": "red"}})
    assert cells(page(client, process.feed, column="Farbe"), 1) == [("Puce", "Red")]
    assert "color" not in stored()["B"]


def test_going_to_a_row_opens_its_page(client, adapter, any_chunk_size):
    feed = keep("sku\n" + "A\n" * 30, adapter)
    assert [line.row.number for line in page(client, feed, row=28).context["lines"]] == list(range(27, 32))
    assert "The file has no data in this row." in page(client, feed, row=99).text


@pytest.mark.parametrize("value", ["", "\x00", "-1", "9" * 30, "x"])
def test_odd_queries_show_the_first_rows(client, feed, value):
    assert len(page(client, feed, row=value, page=value, column=value).context["lines"]) == 2


def test_a_rule_that_stops_a_load_is_explained_above_the_raw_rows(client, adapter):
    feed = keep("sku,Preis,price\nA,1,2\n", adapter)
    response = page(client, feed)
    assert "are each read as price" in response.text
    assert cells(response) == [("A", None), ("1", None), ("2", None)]
    assert client.get(reverse("feed-export", args=[feed.pk])).status_code == 400


def test_a_feed_without_an_adapter_says_so(client, adapter):
    response = page(client, keep("sku,name\nA,<b>jar</b>\n"))
    assert "has no adapter" in response.text and "&lt;b&gt;jar" in response.text


@pytest.mark.parametrize("content", ["sku,name\n", 'sku,name\nA,"open\n', "\n"])
def test_a_file_that_cannot_be_read_is_explained(client, adapter, content):
    assert "This file cannot be read" in page(client, keep(content, adapter)).text


def test_a_lost_file_is_explained(client, feed):
    feed.file.storage.delete(feed.file.name)
    assert "not stored any more" in page(client, feed).text
    assert client.get(reverse("feed-file", args=[feed.pk])).status_code == 410


def test_its_own_mappings_win_and_are_loaded(client, feed):
    url = reverse("feed-detail", args=[feed.pk])
    assert "Fill this in" in client.post(url, {"columnMappings.0.key": "Intern"}).text
    client.post(url, {"columnMappings.0.key": "Intern", "columnMappings.0.value": "brand"})
    client.post(reverse("feed-load", args=[feed.pk]), {"config": LoaderConfig.objects.get().pk})
    process = finish(LoaderProcess.objects.get())
    client.post(reverse("process-approve", args=[process.pk]), {"digest": process.digest})
    assert finish(process).approved_by
    assert stored()["A"]["brand"] == "X"


def test_an_upload_to_an_adapter_only_stores_the_file(client, adapter):
    url = reverse("adapter-feeds", args=[adapter.pk])
    assert "Choose a file to upload." in client.post(url).text
    client.post(url, {"file": SimpleUploadedFile("trial.csv", GERMAN.encode())})
    assert (Feed.objects.get().adapter, LoaderProcess.objects.count()) == (adapter, 0)
    assert "trial.csv" in client.get(url).text


def test_downloads(client, feed):
    url = reverse("feed-export", args=[feed.pk])
    response = client.get(url, {"format": "jsonl", "options": "codes"})
    assert "feed-normalized.jsonl" in response["Content-Disposition"] and b'"C04"' in response.getvalue()
    assert client.get(url, {"format": "pdf"}).status_code == 400
    assert client.get(reverse("feed-file", args=[feed.pk])).getvalue() == GERMAN.encode()


def test_a_viewer_only_looks(client, viewer, feed):
    client.force_login(viewer)
    text = page(client, feed).text
    assert "Navy Blue" in text and "Load this feed" not in text and "Save the mappings" not in text
    for name, pk in (("feed-detail", feed.pk), ("feed-load", feed.pk), ("adapter-feeds", feed.adapter_id)):
        assert client.post(reverse(name, args=[pk])).status_code == 403


@pytest.mark.parametrize(("filename", "content"), [("feed.csv", "sku,name\nA,jar\n"), ("feed.xml", "<odd><x/></odd>")])
def test_it_starts_from_a_preprocessors_stored_reply(client, adapter, service, filename, content):
    configure(adapter="acme", preprocessor={"endpoint": service.url})
    service.answer = lambda request: {"data": {"header": ["sku", "name"], "rows": ["A,tall pot"]}}
    response = page(client, load(content, filename=filename).feed)
    assert cells(response) == [("A", "A"), ("tall pot", "Tall Pot")]
    assert "stored reply" in response.text and len(service.requests) == 1


def test_it_says_when_the_preprocessor_has_not_replied(client, adapter, service):
    configure(adapter="acme", preprocessor={"endpoint": service.url})
    assert "has not replied" in page(client, queue(GERMAN).feed).text
    assert service.requests == []
