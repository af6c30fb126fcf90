from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.models import LoaderProcess
from loader_admin.services.processes import actions
from tests.loading import configure, load, queue

GOOD = "sku,name,price\nA,Jar,4\n"
BAD = "sku,name,price\nA,Jar,ask\n"


@pytest.fixture
def home(client, operator):
    client.force_login(operator)
    return lambda: client.get("/")


def test_an_empty_installation_says_what_to_do_first(home, client, admin):
    assertContains(home(), "Ask an administrator")
    client.force_login(admin)
    assertContains(home(), "New loader by hand")


def test_each_loader_shows_its_latest_load_and_what_waits(home, products):
    configure("lenient", onRowError="skip")
    configure("unused")
    waiting = load(GOOD, dry_run=True)
    failed, skipping = load(BAD), load(BAD + "B,Pot,3\n", "lenient")
    page = home()
    rows = [(loader.name, last, waiting) for loader, last, waiting in page.context["loaders"]]
    assert rows == [("case", failed, [waiting.pk]), ("lenient", skipping, []), ("unused", None, [])]
    assertContains(page, f"/{waiting.pk}/review/")
    for text in ("Review 1 load", "See why it failed", "Mend 1 skipped row", "No file has been loaded yet"):
        assertContains(page, text)


def test_the_chart_counts_the_outcomes_of_each_day(home, products):
    now = timezone.localtime()
    for age in (13, 14):
        LoaderProcess.objects.filter(pk=load(GOOD).pk).update(created_at=now - timedelta(age))
    load(BAD)
    actions.cancel(queue(GOOD))
    page = home()
    assert [count for _, count in page.context["chart"].legend] == [1, 1, 1]
    assertContains(page, f"{now.day} {now:%B}: 0 completed, 1 failed, 1 cancelled or unfinished")


def test_it_refreshes_only_while_something_runs(home, products):
    process = queue(GOOD)
    assertContains(home(), "hx-trigger")
    actions.cancel(process)
    assertNotContains(home(), "hx-trigger")


def test_more_loaders_take_no_more_queries(home, products, operator, django_assert_num_queries):
    load(GOOD, user=operator)
    with CaptureQueriesContext(connection) as first:
        home()
    expected = len(first)
    for name in "abc":
        configure(name)
        load(BAD, name, user=operator)
    with django_assert_num_queries(expected):
        home()


def test_a_viewer_is_not_offered_uploads(home, products, client, viewer):
    assertContains(home(), f"/processes/start/?config={products.pk}")
    client.force_login(viewer)
    assertNotContains(home(), "/processes/start/")
