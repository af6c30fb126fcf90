import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from loader_admin.infra.downloads import download
from loader_admin.models import Record
from loader_admin.web.catalog.tags import entity_url
from tests.loader_admin.catalog import CHAIR, load_rows, loader, stock_catalog


@pytest.fixture
def reader(client, viewer):
    stock_catalog()
    client.force_login(viewer)
    return client


def test_an_empty_catalog_says_what_to_do(client, operator):
    client.force_login(operator)
    assert "Load a file" in client.get("/catalog/").text


def test_the_list_shows_entities_with_their_familys_values(reader):
    page = reader.get("/catalog/").text
    assert "5 entities" in page
    assert "Oak &lt;b&gt;Chair&lt;/b&gt;" in page
    assert reader.get("/catalog/", {"parent": "F"}).text.count("Summer") == 2


def test_the_list_explains_having_no_rows(reader):
    for query, status, words in [
        ({"search": "sofa"}, 200, "Nothing matches"),
        ({"type": "color"}, 200, "Nothing of this type yet"),
        ({"after": "item ZZ"}, 200, "Go to the first page"),
        ({"property": "price", "value": "cheap"}, 400, "&quot;cheap&quot; is not a number"),
        ({"type": "nope\0"}, 400, "There is no type"),
    ]:
        response = reader.get("/catalog/", query)
        assert (response.status_code, words in response.text) == (status, True), query


@pytest.mark.skipif(connection.vendor != "sqlite", reason="The plans are SQLite's.")
@pytest.mark.parametrize(
    ("query", "index"),
    [
        ({"type": "item:product"}, "COVERING INDEX record_listing"),
        ({"parent": "F"}, "INDEX record_parent"),
    ],
)
def test_the_list_is_found_through_an_index(reader, query, index):
    with CaptureQueriesContext(connection) as queries:
        reader.get("/catalog/", query)
    listing = next(each["sql"] for each in queries if each["sql"].endswith("LIMIT 51"))
    assert index in str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {listing}").fetchall())


def test_an_entity_shows_labels_units_and_safe_links(reader):
    page = reader.get(entity_url("item", CHAIR["federatedId"])).text
    for shown in ("Navy Blue", "Oak, oiled", "400\xa0mm", ">No<", 'href="https://example.com/?a=1&amp;b=2"'):
        assert shown in page
    assert 'href="/catalog/entity/?scope=custom-entity%3Amaker&amp;id=M1"' in page
    assert 'href="javascript' not in page
    assert f'href="/processes/{Record.objects.get(federated_id=CHAIR["federatedId"]).last_process_id}/"' in page


def test_families_and_options_show_each_other(reader):
    option, family = (reader.get(entity_url("item", each)).text for each in ("F-1", "F"))
    assert 'Summer</span> <span class="pill">From the family' in option
    assert "id=F-1" in family
    assert "id=F-2" in family


def test_what_is_no_entity_is_not_found(reader):
    urls = (entity_url("item", "\0"), entity_url("assortment:eu", "B"), "/catalog/entity/", "/catalog/export/?format=x")
    assert {reader.get(url).status_code for url in urls} == {404}


def test_an_export_holds_all_that_the_filters_match(reader):
    response = reader.get("/catalog/export/", {"format": "csv", "search": "f-", "after": "item F-1"})
    assert response["Content-Type"] == "text/csv; charset=utf-8"
    assert [line[:3] for line in response.getvalue().splitlines()[1:]] == [b"F-1", b"F-2"]


def test_an_export_that_does_not_fit_says_why(reader):
    Record.objects.update(name="x" * 40_000)
    response = reader.get("/catalog/export/", {"format": "xlsx"})
    assert (response.status_code, "Choose CSV" in response.text) == (400, True)


def test_a_downloads_name_cannot_leave_its_header():
    assert download([], 'a/"b"\r\n.csv')["Content-Disposition"] == 'attachment; filename="a--b---.csv"'


def test_a_color_has_a_swatch(reader):
    loader("Colors", "COLOR")
    load_rows("Colors", [{"federatedId": "C1", "name": "Sky", "hex": "#00A0FF"}], "color")
    for url in ("/catalog/?type=color", entity_url("color", "C1")):
        assert 'fill="#00a0ff"' in reader.get(url).text


def test_a_family_lacks_only_values_of_its_own_level(reader):
    assert reader.get(entity_url("item", "F")).context["unfilled"] == []
    assert "Maker" in reader.get(entity_url("item", "F-1")).context["unfilled"]


def test_types_are_shown_where_they_can_differ(reader):
    assert "<th>Type</th>" in reader.get("/catalog/").text
    assert "<th>Type</th>" not in reader.get("/catalog/", {"type": "item:product:kit"}).text
