"""Compare holds no lock, so whatever it reads may change under it."""

from contextlib import contextmanager

import pytest
from django.utils import timezone

from loader_admin.models import Property, RecordCount
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes import actions, committing
from loader_admin.services.processes.attempt import ProcessAttempt
from loader_admin.services.processes.earlier import forget, memory_of
from loader_admin.services.processes.pruning import prune
from loader_admin.services.processes.standing import Footing
from loader_admin.services.rules.schema.removing import set_archived
from tests.loader_admin.definitions import remove_property
from tests.loading import apply, command, configure, finish, load, queue, stored

JAR = "sku,name,price\nA,Jar,4\n"


class Overlap:
    """Calls `change` during each comparison that lacks the lock, and notes in `locked` which ones had it."""

    def __init__(self, monkeypatch):
        self.locked = []
        self.locks_taken = 0
        self._holds_lock = False
        self._is_changing = False
        self._monkeypatch = monkeypatch

    def before_each(self, change):
        self._patch(change, lambda: None)

    def after_each(self, change):
        self._patch(lambda: None, change)

    def _patch(self, before, after):
        compare, catalog_lock = committing.compare, committing.catalog_lock

        def disturbed(*arguments):
            if self._is_changing:
                return compare(*arguments)
            self.locked.append(self._holds_lock)
            self._change(before)
            try:
                return compare(*arguments)
            finally:
                self._change(after)

        @contextmanager
        def noted(**mode):
            self.locks_taken += not self._is_changing
            with catalog_lock(**mode):
                self._holds_lock = True
                yield
                self._holds_lock = False

        self._monkeypatch.setattr(committing, "compare", disturbed)
        self._monkeypatch.setattr(committing, "catalog_lock", noted)

    def _change(self, change):
        if not self._holds_lock:
            self._is_changing = True
            change()
            self._is_changing = False


@pytest.fixture
def overlap(monkeypatch, products):
    configure("other")
    return Overlap(monkeypatch)


def other_load():
    """Gives A a stock that it has not had before."""
    load(f"sku,name,stock\nA,Jar,{stored().get('A', {}).get('stock', 0) + 1}\n", "other")


@pytest.mark.parametrize(("dry_run", "locks_taken"), [(False, 1), (True, 0)])
def test_undisturbed_it_compares_once_and_locks_only_to_commit(overlap, dry_run, locks_taken):
    overlap.after_each(lambda: None)
    assert load(JAR, dry_run=dry_run).counts["created"] == 1
    assert (overlap.locked, overlap.locks_taken) == ([False], locks_taken)


def test_a_load_that_is_always_overtaken_compares_twice_and_loses_nothing(overlap):
    overlap.after_each(other_load)
    process = load(JAR)
    assert (overlap.locked, process.counts["updated"]) == ([False, True], 1)
    assert (stored()["A"]["price"], stored()["A"]["stock"]) == (4, 1)


@pytest.mark.parametrize(
    "elsewhere",
    [lambda: load("sku,name\nB,Mug\n", "other"), lambda: command("edit", "C", "name=Cup", "--create", "item:product")],
)
def test_a_commit_of_other_entities_costs_no_second_comparison(overlap, elsewhere):
    overlap.after_each(elsewhere)
    process = load(JAR)
    assert (overlap.locked, process.commit_number, len(stored())) == ([False], 2, 2)


def test_a_product_that_its_file_lacks_counts_as_read(overlap):
    configure(whenMissing="delete")
    load(JAR + "B,Mug,1\n")
    overlap.after_each(lambda: load("sku,stock\nB,3\n", "other"))
    assert (load(JAR).counts["deleted"], overlap.locked, stored()["B"]["stock"]) == (0, [False, True], 3)


def test_a_product_to_match_that_has_come_meanwhile_is_found(overlap):
    configure(matchOn=["brand"])
    overlap.after_each(lambda: load("sku,name,brand\nB,Jar,Kiln\n", "other"))
    load("sku,name,brand,price\nA,Jar,Kiln,4\n")
    assert {sku: values["price"] for sku, values in stored().items()} == {"B": 4}


def test_a_unique_value_that_another_entity_has_got_meanwhile_is_refused(overlap):
    apply(entityTypes=[{"path": "item:product", "properties": [{"slug": "code", "type": "string", "unique": True}]}])
    overlap.after_each(lambda: load("sku,name,code\nB,Mug,X1\n", "other"))
    assert (load("sku,name,code\nA,Jar,X1\n").status, list(stored())) == ("FAILED", ["B"])


def test_a_currency_that_another_loader_has_learned_meanwhile_holds_the_load(overlap):
    overlap.after_each(lambda: load("sku,name,price\nB,Mug,30 DKK\n", "other"))
    assert "was in DKK" in load("sku,name,price\nA,Jar,4 EUR\n").hold_reasons[0]


def test_a_commit_that_is_overtaken_while_it_is_written_is_taken_back_and_compared_again(overlap, monkeypatch):
    answers = iter([True, True, False])
    monkeypatch.setattr(Footing, "still_stands", lambda footing: next(answers))
    overlap.after_each(lambda: None)
    process = load(JAR)
    assert (process.counts["created"], overlap.locked, RecordCount.objects.get().count) == (1, [False, True], 1)
    assert [step["name"] for step in process.steps][-3:] == ["Construct Entities", "Compare", "Upsert"]


def test_a_dry_run_that_is_always_overtaken_ends_without_the_lock(overlap):
    overlap.after_each(other_load)
    assert load(JAR, dry_run=True).status == "AWAITING_REVIEW"
    assert (overlap.locked, overlap.locks_taken) == ([False] * committing.DRY_RUN_COMPARISONS, 0)


def test_an_undo_that_is_overtaken_leaves_the_newer_work(overlap):
    first = load(JAR)
    overlap.after_each(other_load)
    undo = finish(actions.undo(first, None))
    assert (undo.counts["deleted"], undo.counts["updated"], stored()["A"]["stock"]) == (0, 1, 1)


def test_an_approval_does_not_cover_what_changed_during_its_comparison(overlap):
    process = load(JAR, dry_run=True)
    actions.approve(process, None)
    overlap.after_each(other_load)
    assert (finish(process).status, process.hold_reasons) == ("AWAITING_REVIEW", [committing.STALE])
    assert "price" not in stored()["A"]


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_failure_that_a_commit_has_overtaken_does_not_count(overlap, dry_run):
    overlap.after_each(lambda: stored() or other_load())
    process = load("sku,price\nA,4\n", dry_run=dry_run)  # it has no name for a new A
    assert (process.failure, process.errors, process.counts["updated"]) == ({}, 0, 1)


def test_a_hold_that_a_commit_has_overtaken_does_not_count(overlap):
    configure(guards={"maxChangePercent": {"price": 30}})
    load(JAR)
    overlap.after_each(lambda: load("sku,price\nA,39\n", "other"))
    assert (load("sku,price\nA,40\n").status, stored()["A"]["price"]) == ("COMPLETED", 40)


def test_a_commit_between_two_reads_leaves_no_trace_of_the_first(overlap, monkeypatch):
    apply(assortments=[{"identifier": "eu"}])
    for name in ("case", "other"):
        configure(name, loadType=["ITEM", "ASSORTMENT"])
    load("sku,name,assortmentId\nA,Jar,eu\nB,Mug,eu\n")
    ids = StoredCatalog.ids

    def then_b_leaves(catalog, scope):
        monkeypatch.setattr(StoredCatalog, "ids", ids)
        found = ids(catalog, scope)
        load("sku,assortmentId\nA,eu\n", "other")
        return found

    monkeypatch.setattr(StoredCatalog, "ids", then_b_leaves)
    process = load("sku,assortmentId\nA,eu\n")
    assert process.assortments == {"eu": {"adds": 0, "updates": 0, "deletes": 0, "unchanged": 1}}


def test_a_property_that_is_removed_meanwhile_gets_no_value(overlap):
    overlap.after_each(lambda: remove_property("item:product", "price"))
    assert (load(JAR).status, "price" in stored()["A"]) == ("COMPLETED", False)


def test_what_is_forgotten_meanwhile_holds_nothing(overlap, products):
    load("sku,name,price\nA,Jar,4 EUR\n")
    overlap.after_each(lambda: forget(products, memory_of(products.pk).facts))
    assert (load("sku,price\nA,30 DKK\n").status, overlap.locked) == ("COMPLETED", [False, True])


def test_pruning_meanwhile_has_it_compared_again(overlap):
    load(JAR)
    overlap.before_each(lambda: prune(timezone.now(), change_sets=True))
    assert (load(JAR).status, overlap.locked) == ("COMPLETED", [False, True])


@pytest.mark.parametrize("killed_at", ["Validate", "Construct Entities"])
def test_an_approved_load_resumes_after_a_kill_while_it_is_transformed_for_a_new_schema(
    products, monkeypatch, killed_at
):
    process = finish(queue("sku,name,brand\nA,Jar,Kiln\n", dry_run=True))
    set_archived(Property.objects.get(slug="brand"), True)
    actions.approve(process, None)
    progress = ProcessAttempt.progress

    def killed(attempt, activity, fraction):
        if activity == killed_at:
            raise SystemExit
        progress(attempt, activity, fraction)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(ProcessAttempt, "progress", killed)
        finish(process)
    assert (finish(process).status, stored()) == ("AWAITING_REVIEW", {})
    actions.approve(process, None)
    assert (finish(process).status, "brand" in stored()["A"]) == ("COMPLETED", False)
