"""One loader's files are committed in the order in which they came."""

import pytest
from django.core.management import call_command

from loader_admin.services.jobs import waking
from loader_admin.services.processes import actions
from tests import loading
from tests.loading import configure, finish, load, stored

pytestmark = pytest.mark.usefixtures("products")


def priced(price):
    return f"sku,name,price\nA,Jar,{price}\n"


@pytest.fixture
def woken(monkeypatch):
    sent = []
    monkeypatch.setattr(waking, "send", lambda job: sent.append(job.pk))
    return sent


def test_a_newer_file_waits_for_the_older_and_is_woken_by_it(woken, django_capture_on_commit_callbacks):
    older, newer = loading.queue(priced(4)), loading.queue(priced(5))
    assert (finish(newer).status, stored()) == ("PENDING", {})
    with django_capture_on_commit_callbacks(execute=True):
        finish(older)
    assert woken == [newer.pk]
    assert (finish(newer).status, stored()["A"]["price"]) == ("COMPLETED", 5)


def test_a_cancelled_file_makes_way(woken, django_capture_on_commit_callbacks):
    older, newer = loading.queue(priced(4)), loading.queue(priced(5))
    with django_capture_on_commit_callbacks(execute=True):
        actions.cancel(older)
    assert (woken, finish(newer).status) == ([newer.pk], "COMPLETED")


def test_neither_another_loaders_file_nor_a_review_is_waited_for():
    configure("other")
    loading.queue(priced(4), "other")
    load(priced(5), dry_run=True)
    assert load(priced(6)).status == "COMPLETED"


def test_the_command_runs_an_older_file_that_no_worker_has(tmp_path):
    older = loading.queue("sku,name,price,stock\nA,Jar,4,1\n")
    (tmp_path / "newer.csv").write_text(priced(5))
    call_command("load", "case", tmp_path / "newer.csv")
    older.refresh_from_db()
    assert (older.status, stored()["A"]["price"], stored()["A"]["stock"]) == ("COMPLETED", 5, 1)


def test_approving_after_a_newer_file_says_so_first_though_the_changes_are_the_same():
    load(priced(4))
    older = load(priced(5), dry_run=True)
    load(priced(4), filename="newer.csv")
    actions.approve(older, None)
    assert (finish(older).status, stored()["A"]["price"]) == ("AWAITING_REVIEW", 4)
    assert '"newer.csv"' in older.hold_reasons[0]
    actions.approve(older, None)
    assert (finish(older).status, stored()["A"]["price"]) == ("COMPLETED", 5)


def test_running_an_old_file_again_is_held():
    first = load(priced(4))
    load(priced(5))
    assert (finish(actions.rerun(first, None)).status, stored()["A"]["price"]) == ("AWAITING_REVIEW", 5)
