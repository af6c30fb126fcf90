import re

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from rest_framework.test import APIClient

from loader_admin import models
from tests.loader_admin.definitions import SHOP, apply, store

NEW = {
    "entity-types": {"path": "item:lamp", "properties": [{"slug": "watts", "type": "number", "keepCase": True}]},
    "option-sets": {"slug": "size", "options": [{"key": "s"}]},
    "loader-configs": {"name": "Lamps", "loadType": ["ITEM"], "source": {"dateOrder": "DMY"}},
    "projects": {"identifier": "spring"},
    "assortments": {"identifier": "fall-na", "project": "fall"},
}


def signed_in(user):
    client = APIClient()
    client.default_format = "json"
    client.force_login(user)
    return client


@pytest.fixture
def api(admin):
    apply(SHOP)
    return signed_in(admin)


def url_of(api, resource, **filters):
    (found,) = api.get(f"/api/v1/{resource}/", filters).json()["results"]
    return f"/api/v1/{resource}/{found['id']}/"


@pytest.mark.parametrize("resource", NEW)
def test_create_read_send_back_and_delete(api, resource):
    key, name = next(iter(NEW[resource].items()))
    created = api.post(f"/api/v1/{resource}/", NEW[resource])
    assert (created.status_code, created.json()[key]) == (201, name)
    assert list(api.post(f"/api/v1/{resource}/", NEW[resource]).json()) == [key]
    url = url_of(api, resource, **{key: name})
    assert api.get(url).json() == api.put(url, created.json()).json() == api.patch(url, {}).json() == created.json()
    assert api.delete(url).status_code == 204
    assert api.get(url).status_code == 404


@pytest.mark.parametrize("page", ["", "schema/", "docs/", *(f"{resource}/" for resource in NEW)])
def test_reading_needs_a_group(client, viewer, page):
    assert client.get(f"/api/v1/{page}").status_code == 401
    assert signed_in(User.objects.create(username="groupless")).get(f"/api/v1/{page}").status_code == 403
    assert signed_in(viewer).get(f"/api/v1/{page}").status_code == 200


@pytest.mark.parametrize("resource", NEW)
def test_writing_needs_an_admin(operator, resource):
    client = signed_in(operator)
    assert client.post(f"/api/v1/{resource}/", NEW[resource]).status_code == 403
    for send in (client.put, client.patch, client.delete):
        assert send(f"/api/v1/{resource}/1/").status_code == 403


def test_a_session_needs_the_csrf_token(admin):
    client = APIClient(enforce_csrf_checks=True)
    client.force_login(admin)
    assert "CSRF" in client.post("/api/v1/projects/", NEW["projects"], format="json").json()["detail"]


def test_patch_changes_the_keys_that_it_gives(api, admin):
    changed = api.patch(url_of(api, "loader-configs"), {"name": "Fall", "conditionalColumns": None}).json()
    assert (changed["name"], changed["conditionalColumns"], changed["federatedMappings"]["origin"]) == (
        "Fall",
        [],
        "NO",
    )
    assert models.LoaderConfig.objects.get().versions.first().author == admin
    assert "cannot change" in api.patch(url_of(api, "projects"), {"identifier": "x"}).json()["identifier"][0]


def test_errors_are_nested_like_the_request(api):
    properties = [{"slug": "a", "type": "url"}, {"slug": "b", "type": "measurement"}]
    response = api.post("/api/v1/entity-types/", {"properties": properties})
    assert response.status_code == 400
    assert response.json() == {
        "path": ["This needs a value."],
        "properties": {"1": {"unit": ["A measurement property needs its unit."]}},
    }


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        "null",
        "{",
        '{"\\ud800": 1}',
        '{"name": "\\ud800", "loadType": "ITEM"}',
        '{"name": "a", "loadType": "\\ud800"}',
        '{"name": "a", "loadType": "ITEM", "federatedMappings": {"\\ud800": "\\ud800"}}',
        '{"name": "a", "loadType": "ITEM", "source": {"encoding": "\\u0000"}}',
        '{"name": "a", "loadType": "ITEM", "guards": {"maxClearPercent": 1e999}}',
        '{"name": "a", "loadType": [[]]}',
        pytest.param("[" * 100_000, id="deep"),
        pytest.param('{"name": ' + "9" * 5000 + "}", id="long number"),
    ],
)
def test_a_bad_body_is_a_400(api, body):
    response = api.post("/api/v1/loader-configs/", body, content_type="application/json")
    assert response.status_code == 400
    assert response.json()


def test_a_large_body_is_refused_with_the_limit(api, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    response = api.post("/api/v1/projects/", NEW["projects"])
    assert (response.status_code, "10 bytes" in response.json()["detail"]) == (413, True)


def test_what_is_in_use_is_archived_or_refused(api):
    store("item:product", {"wood": "oak"})
    product, material = url_of(api, "entity-types", within="item:product"), url_of(api, "option-sets")
    assert api.delete(f"{product}properties/brand/").status_code == 204
    assert api.delete(f'{material}options/é "x"/y/').status_code == 204
    assert [option["archived"] for option in api.delete(f"{material}options/oak/").json()["options"]] == [True, False]
    assert api.delete(product).json()["archived"] is True
    assert api.delete(material).status_code == 409


def test_lists_are_paged_and_filtered(api):
    page = api.get("/api/v1/entity-types/", {"pageSize": 3, "page": 3}).json()
    assert (page["count"], len(page["results"]), page["next"]) == (8, 2, None)
    assert api.get("/api/v1/entity-types/", {"search": "goods"}).json()["count"] == 1
    assert [api.get("/api/v1/assortments/", {"project": name}).json()["count"] for name in ("fall", "x")] == [1, 0]
    assert [api.get(f"/api/v1/projects/{pk}/").status_code for pk in ("x", "9" * 30)] == [404, 404]


def test_openapi_is_valid_and_has_the_definitions_fields(api, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    response = api.get("/api/v1/schema/", {"format": "json"})
    schemas = response.json()["components"]["schemas"]
    assert set(schemas["LoaderConfig"]["properties"]) == set(api.get(url_of(api, "loader-configs")).json())
    assert "required" not in schemas["PatchedLoaderConfig"]
    assert set(re.findall(r"#/components/schemas/(\w+)", response.text)) <= set(schemas)


def test_the_docs_page_loads_only_our_own_files(api):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', api.get("/api/v1/docs/").text)
    assert addresses
    for address in addresses:
        response = api.get(address)
        assert (address.startswith("/static/"), response.status_code) == (True, 200)
