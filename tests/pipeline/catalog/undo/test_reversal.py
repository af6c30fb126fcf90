from pipeline.catalog.undo.reversal import Undone
from pipeline.engine.compare import compare
from pipeline.engine.plans.undo import UndoPlan
from pipeline.results.issue_list import IssueList
from tests.pipeline.catalog.support import PROPERTIES, EarlierLoads, MemoryCatalog, new_runner, schema_of


def undo(catalog, changes, schema=None):
    """Takes the changes back, and returns the messages of what was left alone."""
    runner = new_runner(schema)
    catalog.commit(compare(UndoPlan(runner, catalog, Undone(0, changes), schema_of()), (), EarlierLoads(), "undo"))
    return sorted(issue["message"] for issue in IssueList(runner.results)[0:100])


def test_created_changed_added_and_cleared_values_all_go_back():
    catalog = MemoryCatalog({"A": {"price": 4, "brand": "Kiln"}, "B": {}})
    before = catalog.items()
    changes = catalog.load({"A": {"name": "Urn", "price": 5, "brand": None}, "B": {"price": 1}, "C": {"name": "Mug"}})
    assert changes.summary["counts"] == {"created": 1, "updated": 2, "unchanged": 0, "deleted": 0, "skipped": 0}
    assert (undo(catalog, changes), catalog.items()) == ([], before)


def test_only_the_value_that_changed_again_stays():
    catalog = MemoryCatalog({"A": {"price": 4, "brand": "Kiln"}})
    changes = catalog.load({"A": {"price": 5, "brand": "Loom"}})
    catalog.load({"A": {"price": 6}})
    assert undo(catalog, changes) == ['"A": price is not changed back, because a later load has changed it.']
    assert catalog.items() == {"A": {"name": "Jar", "price": 6, "brand": "Kiln"}}


def test_a_value_that_is_back_already_needs_no_word():
    catalog = MemoryCatalog({"A": {"price": 4}})
    changes = catalog.load({"A": {"price": 5}})
    catalog.load({"A": {"price": 4}})
    assert (undo(catalog, changes), catalog.items()["A"]["price"]) == ([], 4)


def test_a_created_entity_keeps_only_what_was_said_of_it_since():
    catalog = MemoryCatalog({})
    changes = catalog.load({"A": {"name": "Jar", "brand": "Kiln", "goesWith": "B"}, "B": {"name": "Lid"}})
    catalog.load({"A": {"price": 1}})
    assert undo(catalog, changes) == ['"A" is not deleted, because a later load has changed it.']
    assert catalog.items() == {"A": {"name": "Jar", "price": 1}}


def test_what_is_referred_to_stays_and_so_does_all_that_it_refers_to():
    catalog = MemoryCatalog({})
    chain = {"B": {"goesWith": "C"}, "C": {}, "D": {"goesWith": "C"}}
    changes = catalog.load({sku: values | {"name": "Jar"} for sku, values in chain.items()})
    catalog.load({"A": {"name": "Urn", "goesWith": "B"}})
    assert undo(catalog, changes) == [
        '"B" is not deleted, because something else refers to it.',
        '"C" is not deleted, because something else refers to it.',
    ]
    assert sorted(catalog.items()) == ["A", "B", "C"]


def test_a_reference_that_the_undo_takes_away_keeps_nothing():
    catalog = MemoryCatalog({"A": {}})
    changes = catalog.load({"A": {"goesWith": "B"}, "B": {"name": "Lid"}})
    assert (undo(catalog, changes), catalog.items()) == ([], {"A": {"name": "Jar"}})


def test_a_value_does_not_come_back_to_a_property_that_has_gone():
    catalog = MemoryCatalog({"A": {"brand": "Kiln", "price": 4}})
    changes = catalog.load({"A": {"brand": None, "price": 5}})
    (message,) = undo(catalog, changes, schema_of(PROPERTIES[1:]))
    assert message.startswith('"A": brand is not changed back, because what it was no longer fits')
    assert catalog.items() == {"A": {"name": "Jar", "price": 4}}
