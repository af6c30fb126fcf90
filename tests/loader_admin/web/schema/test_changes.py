import pytest
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.models import EntityType, Option, Property
from loader_admin.services.rules.schema import current_schema
from tests.loader_admin.pages import Page, fields
from tests.loader_admin.suppliers import finish_last, load_both
from tests.loading import apply, finish, stored


@pytest.fixture(autouse=True)
def loads(client, admin, products):
    client.force_login(admin)
    return load_both()


def address(slug, action="edit"):
    return f"/types/properties/{Property.objects.get(slug=slug).pk}/{action}/"


def save(client, slug, **changes):
    client.post(address(slug), fields(client, address(slug)) | changes)
    return finish_last()


def approve(client, process):
    assert process.status == "AWAITING_REVIEW"
    assertContains(client.get(f"/processes/{process.pk}/review/"), "Changes to the schema and the rules")
    client.post(f"/processes/{process.pk}/approve/", {"digest": process.digest})
    assert finish(process).status == "COMPLETED"


def prop(slug):
    return current_schema().properties("item:product")[slug]


def test_saving_another_unit_converts_after_a_review_and_the_label_at_once(client):
    review = save(client, "width", unit="cm", label="Breadth")
    assert (prop("width").label, prop("width").unit) == ("Breadth", "mm")
    assertContains(client.get("/"), f'href="/processes/{review.pk}/review/">Convert width')
    approve(client, review)
    assert (prop("width").unit, stored()["A"]["width"]) == ("cm", {"value": 5, "unit": "cm"})


def test_text_becomes_the_options_of_a_new_set(client):
    approve(client, save(client, "brand", type="single_select", option_set="(new)"))
    assert sorted(option.title for option in current_schema().options(prop("brand"))) == ["Elm", "Oak"]


def test_values_that_cannot_be_converted_are_listed_and_may_be_dropped(client):
    failed = save(client, "brand", type="number")
    page = client.get(f"/processes/{failed.pk}/")
    assertContains(page, "Go on without these values")
    assertContains(page, "Elm")
    assert (failed.status, stored()["B"]["brand"]) == ("FAILED", "Elm")
    client.post(f"/processes/{failed.pk}/drop-unreadable/")
    approve(client, finish_last())
    assert (prop("brand").type, "brand" in stored()["B"]) == ("number", False)


def test_an_option_is_merged(client):
    merge = f"/option-sets/options/{Option.objects.get(key='black').pk}/merge/"
    assertContains(client.get(f"/option-sets/{Option.objects.get(key='black').option_set_id}/"), merge)
    assert list(Page(client.post(merge, {"target": "black"})).errors) == ["target"]
    client.post(merge, {"target": "navy"})
    approve(client, finish_last())
    assert stored()["B"]["color"] == "navy"


def test_two_properties_are_merged(client):
    client.post(address("brand", "merge"), {"target": "origin"})
    approve(client, finish_last())
    assert (stored()["A"]["origin"], "brand" in stored()["A"]) == ("Oak", False)


def test_a_types_entities_are_moved(client):
    apply(entityTypes=[{"path": "item:goods"}])
    client.post(f"/types/{EntityType.objects.get(path='item:product').pk}/move/", {"target": "item:goods"})
    approve(client, finish_last())
    assert (stored()["A"]["typePath"], stored()["A"]["price"]) == ("item:goods", 10)


def test_an_operator_neither_approves_nor_discards_nor_undoes_a_change_to_the_schema(client, admin, operator):
    review = save(client, "width", unit="cm")
    client.force_login(operator)
    assertNotContains(client.get(f"/processes/{review.pk}/review/"), "/approve/")
    for pages in ("/processes", "/api/v1/loader-processes"):
        for action in ("approve", "cancel", "rerun"):
            assert client.post(f"{pages}/{review.pk}/{action}/", {"digest": review.digest}).status_code == 403
    client.force_login(admin)
    approve(client, review)
    client.force_login(operator)
    for pages in ("/processes", "/api/v1/loader-processes"):
        assert client.post(f"{pages}/{review.pk}/undo/").status_code == 403
