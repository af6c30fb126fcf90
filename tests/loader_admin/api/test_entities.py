import pytest

from tests.loader_admin.catalog import CHAIR, load_rows, stock_catalog
from tests.loader_admin.definitions import remove_option

URL = "/api/v1/entities/"
A = CHAIR["federatedId"]


@pytest.fixture(autouse=True)
def catalog(client, viewer):
    stock_catalog()
    client.force_login(viewer)


def test_filters(client):
    remove_option("color", "navy")
    load_rows("Members", [{"federatedId": "F-1", "price": 5, "stock": 1} | {"assortmentId": "eu"}])
    for query, expected in [
        ({}, [A, "B", "F", "F-1", "F-2"]),
        ({"type": "item:product:kit"}, [A, "F", "F-1", "F-2"]),
        ({"type": "color"}, []),
        ({"search": "CHAIR É"}, [A]),
        ({"search": "%"}, []),
        ({"search": "shirt"}, ["F"]),
        ({"search": "red shirt"}, ["F-1"]),
        ({"search": "hir irt"}, ["F"]),
        ({"search": "red black"}, []),
        ({"search": "steel red"}, []),
        ({"id": "F"}, ["F"]),
        ({"parent": "F"}, ["F-1", "F-2"]),
        ({"loader": "Members"}, ["B", "F-1"]),
        ({"loader": "Items", "search": "f-"}, ["F-1", "F-2"]),
        ({"assortment": "eu"}, ["F-1"]),
        ({"assortment": "eu", "search": "black"}, []),
        ({"property": "materials"}, [A, "B"]),
        ({"property": "materials", "value": "Oak, oiled"}, [A]),
        ({"property": "color", "value": "navy blue"}, [A]),
        ({"property": "price", "value": "5"}, ["F-1"]),
        ({"property": "price", "value": "1,12"}, ["B"]),
        ({"property": "width", "value": "0.4 m"}, [A]),
        ({"property": "active", "value": "no"}, [A]),
        ({"property": "brand", "value": "äNGEL 100%"}, [A]),
        ({"property": "brand", "value": "lines"}, []),
        ({"property": "brand", "value": "(["}, []),
        ({"property": "sizes", "value": "M"}, [A]),
    ]:
        page = client.get(URL, query).json()
        assert ([each["federatedId"] for each in page["results"]], page["count"]) == (expected, len(expected)), query


def test_pages_go_both_ways_through_ids_that_kinds_share(client):
    def walk(url, link):
        while url:
            page = client.get(url).json()
            assert page["count"] == 4
            yield url, [f"{each['federatedId']} {each['name']}" for each in page["results"]]
            url = page[link]

    urls, forwards = zip(*walk(f"{URL}?type=custom-entity&pageSize=1", "next"), strict=True)
    assert forwards == (["M1 maker"], ["M1 shop"], ["M2 maker"], ["M2 shop"])
    assert tuple(names for _, names in walk(urls[-1], "previous")) == forwards[::-1]


def test_numbers_keep_their_digits(client):
    load_rows("Items", [{"federatedId": "Z", "name": "Z", "price": "0.12345678901234567891"}])
    assert '"properties":{"price":0.12345678901234567891}' in client.get(URL, {"id": "Z"}).text


def test_a_bad_filter_is_named(client):
    for query, field in [
        ({"type": "assortment-item"}, "type"),
        ({"loader": "Nobody"}, "loader"),
        ({"search": "a\0"}, "search"),
        ({"after": "item \0"}, "after"),
        ({"value": "5"}, "property"),
        ({"property": "price", "value": "cheap"}, "value"),
        ({"property": "color", "value": "Rde"}, "value"),
        ({"assortment": "eu", "project": "fall"}, "project"),
    ]:
        response = client.get(URL, query)
        assert (response.status_code, list(response.json())) == (400, [field]), query


def test_entities_are_read_only_and_private(client, admin):
    client.force_login(admin)
    assert client.post(URL).status_code == 405
    client.logout()
    assert client.get(URL).status_code == 401
