"""The guards that go by the changes alone. Those that go by how a file was read are in cases/holds.yaml."""

import pytest

from pipeline.catalog.guards import GUARDS, holds_in
from pipeline.catalog.guards.identity import ForeignNameGuard, LostZerosGuard, RespelledIdGuard
from pipeline.catalog.guards.order import NewerFileGuard
from pipeline.catalog.guards.shares import ChangeGuard, ClearGuard, RenameGuard, ShiftGuard
from tests.pipeline.catalog.support import OTHER_LOADER, EarlierLoads, MemoryCatalog

JAR = {"name": "Oak Jar", "price": 10}


def jars(total, changed=0, **values):
    return {f"A{number:02}": JAR | (values if number < changed else {}) for number in range(total)}


@pytest.mark.parametrize(
    ("guard", "values", "words"),
    [
        (ClearGuard, {"price": None}, "stored values of price would be cleared"),
        (ShiftGuard, {"price": 50}, "stored values of price would move fivefold or to zero"),
        (ShiftGuard, {"price": 0}, "stored values of price would move fivefold or to zero"),
        (RenameGuard, {"name": "Steel Lamp"}, "stored names would be replaced by quite other ones"),
    ],
)
def test_a_share_is_held_past_its_limit_and_from_twenty_on(guard, values, words):
    twenty = MemoryCatalog(jars(20))
    finding = f"11 of the 20 {words}, which is more than 50% ({guard.key})."
    assert twenty.findings(guard, jars(20, 11, **values)) == [finding]
    assert twenty.findings(guard, jars(20, 10, **values)) == []
    assert twenty.findings(guard, jars(20, 11, **values), guards={guard.key: 55}) == []
    assert MemoryCatalog(jars(19)).findings(guard, jars(19, 19, **values)) == []


@pytest.mark.parametrize(
    ("guard", "values"),
    [
        (ShiftGuard, {"price": 49}),
        (RenameGuard, {"name": "OAK  JAR"}),
        (RenameGuard, {"name": "Oak Jar, very tall"}),
    ],
)
def test_a_small_change_to_all_is_not_held(guard, values):
    assert MemoryCatalog(jars(20)).findings(guard, jars(20, 20, **values)) == []


@pytest.mark.parametrize(("price", "is_held"), [(13, False), (7, False), (13.01, True), (6.99, True)])
def test_one_number_is_held_past_its_own_limit(price, is_held):
    limit = {"maxChangePercent": {"price": 30}}
    findings = MemoryCatalog(jars(1)).findings(ChangeGuard, jars(1, 1, price=price), guards=limit)
    assert findings == ["1 value of price would move by more than 30% (maxChangePercent)."] * is_held


def test_another_loaders_product_is_renamed_only_by_one_that_has_written_it():
    foreign = MemoryCatalog(jars(1), creator=OTHER_LOADER)
    renamed = jars(1, 1, name="Lamp")
    assert foreign.findings(ForeignNameGuard, renamed) == ['1 product that "Elm" made would get another name.']
    foreign.load({sku: {"price": 1} for sku in renamed})
    assert foreign.findings(ForeignNameGuard, renamed) == []
    assert MemoryCatalog(jars(1)).findings(ForeignNameGuard, renamed) == []


def test_an_id_is_respelled_only_if_the_old_one_has_left_the_file():
    catalog, history = MemoryCatalog({"007": JAR}), EarlierLoads(ids=["007"])
    (hold,) = holds_in(catalog.compare({"7": JAR}, [RespelledIdGuard], history))
    assert hold.examples == ['"007" → "7"']
    assert catalog.findings(RespelledIdGuard, {"7": JAR, "007": JAR}, history) == []


@pytest.mark.parametrize(("code", "is_held"), [("42", True), ("042", True), ("00042", False), ("43", False)])
def test_a_code_that_loses_zeros_is_held(code, is_held):
    findings = MemoryCatalog({"A": {"brand": "0042"}}).findings(LostZerosGuard, {"A": {"brand": code}})
    assert findings == ["1 stored code of brand would lose leading zeros."] * is_held


def test_holds_come_in_the_order_of_the_list():
    history = EarlierLoads(newer='"week-2.csv" (load 2)')
    changes = MemoryCatalog(jars(20)).compare(jars(20, 20, price=None), GUARDS, history)
    assert [hold.guard for hold in holds_in(changes)] == [NewerFileGuard.key, ClearGuard.key]
