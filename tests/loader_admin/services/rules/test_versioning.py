"""The one save, for each kind of rules that shares it."""

import pytest

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.adapters import ADAPTERS, configs_using
from loader_admin.services.rules.loaders import LOADERS
from loader_admin.services.rules.setup import apply_setup, dump_setup
from loader_admin.services.rules.versioning import ChangedMeanwhile, version_in_use
from pipeline.definitions.base import Invalid
from pipeline.definitions.setup import Setup

pytestmark = pytest.mark.django_db
each_store = pytest.mark.parametrize("store", [LOADERS, ADAPTERS], ids=["loader", "adapter"])


def rules(store, sheet=None, **settings):
    required = {"loadType": ["ITEM"]} if store is LOADERS else {"typePath": "item"}
    return store.definition_type.parse({"name": "Acme", "source": {"sheet": sheet}, **required, **settings})


@each_store
def test_each_change_is_a_version_with_its_author(store, admin):
    store.save(rules(store), admin)
    store.save(rules(store), admin)
    row = store.save(rules(store, "Prices"))
    assert list(row.versions.values_list("number", "author")) == [(2, None), (1, admin.pk)]


@each_store
def test_a_conflict_saves_nothing_and_carries_both_sets_of_values(store, admin):
    opened = store.save(rules(store, "First"))
    store.save(rules(store, "Theirs"), admin)
    with pytest.raises(ChangedMeanwhile) as raised:
        store.save(rules(store, "Mine"), None, opened, began_at=1)
    conflict = raised.value
    sheets = [side["source"]["sheet"] for side in (conflict.began, conflict.mine, conflict.theirs)]
    assert sheets == ["First", "Mine", "Theirs"]
    assert (conflict.latest.number, conflict.latest.author) == (2, admin)
    assert [each.path for each in conflict.disagreements()] == [("source", "sheet")]
    assert store.model.objects.get().definition == conflict.theirs


@each_store
def test_the_same_edit_twice_is_no_conflict(store):
    row = store.save(rules(store))
    for _ in range(2):
        store.save(rules(store, "Prices"), None, row, began_at=1)
    assert version_in_use(row) == 2


@each_store
def test_restoring_adds_a_version_and_can_conflict(store, admin):
    store.save(rules(store, "First"))
    store.save(rules(store, "Second"))
    row = store.save(rules(store, "Third"))
    with pytest.raises(ChangedMeanwhile):
        store.save(store.version(row, 1), admin, row, began_at=2)
    store.save(store.version(row, 1), admin, row, began_at=3)
    assert (row.definition["source"], version_in_use(row)) == ({"sheet": "First"}, 4)


@each_store
def test_an_edit_does_not_bring_back_what_was_deleted(store):
    opened = store.save(rules(store))
    store.delete(store.model.objects.get())
    with pytest.raises(Invalid, match='Someone has just deleted "Acme"'):
        store.save(rules(store, "Mine"), None, opened, began_at=1)
    assert not store.model.objects.exists()


def test_a_set_up_file_names_the_author_of_its_adapters(admin):
    apply_setup(Setup(adapters=[rules(ADAPTERS)]), admin)
    assert models.AdapterVersion.objects.get().author == admin


def test_renaming_an_adapter_rewrites_no_loader_and_leaves_old_versions_restorable():
    adapter = ADAPTERS.save(rules(ADAPTERS))
    LOADERS.save(rules(LOADERS, "First", adapter="Acme"))
    before = LOADERS.save(rules(LOADERS, "Second", adapter="Acme"))
    ADAPTERS.save(rules(ADAPTERS, name="Bolt"), None, adapter)
    newcomer = ADAPTERS.save(rules(ADAPTERS))

    config = models.LoaderConfig.objects.get()
    assert (config.updated_at, version_in_use(config)) == (before.updated_at, 2)
    assert dump_setup()["loaderConfigs"][0]["adapter"] == "Bolt"
    apply_setup(Setup.parse(dump_setup()))
    assert version_in_use(config) == 2

    LOADERS.save(LOADERS.version(config, 1), None, config)
    assert (config.definition["adapter"], config.definition["source"]) == ("Bolt", {"sheet": "First"})
    assert (configs_using(adapter), configs_using(newcomer)) == ([config], [])


def test_only_a_loader_in_use_keeps_its_adapter_from_being_deleted():
    adapter = ADAPTERS.save(rules(ADAPTERS))
    LOADERS.save(rules(LOADERS, adapter="Acme"))
    with pytest.raises(Refused, match='while a loader uses it: "Acme"'):
        ADAPTERS.delete(adapter)
    config = LOADERS.save(rules(LOADERS))
    ADAPTERS.delete(adapter)
    with pytest.raises(Invalid, match='adapter: There is no adapter "Acme"'):
        LOADERS.save(LOADERS.version(config, 1), None, config)


def rule(field, op="uppercase"):
    return {"op": op, "field": field}


@pytest.mark.parametrize(
    ("old", "new", "sentence"),
    [
        ({}, {"columnMappings": {"Marke": "brand"}}, 'Set the mapping for "Marke" to "brand".'),
        ({}, {"valueMappings": {"wood": {"-": None}}}, 'Added the value mappings of "wood".'),
        ({"defaults": {"big": 1}}, {"defaults": {"big": True}}, 'Changed the default of "big".'),
        ({"transformRules": [rule("a")]}, {}, 'Removed the transform rules for "a".'),
        (
            {"transformRules": [rule("a"), rule("b")]},
            {"transformRules": [rule("b"), rule("a")]},
            "Changed the order of the transform rules.",
        ),
        ({}, {"source": {"exchangeRates": {"EUR": 1.1}}}, 'Set the exchange rate of "EUR" to 1.1.'),
        ({}, {"booleans": {"truthy": ["x"]}}, 'Set the words for yes to "x".'),
    ],
)
def test_an_adapters_changes_are_described(old, new, sentence):
    assert ADAPTERS.changes(rules(ADAPTERS, **old).dump(), rules(ADAPTERS, **new).dump()) == [sentence]
