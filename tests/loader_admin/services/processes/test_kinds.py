"""A new kind of process is one module and one line, and gets all the rest."""

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.infra.errors import Refused
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import KINDS
from tests.loader_admin.services.processes.clearance import start_clearance
from tests.loading import finish, load, stored


@pytest.fixture(autouse=True)
def registered(monkeypatch, products):
    monkeypatch.setitem(KINDS, "clearance", "tests.loader_admin.services.processes.clearance.KIND")


def jars(count):
    return "sku,name,price,brand\n" + "".join(f"A{number},Jar,4,Kiln\n" for number in range(count))


def test_it_is_guarded_reviewed_committed_in_the_history_and_undone(client, operator):
    client.force_login(operator)
    load(jars(20))
    before = stored()
    process = finish(start_clearance("price"))
    page = f"/processes/{process.pk}/"
    assert (process.status, stored()) == ("AWAITING_REVIEW", before)
    review = client.get(f"{page}review/")
    for words in (f"Review clearance {process.pk}", "20 of the 20 stored values of price would be cleared", "A19"):
        assertContains(review, words)
    assertNotContains(review, "Rows with errors")

    client.post(f"{page}approve/", {"digest": process.digest})
    assert (finish(process).status, process.counts["updated"]) == ("COMPLETED", 20)
    assert ("price" in stored()["A0"], stored()["A0"]["brand"]) == (False, "Kiln")
    assertContains(client.get(page), "Undo this clearance? That puts back the earlier values of 20 entities.")
    for listing in ("/", "/processes/"):
        assertContains(client.get(listing), f"Clearance {process.pk}")

    client.post(f"{page}undo/")
    assert (finish(actions.undo_of(process)).status, stored()) == ("COMPLETED", before)
    entity = client.get("/catalog/entity/?id=A0")
    assert [event.process.kind for event in entity.context["history"].events] == ["undo", "clearance", "load"]
    assertContains(entity, f"Undo of clearance {process.pk}")


def test_its_dry_run_is_shown_again_if_the_catalog_has_changed():
    load(jars(1))
    process = finish(start_clearance("price", dry_run=True))
    load(jars(2))
    actions.approve(process, None)
    assert (finish(process).status, process.counts["updated"]) == ("AWAITING_REVIEW", 2)
    assert "changed since the review" in process.hold_reasons[0]


def test_it_is_run_again_only_if_it_says_how():
    load(jars(1))
    process = finish(start_clearance("price"))
    assert process.status == "COMPLETED"
    with pytest.raises(Refused, match="cannot be run again"):
        actions.rerun(process, None)
