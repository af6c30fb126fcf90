"""Each hold in the review, its answer, and what the loader then remembers."""

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.models import LoaderConfig, LoaderProcess
from loader_admin.services.processes import actions
from tests.loader_admin.fixing import approved, of_process, send
from tests.loading import configure, finish, load, stored

WEIGHTS = "sku,name,Weight\nA,Jar,250\n"
POUNDS = "sku,name\nA,Acme™ Lamp\nB,Piñata 20°\nC,Jar £4\n".encode("cp1252")


@pytest.fixture(autouse=True)
def signed_in(products, client, admin):
    client.force_login(admin)


def review(client, process):
    return client.get(f"/processes/{process.pk}/review/")


def form_of(client, process):
    assert process.status == "AWAITING_REVIEW"
    (shown,) = review(client, process).context["holds"]
    return of_process(shown["form"], process)


def answer(client, process, answers=None):
    """Returns the dry run that follows, which nothing holds."""
    assert send(client, form_of(client, process), answers).status_code == 302
    check = finish(LoaderProcess.objects.first())
    assert (check.feed, check.hold_reasons) == (process.feed, [])
    return check


def remembered(client):
    return dict(client.get(f"/loaders/{LoaderConfig.objects.get(name='case').pk}/memory/").context["facts"])


def forget(client, key):
    return client.post(f"/loaders/{LoaderConfig.objects.get(name='case').pk}/memory/", {"forget": key})


def test_a_unit_is_asked_for_with_examples(client):
    held = load(WEIGHTS)
    assertContains(review(client, held), "row 2: &quot;250&quot; → 250 kg")
    assert approved(answer(client, held, {"Weight": "g"}), "weight") == [{"value": 0.25, "unit": "kg"}]
    assert load(WEIGHTS).status == "COMPLETED"


def test_an_encoding_is_chosen_by_its_words(client):
    check = answer(client, load(POUNDS), {"words": "Acme™, Piñata, 20° (Western European)"})
    assert approved(check, "name") == ["Acme™ Lamp", "Piñata 20°", "Jar £4"]
    assert LoaderConfig.objects.get().definition["source"] == {"encoding": "windows-1252"}


def test_an_approved_encoding_serves_the_next_short_file():
    approved(load("sku,name\nA,Łóżko\n".encode("cp1250")), "name")
    assert load("sku,name\nA,Stół\nB,Krzesło ą\n".encode("cp1250")).status == "COMPLETED"
    assert [values["name"] for values in stored().values()] == ["Stół", "Krzesło ą"]


@pytest.mark.parametrize(("price", "more"), [("75 DKK", {}), ("75 kr", {"stands for": "DKK"})])
def test_another_currency_is_converted(client, price, more):
    load("sku,name,price\nA,Jar,10 EUR\n")
    held = load(f"sku,name,price\nA,Jar,{price}\n")
    assertContains(send(client, form_of(client, held), {"in EUR is": "lots"} | more), "above zero", status_code=400)
    assert approved(answer(client, held, {"in EUR is": "0,134"} | more), "price") == [10.05]
    trace = client.get("/catalog/trace/", {"id": "A", "property": "price"})
    assertContains(trace, "Converted from DKK to EUR at the rate of 0.134.")


def test_another_supplier_gets_a_prefix(client):
    configure("forge")
    load("sku,name\n1001,Jar\n")
    held = load("sku,name\n1001,Anvil\n", "forge")
    assertContains(send(client, form_of(client, held)), "Choose what to do.", status_code=400)
    assert approved(answer(client, held, {"Its ids": "forge-"}), "name") == ["Jar", "Anvil"]
    assert list(stored()) == ["1001", "forge-1001"]


def test_a_mistyped_mapping_is_corrected(client):
    configure(federatedMappings={"name": "Prodcut"})
    assert approved(answer(client, load("sku,Product\nA,Jar\n")), "name") == ["Jar"]


def test_an_answer_is_for_those_who_may_give_it(client, operator):
    held = load(WEIGHTS)
    form = form_of(client, held)
    client.force_login(operator)
    assertContains(review(client, held), "An administrator can do this here: Name the unit.")
    assertContains(send(client, form, {"Weight": "g"}), "needs the rights of", status_code=403)
    assert "source" not in LoaderConfig.objects.get().definition
    assert LoaderProcess.objects.first() == held


def test_what_is_remembered_is_shown_and_can_be_forgotten(client):
    approved(load("sku;name;Weight;price\nA;Jar;2;1,50 €\n"), "name")
    facts = remembered(client)
    assert list(facts.values()) == [
        "Its values of price are in EUR.",
        "Its numbers have a decimal comma.",
        'Numbers without a unit in "Weight" are in kg.',
    ]
    assert load(WEIGHTS).status == "COMPLETED"
    forget(client, list(facts)[-1])
    assert list(remembered(client).values()) == list(facts.values())[:2]
    assert load(WEIGHTS).status == "AWAITING_REVIEW"
    forget(client, "all")
    assert remembered(client) == {}


def test_an_undo_takes_back_what_its_load_taught(client):
    load("sku,name,price\nA,Jar,10 EUR\n")
    mistake = load("sku,name,price\nA,Jar,75 DKK\n")
    approved(mistake, "price")
    finish(actions.undo(mistake, None))
    assert list(remembered(client).values()) == ["Its values of price are in EUR."]


def test_the_review_of_an_older_file_names_the_newer_one(client):
    older = load("sku,name\nA,Jar\n", filename="monday.csv", dry_run=True)
    assertNotContains(review(client, older), "A newer file")
    load("sku,name\nA,Pot\n", filename="tuesday.csv")
    assertContains(
        review(client, older), "&quot;tuesday.csv&quot; (load 2) came after this file".replace("2", str(older.pk + 1))
    )
