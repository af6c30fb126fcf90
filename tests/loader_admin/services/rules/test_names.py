"""Labels and aliases, and what keeps a part of the schema from being deleted or changed."""

import re

import pytest
from django.urls import reverse

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.assist.inbox import decide, inbox_of
from loader_admin.services.rules.schema.dependents import dependents_of
from loader_admin.services.rules.schema.removing import remove, set_archived
from loader_admin.services.rules.setup import dump_setup
from pipeline.definitions.base import Invalid
from pipeline.suggest.inbox.decisions import Action, Decision
from tests.loader_admin.pages import Page, fields
from tests.loading import apply, configure, issues, load, stored

pytestmark = pytest.mark.usefixtures("products")
ACME = {"name": "acme", "typePath": "item:product"}


def prop(slug):
    return models.Property.objects.get(slug=slug, entity_type__path="item:product")


def option(key="na"):
    return models.Option.objects.get(key=key, option_set__slug="region")


def save_property(path="item:product", **definition):
    apply(entityTypes=[{"path": path, "properties": [{"type": "number", **definition}]}])


def save_option(**definition):
    apply(optionSets=[{"slug": "region", "options": [definition]}])


@pytest.mark.parametrize("adapter", [None, "acme"])
def test_a_changed_label_still_loads_splits_and_compares(adapter):
    apply(adapters=[ACME], assortments=[{"identifier": "west"}])
    split = {"fieldToSplitOn": "Region", "values": [{"value": "North America", "assortmentIdentifier": "west"}]}
    near = {"toProperty": "segment", "conditions": [{"conditional": "isSame({region}, 'North America')", "value": "A"}]}
    configure(adapter=adapter, loadType=["ITEM", "ASSORTMENT"], assortmentSplit=split, conditionalColumns=[near])
    save_property(slug="stock", label="On Hand")
    save_option(key="na", label="Americas")
    save_property(slug="region", label="Market", type="single_select", optionSet="region")

    load("sku,name,units in stock,Region\nA,Jar,3,north america\nB,Mug,4,Americas\n")
    values = {id: (item["stock"], item["region"], item["segment"]) for id, item in stored().items()}
    assert values == {"A": (3, "na", "A"), "B": (4, "na", "A")}
    assert list(stored("assortment:west")) == ["A", "B"]


def test_aliases_gather_are_dumped_and_can_be_replaced():
    for label in ("On Hand", "ON HAND", "Stocked", "Units in Stock"):
        save_property(slug="stock", label=label)
    assert prop("stock").aliases == ["ON HAND", "Stocked"]
    before = dump_setup()
    apply(**before)
    assert dump_setup() == before
    save_property(slug="stock", aliases=["Bestand"])
    assert prop("stock").aliases == ["Bestand"]


def test_a_label_wins_over_an_alias():
    save_property(slug="stock", label="On Hand")
    save_property(slug="reserve", label="Units in Stock")
    load("sku,name,Units in Stock\nA,Jar,3\n")
    assert (stored()["A"].get("stock"), stored()["A"]["reserve"]) == (None, 3)


@pytest.mark.parametrize(
    "save",
    [
        lambda: save_property(slug="reserve", label="units in stock"),
        lambda: save_property(slug="price", label="Units in Stock"),
        lambda: save_property(slug="price", aliases=["Units in Stock"]),
        lambda: save_property("item:product:boxed", slug="boxes", label="Units in Stock"),
        lambda: save_property("item", slug="boxes", label="Units in Stock"),
        lambda: save_option(key="us", label="NORTH AMERICA"),
        lambda: save_option(key="us", aliases=["North America"]),
    ],
)
def test_two_neighbours_cannot_be_given_one_name(save):
    before = dump_setup()
    with pytest.raises(Invalid, match="already means"):
        save()
    assert dump_setup() == before


def test_an_archived_option_frees_its_label_until_it_is_restored():
    set_archived(option(), True)
    save_option(key="us", label="North America")
    with pytest.raises(Refused, match="cannot be restored"):
        set_archived(option(), False)
    assert option().archived


def test_labels_that_are_shared_already_do_not_stop_other_edits():
    models.Property.objects.filter(slug="price").update(label="Units in Stock")
    apply(**dump_setup())
    save_property(slug="reserve", label="Reserve")
    assert prop("price").label == prop("stock").label


def test_the_form_shows_and_takes_aliases(client, admin):
    client.force_login(admin)
    url = reverse("option-edit", args=[option().pk])
    client.post(url, fields(client, url) | {"label": "Americas", "aliases": " US \n\nCanada"})
    assert fields(client, url)["aliases"] == "US\r\nCanada\r\nNorth America"
    assert "already means" in Page(client.post(url, fields(client, url) | {"label": "Europe"})).errors["label"]


def test_two_tabs_on_a_property_keep_each_others_changes(client, admin):
    client.force_login(admin)
    url = reverse("property-edit", args=[prop("region").pk])
    form = fields(client, url)
    client.post(url, form | {"label": "Market", "aliases": "Markt", "required": "on"})
    client.post(url, form | {"level": "family"})
    saved = prop("region")
    assert (saved.label, saved.aliases, saved.required, saved.level) == ("Market", ["Markt"], True, "family")
    client.post(url, fields(client, url) | {"aliases": "", "required": ""})
    assert (prop("region").aliases, prop("region").required) == ([], False)


def test_an_archived_property_is_still_named_by_its_alias():
    apply(adapters=[ACME | {"columnMappings": {"Qty": "Units in Stock"}}])
    save_property(slug="stock", label="On Hand", archived=True)
    assert dependents_of(prop("stock")) == ['the adapter "acme"']


PARTS = {
    "type": lambda: models.EntityType.objects.get(path="item:product:boxed"),
    "property": lambda: prop("stock"),
    "option": option,
}


@pytest.mark.parametrize(
    ("part", "loader", "adapter"),
    [
        ("type", {"federatedMappings": {"typePath": "item:product:boxed"}}, {"typePath": "item:product:boxed"}),
        ("property", {"federatedMappings": {"Units in Stock": "Qty"}}, {"columnMappings": {"Qty": "stock"}}),
        ("property", {"guards": {"maxChangePercent": {"stock": 5}}}, {"defaults": {"stock": 0}}),
        ("option", {"federatedMappings": {"region": "na"}}, {"valueMappings": {"region": {"US": "North America"}}}),
        (
            "option",
            {"conditionalColumns": [{"toProperty": "brand", "default": "{region} === 'na' ? 'Near' : 'Far'"}]},
            {"transformRules": [{"op": "uppercase", "field": "name", "when": 'isOneOf({Region}, ["North America"])'}]},
        ),
    ],
)
def test_what_rules_name_is_not_deleted(part, loader, adapter):
    apply(entityTypes=[{"path": "item:product:boxed"}], adapters=[ACME | {"name": "other"}])
    assert dependents_of(PARTS[part]()) == []
    configure("Jars", **loader)
    apply(adapters=[ACME | adapter])
    with pytest.raises(Refused, match='used by the loader "Jars" and the adapter "acme"'):
        remove(PARTS[part]())


@pytest.mark.parametrize("part", PARTS)
def test_what_a_waiting_review_would_write_is_not_deleted(part):
    apply(entityTypes=[{"path": "item:product:boxed"}])
    configure(federatedMappings={"typePath": "kind"})
    load("sku,name,kind,region\nB,Mug,item:product,Europe\n", dry_run=True)
    review = load("sku,name,kind,stock,region\nA,Jar,item:product:boxed,3,North America\n", dry_run=True)
    with pytest.raises(Refused, match=f"used by the review of load {review.pk}\\.$"):
        remove(PARTS[part]())


def test_archiving_and_moving_name_what_uses_it_first(client, admin):
    projects = [{"identifier": "fall"}, {"identifier": "spring"}]
    apply(projects=projects, assortments=[{"identifier": "west", "project": "fall"}])
    split = {"fieldToSplitOn": "region", "values": [{"value": "na", "assortmentIdentifier": "west"}]}
    configure("Jars", loadType=["ITEM", "ASSORTMENT"], assortmentSplit=split)
    client.force_login(admin)

    url = reverse("option-archive", args=[option().pk])
    assert "the loader &quot;Jars&quot;" in client.post(url).text
    assert not option().archived
    client.post(url, {"is_sure": ""})
    assert option().archived

    url = reverse("assortment-edit", args=[models.Assortment.objects.get().pk])
    moved = fields(client, url) | {"project": models.Project.objects.get(identifier="spring").pk}
    assert "the loader &quot;Jars&quot;" in client.post(url, moved).text
    assert models.Assortment.objects.get().project.identifier == "fall"
    client.post(url, moved | {"is_sure": "on"})
    assert models.Assortment.objects.get().project.identifier == "spring"


def test_an_archived_property_is_marked_wherever_it_shows(client, admin):
    apply(adapters=[ACME])
    configure(adapter="acme")
    feed = load("sku,name,region\nA,Jar,Europe\n").feed
    save_property(slug="region", label="Market", type="single_select", optionSet="region", archived=True)
    client.force_login(admin)
    pages = [
        reverse("entity-list") + "?property=region",
        reverse("entity-detail", query={"scope": "item", "id": "A"}),
        reverse("feed-detail", args=[feed.pk]),
        reverse("type-detail", args=[prop("region").entity_type_id]),
        reverse("option-set-detail", args=[option().option_set_id]),
        reverse("option-set-list"),
    ]
    for url in pages:
        followers = re.findall(r"Market\W+(\w+)", re.sub("<[^>]+>", " ", client.get(url).text))
        assert set(map(str.lower, followers)) == {"archived"}, url


def test_an_archived_type_takes_no_loads_into_its_subtypes():
    apply(entityTypes=[{"path": "item:product:boxed"}, {"path": "item:product", "archived": True}])
    configure(federatedMappings={"typePath": "item:product:boxed"})
    assert "archived" in issues(load("sku,name\nA,Jar\n"), "error")[0]["message"]
    assert stored() == {}


def test_only_an_administrator_restores_an_option_from_the_inbox(operator, admin):
    apply(adapters=[ACME])
    configure(adapter="acme")
    set_archived(option(), True)
    load("sku,name,region\nA,Jar,North America\n")
    adapter = models.Adapter.objects.get()
    decisions = [Decision(item, Action.APPROVE) for item in inbox_of(adapter).items]
    with pytest.raises(Invalid, match="only an administrator"):
        decide(adapter, decisions, operator)
    assert option().archived
    decide(adapter, decisions, admin)
    assert not option().archived


@pytest.mark.parametrize("path", ["item:product", "item:product:boxed"])
def test_a_level_stays_under_stored_values(path):
    apply(entityTypes=[{"path": "item:product:boxed"}])
    configure(federatedMappings={"typePath": "item:product:boxed"})
    save_property(path, slug="price", level="family")
    load("sku,name,stock\nA,Jar,3\n")
    with pytest.raises(Invalid, match="so it keeps its level"):
        save_property(path, slug="stock", level="family")


@pytest.mark.parametrize(
    "rules",
    [
        {"federatedMappings": {"brand": "Maker"}},
        {"federatedMappings": {"federatedId": "Maker"}},
        {"conditionalColumns": [{"toProperty": "brand", "default": "{maker}.trim()"}]},
        {"conditionalColumns": [{"toProperty": "brand", "fromProperty": "Maker"}]},
    ],
)
def test_a_column_that_the_adapter_ignores_is_called_ignored(rules):
    apply(adapters=[ACME | {"ignoredColumns": ["Maker"]}])
    configure(adapter="acme", **rules)
    (error,) = issues(load("sku,name,Maker\nA,Jar,Oak\n"), "error")
    assert "which the adapter ignores" in error["message"]
