import re

import pytest
from django.urls import reverse

from loader_admin.models import Assortment, Project
from loader_admin.web.catalog.tags import entity_url
from loader_admin.web.common.views import url_of
from tests.loader_admin.catalog import FAMILY, load_rows, loader, stock_catalog


@pytest.fixture
def europe(client, admin):
    """Its options' ids lie on both sides of a flat item's."""
    stock_catalog()
    loader("Season", "ITEM", "PROJECT_ITEM", "ASSORTMENT")
    rows = [
        FAMILY | {"itemOptionFederatedId": "A-9", "optionName": "Green", "forecast": 120},
        {"federatedId": "B", "forecast": 7},
        FAMILY | {"itemOptionFederatedId": "F-1", "optionName": "Red", "forecast": 340, "price": 6},
    ]
    load_rows("Season", [row | {"assortmentId": "eu"} for row in rows])
    client.force_login(admin)
    return url_of(Assortment.objects.get())


def ids_in(response):
    return re.findall(r'id=[^"]+">([^<]+)</a>', response.text)


def test_the_list_counts_members(client, europe):
    assert re.findall(r"<code>(\w+)</code></td>\s*<td>(\d+)", client.get("/catalog/projects/").text) == [
        ("fall", "3"),
        ("eu", "3"),
    ]


def test_options_stand_under_their_family_with_their_own_values(client, europe):
    response = client.get(europe)
    assert ids_in(response) == ["F", "A-9", "F-1", "B"]
    assert re.search(r'>F-1</a></td>\s*<td class="text-end">340<', response.text)
    assert "forecast" not in client.get(url_of(Project.objects.get())).text


def test_a_familys_name_finds_its_options_on_the_page_and_in_its_export(client, europe):
    assert ids_in(client.get(europe, {"search": "shirt"})) == ["F", "A-9", "F-1"]
    assert ids_in(client.get(europe, {"search": "shirt nowhere"})) == []
    response = client.get(europe, {"search": "shirt red"})
    assert ids_in(response) == ["F", "F-1"]
    exported = client.get("/catalog/export/" + response.context["exports"]["CSV"]).getvalue()
    assert [line[:3] for line in exported.splitlines()[1:]] == [b"F-1"]


def test_members_are_paged(client, europe):
    load_rows("Members", [{"federatedId": f"N{n:02}", "name": "N", "assortmentId": "eu"} for n in range(60)])
    first = client.get(europe)
    assert "60 members" in first.text
    assert ids_in(client.get(europe + first.context["next_url"])) == [f"N{n}" for n in range(50, 60)]


def test_odd_queries_lead_back_to_the_members(client, europe):
    for query, status in [({"search": "\0"}, 400), ({"after": "\0"}, 400), ({"after": "item ZZ"}, 200)]:
        response = client.get(europe, query)
        assert (response.status_code, "Show all members" in response.text) == (status, True)
    assert client.get(reverse("assortment-detail", args=[10**30])).status_code == 404


def test_an_item_shows_its_memberships(client, europe):
    memberships = client.get(entity_url("item", "F-1")).context["memberships"]
    shown = {home.name: {value["slug"]: value["fragment"] for value in values} for home, values in memberships}
    assert shown == {"fall": {"price": "6"}, "Europe": {"forecast": "340"}}
    assert europe in client.get(entity_url("item", "F-1")).text
    assert europe not in client.get(entity_url("item", "F-2")).text


def test_adding_editing_and_deleting(client, admin):
    client.force_login(admin)
    assert "No projects yet" in client.get("/catalog/projects/").text
    assert "No members yet" in client.post("/catalog/projects/new/", {"label": "Fall 27"}, follow=True).text
    project = Project.objects.get(identifier="fall-27")
    assert "is taken. Choose another identifier" in client.post("/catalog/projects/new/", {"label": "Fall 27"}).text
    url = client.post("/catalog/assortments/new/", {"label": "EU", "project": project.pk}).url
    assert "while it has assortments" in client.post(f"{url_of(project)}delete/", follow=True).text
    assert f'value="{project.pk}" selected' in client.get(f"{url}edit/").text

    client.post(f"{url}edit/", {"label": "Europe"})
    assert list(Assortment.objects.values_list("identifier", "name", "project")) == [("eu", "Europe", None)]
    assert "In no project" in client.post(f"{url_of(project)}delete/", follow=True).text
    assert "No projects yet" in client.post(f"{url}delete/", follow=True).text


def test_an_assortment_with_members_stays(client, europe):
    assert "cannot be deleted while it holds items" in client.post(f"{europe}delete/", follow=True).text


def test_only_administrators_edit(client, europe, operator):
    client.force_login(operator)
    assert "delete/" not in client.get(europe).text
    urls = (f"{europe}edit/", f"{europe}delete/", "/catalog/projects/new/")
    assert {client.post(url, {"label": "X"}).status_code for url in urls} == {403}
