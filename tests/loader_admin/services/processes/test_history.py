from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone
from pytest_django.asserts import assertContains

from loader_admin.models import MemberRemoval
from loader_admin.services.processes import actions, history
from loader_admin.services.processes.pruning import prune
from tests.loading import apply, configure, finish, load

HEADER = "sku,name,assortmentId,price,forecast\n"
OTHERS = "X,Lid,eu,1,1\nX,Lid,na,1,1\n"


@pytest.fixture(autouse=True)
def season(client, viewer, products):
    apply(
        entityTypes=[{"path": "assortment-item", "properties": [{"slug": "forecast", "type": "number"}]}],
        assortments=[{"identifier": "eu", "name": "Europe"}, {"identifier": "na"}],
    )
    configure(loadType=["ITEM", "ASSORTMENT"], propertiesToRemove=["sku"])
    client.force_login(viewer)


def week(rows):
    return load(HEADER + OTHERS + rows)


def events(client, query):
    url, found = f"/api/v1/entities/history/?{query}", []
    while url:
        page = client.get(url).json()
        found += [(each["process"], each["change"]["action"], each["change"]["scope"]) for each in page["results"]]
        url = page["next"]
    return found


@pytest.mark.parametrize("page_size", [1, 2, 10])
def test_an_items_history_shows_its_memberships(client, monkeypatch, page_size):
    monkeypatch.setattr(history, "PAGE_SIZE", page_size)
    added = week("A,Jar,eu,1,5\nA,Jar,na,1,5\n")
    changed = week("A,Jar,eu,1,6\nA,Jar,na,1,5\n")
    removed = week("A,Jar,na,1,5\n")
    priced = week("A,Jar,na,2,5\n")
    back = week("A,Jar,eu,2,6\nA,Jar,na,2,5\n")
    undo = finish(actions.undo(back, None))
    expected = [
        (undo.pk, "delete", "assortment:eu"),
        (back.pk, "create", "assortment:eu"),
        (priced.pk, "update", "item"),
        (removed.pk, "delete", "assortment:eu"),
        (changed.pk, "update", "assortment:eu"),
        (added.pk, "create", "item"),
        (added.pk, "create", "assortment:eu"),
        (added.pk, "create", "assortment:na"),
    ]
    assert events(client, "id=A") == expected
    assert events(client, "id=A&scope=assortment:eu") == [each for each in expected if each[2] == "assortment:eu"]


def test_lists_count_the_members(client):
    week("A,Jar,eu,1,5\nB,Mug,eu,1,5\nC,Pot,eu,1,5\n")
    week("A,Jar,eu,1,6\nA,Jar,na,1,6\n")
    for page in ("/processes/", "/"):
        for words in ("1 member added", "1 member changed", "2 members removed"):
            assertContains(client.get(page), words)


def test_the_migration_finds_earlier_removals_in_their_change_sets(client):
    week("A,Jar,eu,1,5\n")
    removed = week("")
    MemberRemoval.objects.all().delete()
    import_module("loader_admin.migrations.0010_parts_names_and_removals").note_removals(apps, None)
    assert events(client, "id=A")[0] == (removed.pk, "delete", "assortment:eu")


def test_removals_go_with_their_change_sets():
    week("A,Jar,eu,1,5\n")
    week("")
    prune(timezone.now())
    assert MemberRemoval.objects.count() == 1
    prune(timezone.now(), change_sets=True)
    assert MemberRemoval.objects.count() == 0


def test_a_process_keeps_the_names_of_deleted_users(client, operator, admin):
    process = load(HEADER + OTHERS, user=operator, dry_run=True)
    actions.approve(process, admin)
    finish(process)
    operator.delete()
    admin.delete()
    latest = client.get("/api/v1/entities/history/?id=X").json()["results"][0]
    assert (latest["startedBy"], latest["approvedBy"]) == ("operator", "admin")
    assertContains(client.get("/processes/"), ">operator<")
    for page in (f"/processes/{process.pk}/", "/catalog/entity/?id=X"):
        for words in ("by operator", "by admin"):
            assertContains(client.get(page), words)
