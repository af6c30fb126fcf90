"""Compare holds no lock, so whatever it reads may change under it."""

from contextlib import contextmanager

import pytest
from django.utils import timezone

from loader_admin.models import Property
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes import actions, committing
from loader_admin.services.processes.attempt import ProcessAttempt
from loader_admin.services.processes.earlier import forget, memory_of
from loader_admin.services.processes.pruning import prune
from loader_admin.services.rules.schema.removing import set_archived
from tests.loader_admin.definitions import remove_property
from tests.loading import apply, configure, finish, load, queue, stored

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
        def noted():
            self.locks_taken += not self._is_changing
            with catalog_lock():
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
