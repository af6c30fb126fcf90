import pytest
from pytest_django.asserts import assertContains

from loader_admin.models import LoaderConfig
from loader_admin.services.processes import actions
from tests.loader_admin.pages import Page, fields
from tests.loader_admin.suppliers import BOLT, HEADER, finish_last, load_both
from tests.loading import command, configure, finish, load, stored

LIST = "/catalog/disagreements/"


@pytest.fixture(autouse=True)
def loads(client, admin, products):
    client.force_login(admin)
    return load_both()


def test_an_entitys_page_has_a_column_for_each_source_and_marks_the_winner(client):
    page = client.get("/catalog/entity/?id=A").context
    assert [(source.title, source.own_id) for source in page["sources"]] == [("Acme", ""), ("Bolt", "X9")]
    rows = {
        row["slug"]: [word and (word.fragment, word.is_shown) for _, word in row["cells"]]
        for row in page["source_rows"]
    }
    assert rows["price"] == [("10", True), ("12", False)]
    assert rows["stock"] == [None, ("7", True)]


def test_each_sources_value_is_traced_to_its_own_file(client, loads):
    for process, source in ((loads[0], ""), (loads[1], f"&source={loads[1].config_id}")):
        trace = client.get(f"/catalog/trace/?id=A&property=price{source}")
        assertContains(trace, f"/processes/{process.pk}/")
    assertContains(client.get("/catalog/trace/?id=A&property=stock"), f"/processes/{loads[1].pk}/")


def test_a_review_says_what_is_outranked_and_lists_new_links(client, loads):
    review = f"/processes/{loads[1].pk}/review/"
    assertContains(client.get(review), "1 of its values is outranked by Acme.")
    (link,) = client.get(review, {"show": "links"}).context["rows"]
    assert (link["own_id"], link["id"]) == ("X9", "A")


def test_disagreements_by_property_and_by_pair(client, loads):
    configure("Core", priority=-1, propertiesToRemove=["sku"])
    core = load("sku,name,price,brand\nB,Mug,4,Ash\n", "Core").config_id
    acme, bolt = (process.config_id for process in loads)
    page = client.get(LIST).context
    assert {tally["slug"]: tally["count"] for tally in page["by_property"]} == {"price": 1, "brand": 1}
    assert {tally["pair"] for tally in page["by_pair"]} == {f"{acme} {bolt}", f"{acme} {core}"}

    def listed(**query):
        return [(row["id"], row["fragment"], row["fragment_other"]) for row in client.get(LIST, query).context["rows"]]

    assert listed(property="price") == [("A", "10", "12")]
    assert listed(pair=f"{acme} {core}") == [("B", '"Elm"', '"Ash"')]
    assert listed(property="price", pair=f"{acme} {core}") == []


def test_disagreements_are_compared_a_stretch_at_a_time(client, monkeypatch):
    monkeypatch.setattr("loader_admin.services.reports.sources.COMPARED_AT_ONCE", 1)
    assertContains(client.get(LIST), "?from=B")
    assertContains(client.get(LIST, {"from": "B"}), "The suppliers agree")


def test_a_product_that_has_left_its_file_says_since_when(client):
    load(HEADER + "A,Jar,4006381333931,10,Oak,5 cm,red\n", "Acme")
    assertContains(client.get("/catalog/entity/?id=B"), "Missing from Acme")
    assert [row["id"] for row in client.get("/catalog/?show=missing").context["table"]["rows"]] == ["B"]


def test_a_new_priority_takes_effect_when_its_review_is_approved(client, admin):
    bolt = LoaderConfig.objects.get(name="Bolt")
    address = f"/loaders/{bolt.pk}/"
    saved = client.post(address, fields(client, address) | {"priority": "9"}, follow=True)
    assertContains(saved, "take effect once they are approved")
    review = finish_last()
    assertContains(client.get(address), "New priorities wait for")
    load(BOLT, "Bolt")
    assert (review.status, review.counts["updated"], stored()["A"]["price"]) == ("AWAITING_REVIEW", 1, 10)

    actions.approve(review, admin)
    assert (finish(review).status, stored()["A"]["price"]) == ("COMPLETED", 12)
    assert fields(client, address)["priority"] == "9"
    finish(actions.undo(review, admin))
    assert (stored()["A"]["price"], fields(client, address)["priority"]) == (10, "")


def test_the_loaders_form_keeps_what_concerns_other_suppliers(client):
    missing = {"values": {"active": False, "stock": 0}}
    config = configure(
        "All",
        priority=-2,
        propertyPriorities={"price": 3},
        matchOn=["ean", "brand"],
        whenMissing=missing,
        missingFiles=3,
    )
    address = f"/loaders/{config.pk}/"
    form = fields(client, address)
    assertContains(client.post(address, form, follow=True), "Nothing has changed.")
    assert list(Page(client.post(address, form | {"missingFiles": "0"}), None).errors) == ["missingFiles"]


def test_a_value_that_a_merge_has_moved_leads_to_its_load(client, loads):
    command("merge-properties", "item", "brand", "origin")
    assertContains(client.get("/catalog/trace/?id=A&property=origin"), f"/processes/{loads[0].pk}/")
