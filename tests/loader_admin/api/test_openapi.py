"""Every reply in every test is held against the schema. Here each operation gives one, and the check is tried."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from loader_admin.models import Delivery, Fetch, LoaderProcess, Notice, Recipient
from tests.loader_admin.transfers import listen, save_export, work
from tests.loading import configure, finish, load
from tests.openapi import check_reply, document, operation_of, operations

DEFINITIONS = {
    "entity-types": {"path": "item:lamp", "properties": [{"slug": "watts", "type": "number"}]},
    "option-sets": {"slug": "lamp-size", "options": [{"key": "s/m"}]},
    "adapters": {"name": "Lumen", "typePath": "item:product"},
    "loader-configs": {"name": "Lamps", "loadType": ["ITEM"]},
    "projects": {"identifier": "spring"},
    "assortments": {"identifier": "spring-na", "project": "spring"},
    "exports": {"name": "Lamps", "columns": {"SKU": "federatedId"}},
    "lookups": {"name": "margins", "rows": {"Kiln": 1.4}},
    "notices": {"name": "Lamps", "to": "mailto:lamps@example.com", "events": ["late"]},
}

REQUESTS = {
    "entities/edit/": {"ids": ["N"], "create": "item:product", "values": {"name": "Pan"}},
    "entities/delete/": {"ids": ["A"]},
    "entities/restore/": {"ids": ["A"]},
    "entities/unlink/": {"ids": ["A"], "loader": 1},
    "catalog/resolve/": {},
    "catalog/convert/": {"typePath": "item:product", "slug": "width", "unit": "cm"},
    "catalog/merge-options/": {"optionSet": "color", "source": "red", "target": "green"},
    "catalog/merge-properties/": {"typePath": "item", "source": "brand", "target": "origin"},
    "catalog/move/": {"source": "item:product:apparel", "target": "item:product"},
}


def jar(price):
    return SimpleUploadedFile("feed.csv", f"sku,name,price\nA,Jar,{price}\n".encode())


def test_every_operation_succeeds_as_described(admin, products, service):
    client, succeeded = APIClient(), set()
    client.force_login(admin)

    def call(method, address, data=None, format="json"):
        response = getattr(client, method.lower())(f"/api/v1/{address}", data, format=format)
        assert response.status_code < 300, (method, address, response.content)
        succeeded.add(operation_of(method, response.wsgi_request.path))
        return response

    def run(address, data=None):
        number = call("POST", address, data, "multipart").json()["id"]
        finish(LoaderProcess.objects.get(pk=number))
        return f"loader-processes/{number}/"

    made = {name: f"{name}/{call('POST', f'{name}/', body).json()['id']}/" for name, body in DEFINITIONS.items()}
    for name, address in made.items():
        call("GET", f"{name}/")
        call("PUT", address, call("GET", address).json())
        call("PATCH", address, {})
    call("DELETE", f"{made['entity-types']}properties/watts/")
    call("DELETE", f"{made['option-sets']}options/s/m/")
    for address in reversed(made.values()):
        call("DELETE", address)

    feed = f"feeds/{call('POST', 'feeds/', {'file': jar(4), 'config': 'case'}, 'multipart').json()['id']}/"
    call("PATCH", feed, {"columnMappings": {}})
    process = run("loader-processes/", {"config": "case", "file": jar(4), "dryRun": True})
    run(f"{process}approve/")
    for address in ("feeds/", "loader-processes/", "entities/", "entities/history/?id=A", "entities/sources/?id=A"):
        call("GET", address)
    for below in ("", "file/", "rows/", *(f"export/?format={format}" for format in ("csv", "jsonl", "xlsx"))):
        call("GET", feed + below)
    for below in ("", "issues/", "changes/", "steps/1/"):
        call("GET", process + below)
    run(f"{process}undo/")
    call("POST", f"loader-processes/{call('POST', f'{process}rerun/').json()['id']}/cancel/")

    configure("stock")
    load("sku,name\nZ,Mug\n", "stock")
    configure(preprocessor={"endpoint": service.url, "async": True})
    asked = []
    service.answer = lambda request: asked.append(request) or (202, b"", {})
    load("sku,name\nA,Jar\n")
    call("POST", "restendpoint/callback", asked[0])
    for address, body in REQUESTS.items():
        call("POST", address, body)

    remote = {"url": "file:///not/allowed.csv"}
    loader = f"loader-configs/{configure(fetch=remote).pk}/"
    export = f"exports/{save_export(deliver=remote).pk}/"
    listen("failed")
    for address in (f"{loader}test-fetch/", f"{export}test/", f"notices/{Recipient.objects.get().pk}/test/"):
        assert call("POST", address).json()["works"] is False
    pulled = call("POST", f"{export}pull-secret/").json()["url"].partition("/api/v1/")[2]
    fetch, delivery = (call("POST", address).json()["id"] for address in (f"{loader}fetch/", f"{export}deliver/"))
    work(Fetch, Delivery)
    for name, number in {"fetches": fetch, "deliveries": delivery, "sent-notices": Notice.objects.first().pk}.items():
        call("GET", f"{name}/")
        call("GET", f"{name}/{number}/")
    for decision in ("approve", "discard"):
        Delivery.objects.update(outcome="HELD")
        call("POST", f"deliveries/{delivery}/{decision}/")
    for address in (pulled, f"{export}file/", "changes/"):
        call("GET", address)
    assert succeeded == operations()


@pytest.mark.parametrize(
    ("status", "content_type", "body"),
    [
        (200, "application/json", {"id": 1, "identifier": None}),
        (200, "application/json", {"id": 1, "identifier": "fall", "undescribed": 1}),
        (200, "text/html", {"id": 1, "identifier": "fall"}),
        (404, "application/json", {}),
        (418, "application/json", {"detail": "A teapot"}),
    ],
)
def test_the_check_finds_a_wrong_reply(status, content_type, body):
    with pytest.raises(AssertionError):
        check_reply("GET", "/api/v1/projects/1/", status, content_type, lambda: json.dumps(body))


def test_the_token_is_asked_for_everywhere_but_where_another_secret_opens():
    paths = document()["paths"]
    security = {(method, path): paths[path][method.lower()].get("security", []) for method, path in operations()}
    without = [operation for operation, ways in security.items() if {"tokenAuth": []} not in ways]
    assert sorted(without) == [("GET", "/api/v1/pull/{id}/{filename}"), ("POST", "/api/v1/restendpoint/callback")]


def test_a_client_may_accept_what_the_schema_promises(client, viewer, products):
    client.force_login(viewer)
    feed = load("sku,name\nA,Jar\n").feed_id
    assert client.get(f"/api/v1/feeds/{feed}/file/", headers={"Accept": "text/csv"}).status_code == 200


def test_an_unknown_address_is_answered_in_json(client, viewer):
    client.force_login(viewer)
    assert client.get("/api/v1/loader-processes/1/steps/0/").json() == {"detail": "Not found."}
