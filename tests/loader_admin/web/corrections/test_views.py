import pytest
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from loader_admin.models import LoaderProcess
from loader_admin.services.processes import actions
from tests.loader_admin.pages import Page, fields
from tests.loader_admin.suppliers import ACME, finish_last, load_both
from tests.loading import command, configure, finish, load, stored

ENTITY, EDIT, CHANGE = (f"/catalog/entity/{page}?id=A" for page in ("", "edit/", "change/"))
CELL = "/catalog/entity/cell/?scope=item&id=A&property=price"


@pytest.fixture(autouse=True)
def loads(client, operator, products):
    client.force_login(operator)
    return load_both()


def applied(client, response):
    """The page that a change by hand ends on."""
    assertContains(client.get(response["Location"]), "hx-trigger")
    assert finish_last().status == "COMPLETED"
    return client.get(response["Location"], follow=True)


def corrected(client):
    people = [one for one in client.get(ENTITY).context["sources"] if one.is_person]
    return {slug: word.fragment for one in people for slug, word in one.words.items()}


def test_only_what_was_changed_becomes_a_correction(client, operator):
    form = fields(client, EDIT)
    assert (form["value-name"], form["value-width"], form["value-color"]) == ("Jar", "50 mm", "red")
    page = applied(client, client.post(EDIT, form | {"value-width": "5 inch", "value-brand": ""}))
    assertContains(page, "Done: Correct A.")
    assert corrected(client) == {"width": '{"value":127,"unit":"mm"}', "brand": None}
    assert "brand" not in stored()["A"]
    assert LoaderProcess.objects.latest("pk").started_by == operator


def test_a_form_that_was_opened_before_a_load_does_not_put_old_values_back(client):
    form = fields(client, EDIT)
    load(ACME.replace(",10,", ",11,"), "Acme")
    applied(client, client.post(EDIT, form | {"value-brand": "Ash"}))
    assert (stored()["A"]["price"], corrected(client)) == (11, {"brand": '"Ash"'})


def test_an_untouched_form_starts_nothing(client):
    before = LoaderProcess.objects.count()
    assertContains(client.post(EDIT, fields(client, EDIT), follow=True), "Nothing has changed.")
    assert LoaderProcess.objects.count() == before


def test_what_cannot_be_read_is_said_beside_its_field_and_the_rest_is_kept(client):
    page = Page(client.post(EDIT, fields(client, EDIT) | {"value-price": "ask", "value-brand": "Ash"}))
    assert list(page.errors) == ["value-price"]
    assert page.errors["value-price"].endswith("Write it like 1234.56.")
    assert (page.fields["value-brand"], stored()["A"]["brand"]) == ("Ash", "Oak")


def test_a_cell_of_the_grid(client):
    assertContains(client.get("/catalog/?type=item:product"), "Correct Price of A")
    form = fields(client, f"{CELL}&edit=")
    assert list(Page(client.post(CELL, form | {"value-price": "ask"})).errors) == ["value-price"]
    waiting = client.post(CELL, form | {"value-price": "9,75"})["Location"]
    assertContains(client.get(waiting), "Saving…")
    finish_last()
    assertContains(client.get(waiting), "9.75")
    assert client.get(CELL.replace("price", "nothing")).status_code == 404


def test_one_click_takes_another_suppliers_value_and_one_releases_it(client, loads):
    take = f"{loads[1].config_id} price"
    assertContains(client.get(ENTITY), f'name="take" value="{take}"')
    applied(client, client.post(CHANGE, {"take": take}))
    assert stored()["A"]["price"] == 12
    applied(client, client.post(CHANGE, {"release": "price"}))
    assert (stored()["A"]["price"], corrected(client)) == (10, {})


@pytest.mark.parametrize(("button", "price"), [("keep", 9), ("release", 11)])
def test_home_lists_a_correction_whose_supplier_has_changed_its_mind(client, button, price):
    command("edit", "A", "price=9")
    assertNotContains(client.get("/"), 'id="contested"')
    load(ACME.replace(",10,", ",11,"), "Acme")
    (row,) = client.get("/").context["contested"]
    assert (row["id"], row["slug"], row["ours"], row["theirs"]) == ("A", "price", "9", "11")
    home = applied(client, client.post(f"{CHANGE}&back=home", {button: "price"}))
    assert (home.request["PATH_INFO"], home.context["contested"], stored()["A"]["price"]) == ("/", [], price)


def test_a_deleted_entity_is_listed_and_restored_with_what_was_said_meanwhile(client):
    assertContains(applied(client, client.post(CHANGE, {"delete": ""})), "This entity is not in the catalog.")
    load(ACME.replace(",10,", ",11,"), "Acme")
    assert list(stored()) == ["B"]
    assert [one.federated_id for one in client.get("/catalog/deleted/?search=JA").context["page"]] == ["A"]
    assert client.get(EDIT).status_code == 404
    applied(client, client.post(CHANGE, {"restore": ""}))
    assert stored()["A"]["price"] == 11
    assertContains(client.get("/catalog/deleted/"), "Nothing has been deleted by hand")


def test_a_link_is_taken_apart(client, loads):
    assertContains(client.get(ENTITY), "Bolt calls it")
    applied(client, client.post(CHANGE, {"unlink": loads[1].config_id}))
    assert {id: values.get("stock") for id, values in stored().items()} == {"A": None, "B": None, "X9": 7}


def test_an_entity_is_created(client):
    address = "/catalog/entity/new/?type=item:product"
    assertContains(client.get("/catalog/entity/new/"), "?type=item%3Aproduct")
    form = fields(client, address) | {"value-name": "Pan", "value-price": "3"}
    assert list(Page(client.post(address, form | {"id": "A"})).errors) == ["id"]
    assertContains(applied(client, client.post(address, form | {"id": "N"})), "Done: Create N.")
    assert stored()["N"] == {"name": "Pan", "price": 3, "typePath": "item:product", "parent": None}


def test_all_that_a_filter_matches_are_corrected_after_a_review(client):
    address = "/catalog/matches/?type=item:product&search=mug"
    assertContains(client.get(address), "Correct 1 entity")
    assert list(Page(client.post(address, {"property": "price", "action": "set", "value": "ask"})).errors) == ["value"]
    client.post(address, {"property": "price", "action": "set", "value": "5"})
    waiting = finish_last()
    assert (waiting.status, stored()["B"]["price"]) == ("AWAITING_REVIEW", 4)
    assert [row["id"] for row in client.get(f"/processes/{waiting.pk}/review/").context["rows"]] == ["B"]
    client.post(f"/processes/{waiting.pk}/approve/", {"digest": waiting.digest})
    finish(waiting)
    assert [values["price"] for values in stored().values()] == [10, 5]

    client.post(address, {"delete": ""})
    waiting = finish_last()
    assert (waiting.status, waiting.counts["deleted"], len(stored())) == ("AWAITING_REVIEW", 1, 2)


def test_a_filter_that_is_not_understood_corrects_nothing(client):
    before = LoaderProcess.objects.count()
    response = client.post("/catalog/matches/?serch=mug", {"delete": ""})
    assert (response["Location"].startswith("/catalog/?"), LoaderProcess.objects.count()) == (True, before)


def test_a_change_that_fails_shows_its_process(client):
    command("delete", "A")
    response = client.post(CHANGE, {"release": "price"})
    failed = finish_last()
    assert failed.status == "FAILED"
    assertRedirects(client.get(response["Location"]), f"/processes/{failed.pk}/")


def test_an_edited_export_is_loaded_as_corrections(client):
    config = configure("Sheet", propertiesToRemove=["sku"])
    process = load("sku,name,price\nA,Jar,8\nB,Mug,4\n", "Sheet", as_corrections=True)
    assert (process.kind, corrected(client)) == ("corrections", {"price": "8"})
    assertContains(client.get(f"/processes/start/?config={config.pk}"), 'name="as_corrections"')


def test_a_correction_is_in_the_history_and_the_trace_and_is_undone(client, operator):
    applied(client, client.post(EDIT, fields(client, EDIT) | {"value-price": "9"}))
    correction = LoaderProcess.objects.latest("pk")
    assertContains(client.get(ENTITY), f'href="/processes/{correction.pk}/')
    assertContains(client.get("/catalog/trace/?id=A&property=price"), f"/processes/{correction.pk}/")
    finish(actions.undo(correction, operator))
    assert (stored()["A"]["price"], corrected(client)) == (10, {})


def test_a_viewer_is_offered_no_correction(client, viewer):
    client.force_login(viewer)
    assertContains(client.get(ENTITY), "Who says what")
    for page in (ENTITY, "/catalog/"):
        for offer in ('name="take"', "entity/edit/", "entity/new/", "catalog/matches/", 'name="delete"'):
            assertNotContains(client.get(page), offer)


def test_a_commands_dry_run_waits_on_home(client):
    waiting = [command("edit", "A", "price=9", "--dry-run"), command("delete", "B", "--dry-run")]
    assert list(client.get("/").context["reviews"]) == waiting
    assert [values["price"] for values in stored().values()] == [10, 4]
