"""Every kind of rules meets a save that came between opening its page and sending it."""

import pytest
from django.urls import reverse

from loader_admin import models
from loader_admin.services.processes.feeds import FEED_MAPPINGS
from loader_admin.services.rules.adapters import ADAPTERS
from loader_admin.services.rules.conflicts import ChangedMeanwhile
from loader_admin.services.rules.exports import EXPORTS
from loader_admin.services.rules.loaders import LOADERS
from loader_admin.web.editors.versions import VersionPages
from tests.loader_admin.pages import Page, fields
from tests.loader_admin.transfers import listen, save_export
from tests.loading import apply, configure, load

# By the name of its routes: the store, the page with its form, and its table of mappings.
KINDS = {
    "config": (LOADERS, "config-edit", "federatedMappings"),
    "adapter": (ADAPTERS, "adapter-edit", "columnMappings"),
    "feed": (FEED_MAPPINGS, "feed-detail", "columnMappings"),
    "export": (EXPORTS, "export-edit", "columns"),
}


class Rules:
    def __init__(self, key, client):
        self.key, self.client = key, client
        self.store, self.page, self.table = KINDS[key]
        self.row = self.store.model.objects.get()

    def url(self, name, *arguments):
        return reverse(name, args=[self.row.pk, *arguments])

    @property
    def mappings(self):
        saved = self.store.model.objects.get().definition.get(self.table, {})
        return {name: value for name, value in saved.items() if name in ("brand", "origin", "segment")}

    def save(self, user, **mappings):
        saved = self.store.model.objects.get().definition
        definition = self.store.definition_type.parse(saved | {self.table: saved.get(self.table, {}) | mappings})
        self.store.save(definition, user, self.row)

    def typed(self, form, **mappings):
        for index, (name, value) in enumerate(mappings.items(), start=90):
            form = form | {f"{self.table}.{index}.key": name, f"{self.table}.{index}.value": value}
        return form

    def settle(self, conflict, **choices):
        return self.client.post(self.url(f"{self.key}-conflict"), Page(conflict, 409).fields | choices)


@pytest.fixture(params=KINDS)
def rules(request, client, admin, products):
    apply(adapters=[{"name": "acme", "typePath": "item:product"}])
    configure(adapter="acme")
    load("sku,name\nA,Jar\n")
    save_export()
    client.force_login(admin)
    return Rules(request.param, client)


def test_these_are_all_the_kinds():
    def keys(pages):
        return {getattr(pages, "key", None)}.union(*map(keys, pages.__subclasses__()))

    reverse("home")
    assert keys(VersionPages) - {None} == {*KINDS, "notice", "lookup"}


def test_a_notice_has_no_table_and_is_settled_likewise(client, admin):
    client.force_login(admin)
    listen("failed")
    address = reverse("notice-edit", args=[models.Recipient.objects.get().pk])
    form = fields(client, address) | {"to": "shop@example.com"}
    listen("late")
    client.post(f"{address}conflict/", Page(client.post(address, form), 409).fields)
    settled = models.Recipient.objects.get().definition
    assert (settled["to"], settled["events"]) == ("mailto:shop@example.com", ["late"])


def test_a_save_over_a_newer_one_shows_both_and_keeps_what_is_chosen(rules, operator):
    form = fields(rules.client, rules.url(rules.page))
    rules.save(operator, brand="stock", origin="price")
    conflict = rules.client.post(rules.url(rules.page), rules.typed(form, brand="width", segment="weight"))

    assert "operator saved another version" in conflict.text
    shown = [(dict(setting["sides"]), setting["chosen"]) for setting in conflict.context["settings"]]
    assert shown == [
        ({"mine": "width", "theirs": "stock"}, ""),
        ({"mine": "weight", "theirs": None}, "mine"),
        ({"mine": None, "theirs": "price"}, "theirs"),
    ]
    assert "Choose a value for each setting." in rules.settle(conflict).text
    assert rules.mappings == {"brand": "stock", "origin": "price"}

    assert rules.settle(conflict, **{"keep-0": "mine"}).status_code == 302
    assert rules.mappings == {"brand": "width", "segment": "weight", "origin": "price"}


def test_a_third_save_during_the_choice_is_not_lost(rules, operator):
    form = fields(rules.client, rules.url(rules.page))
    rules.save(operator, brand="stock")
    conflict = rules.client.post(rules.url(rules.page), rules.typed(form, segment="weight"))
    rules.save(operator, origin="price")
    rules.settle(rules.settle(conflict))
    assert rules.mappings == {"brand": "stock", "segment": "weight", "origin": "price"}


def test_a_restore_over_a_newer_save_is_a_conflict_too(rules, admin, operator):
    rules.save(admin, brand="stock")
    page = rules.url(f"{rules.key}-version", rules.row.versions.first().number)
    rules.save(admin, brand="width")
    seen = rules.client.get(page).context["version"]
    rules.save(operator, origin="price")

    conflict = rules.client.post(page, {"version": seen})
    assert rules.mappings == {"brand": "width", "origin": "price"}
    rules.settle(conflict)
    assert rules.mappings == {"brand": "stock", "origin": "price"}
    assert "operator" in rules.client.get(rules.url(f"{rules.key}-versions")).text


@pytest.mark.parametrize("garbled", [{"mine": "{"}, {"mine": "[]"}, {"version": "99"}])
def test_garbled_choices_save_nothing(rules, operator, garbled):
    form = fields(rules.client, rules.url(rules.page))
    rules.save(operator, brand="stock")
    conflict = rules.client.post(rules.url(rules.page), rules.typed(form, segment="weight"))
    assert rules.settle(conflict, **garbled).status_code == 302
    assert rules.mappings == {"brand": "stock"}


def test_lists_of_rules_are_one_choice_and_a_null_is_a_value():
    def markup(percent):
        return [{"op": "math", "value": percent}, {"op": "round"}]

    began = {"rules": markup(25), "words": {"color": {"n/a": "grey"}}}
    mine = {"rules": markup(20), "words": {"color": {"n/a": None}}}
    theirs = {"rules": markup(30), "ignored": ["Note"]}
    conflict = ChangedMeanwhile(began, mine, theirs, models.AdapterVersion())
    assert [each.path for each in conflict.disagreements()] == [("rules",), ("words", "color", "n/a"), ("ignored",)]
    assert conflict.settled([]) == mine
    assert conflict.settled([each.path for each in conflict.disagreements()]) == theirs
