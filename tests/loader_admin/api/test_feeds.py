import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from loader_admin.models import Feed, LoaderProcess
from tests.feeds import GERMAN, keep, supplier
from tests.loading import configure, finish, stored

FEEDS, PROCESSES = "/api/v1/feeds/", "/api/v1/loader-processes/"
AS_BRAND = '{"Intern": "brand"}'


@pytest.fixture
def api(client, operator, products):
    client.force_login(operator)
    supplier()
    return client


def post(api, url=FEEDS, content=GERMAN, **fields):
    return api.post(url, {"file": SimpleUploadedFile("feed.csv", content.encode()), **fields})


def test_a_feed_is_stored_viewed_and_remapped(api):
    response = post(api, adapter="acme", columnMappings=AS_BRAND)
    url, feed = response["Location"], response.json()
    assert (response.status_code, feed["adapter"], feed["columnMappings"]) == (201, "acme", {"Intern": "brand"})
    assert api.get(f"{url}rows/").json()["results"][0]["normalized"]["brand"] == "X"
    assert api.patch(url, {"columnMappings": {}}, "application/json").json()["columnMappings"] == {}
    page = api.get(f"{url}rows/", {"pageSize": 1, "page": 2}).json()
    (row,) = page["results"]
    assert (page["count"], row["row"], row["raw"]["Titel"], row["normalized"]["name"]) == (2, 3, "mug", "Mug")
    assert [(issue["code"], issue["column"]) for issue in row["issues"]] == [("unknown-option", "Farbe")]
    assert not LoaderProcess.objects.exists()


@pytest.mark.parametrize(
    ("fields", "at_fault"),
    [
        ({"adapter": "nobody"}, "adapter"),
        ({"adapter": "acme", "config": "case"}, "adapter"),
        ({"config": "\x00"}, "config"),
        *(({"columnMappings": text}, "columnMappings") for text in ("{", "[]", '{"a": ""}', "[" * 10**5)),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_upload_names_its_field(api, fields, at_fault):
    response = post(api, **fields)
    assert (response.status_code, list(response.json()), Feed.objects.count()) == (400, [at_fault], 0)


def test_filters(api):
    of_loader, of_adapter, _ = (post(api, **to).json()["id"] for to in ({"config": "case"}, {"adapter": "acme"}, {}))

    def found(**query):
        return [feed["id"] for feed in api.get(FEEDS, query).json()["results"]]

    assert found(adapter="acme") == [of_adapter, of_loader]
    assert (found(config="case"), found(adapter="nobody")) == ([of_loader], [])


@pytest.mark.parametrize(("format", "start"), [("csv", b"\xef\xbb\xbfsku,"), ("xlsx", b"PK"), ("jsonl", b'{"sku"')])
def test_export(api, format, start):
    url = post(api, config="case")["Location"]
    assert api.get(f"{url}export/", {"format": format}).getvalue().startswith(start)
    assert list(api.get(f"{url}export/", {"format": "pdf", "options": "x"}).json()) == ["format", "options"]


def test_a_rule_that_stops_a_load(api):
    url = post(api, content="sku,Preis,price\nA,1,2\n", config="case")["Location"]
    (row,) = api.get(f"{url}rows/").json()["results"]
    assert (row["normalized"], row["issues"][0]["code"]) == (None, "mapped-twice")
    assert api.get(f"{url}export/").status_code == 409


def test_a_stored_feed_is_loaded_once_for_one_key(api):
    given = {"config": "case", "feed": keep(GERMAN).pk}
    for _ in range(2):
        assert api.post(PROCESSES, given, "application/json", headers={"Idempotency-Key": "k"}).status_code == 202
    finish(LoaderProcess.objects.get())
    assert (stored()["A"]["color"], Feed.objects.count()) == ("navy", 1)


def test_a_load_takes_mappings_with_its_file(api):
    post(api, PROCESSES, config="case", columnMappings=AS_BRAND)
    finish(LoaderProcess.objects.get())
    assert stored()["A"]["brand"] == "X"


def test_faulty_loads(api):
    configure("plain")
    feed = keep(GERMAN).pk
    assert list(post(api, PROCESSES, config="case", feed=feed).json()) == ["file"]
    assert list(post(api, PROCESSES, config="plain", columnMappings=AS_BRAND).json()) == ["columnMappings"]
    mapped = {"config": "case", "feed": feed, "columnMappings": AS_BRAND}
    assert list(api.post(PROCESSES, mapped).json()) == ["columnMappings"]
    for missing in (0, 10**30, "x"):
        assert list(api.post(PROCESSES, {"config": "case", "feed": missing}).json()) == ["feed"]
