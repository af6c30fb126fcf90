from datetime import timedelta

import pytest
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from loader_admin.infra.errors import Refused
from loader_admin.models import Feed, LoaderProcess
from loader_admin.services.processes import actions
from tests.loading import finish, issues, load, stored


def aged(process):
    long_ago = timezone.now() - timedelta(days=31)
    LoaderProcess.objects.filter(pk=process.pk).exclude(finished_at=None).update(finished_at=long_ago)
    Feed.objects.filter(pk=process.feed_id).update(created_at=long_ago)
    return process


def folders_after_pruning(process, *options):
    call_command("prune", *options)
    process.refresh_from_db()
    return sorted(path.name for path in (settings.MEDIA_ROOT / process.folder).iterdir())


def test_only_old_step_results_go_and_the_load_can_still_be_undone_and_run_again(products):
    old, recent = aged(load("sku,name\nA,Jar\n")), load("sku,name\nB,Mug\n")
    assert folders_after_pruning(old) == ["changes"]
    assert folders_after_pruning(recent) == ["changes", "results"]
    assert (finish(actions.undo(old, None)).status, list(stored())) == ("COMPLETED", ["B"])
    assert finish(actions.rerun(old, None)).counts["created"] == 1


def test_a_failure_keeps_its_cause(products):
    failed = aged(load("sku,name,price\nA,Jar,ask\n"))
    assert folders_after_pruning(failed) == []
    assert "ask" in issues(failed, "error")[0]["message"]


def test_feeds_and_change_sets_go_when_asked(products):
    old = aged(load("sku,name\nA,Jar\n"))
    path = settings.MEDIA_ROOT / old.feed.file.name
    assert folders_after_pruning(old, "--feeds", "--change-sets") == []
    assert not path.exists()
    for action in (actions.undo, actions.rerun):
        with pytest.raises(Refused, match="pruned"):
            action(LoaderProcess.objects.get(pk=old.pk), None)
    assert load("sku,name\nA,Big jar\n").counts["updated"] == 1


def test_a_load_that_waits_for_review_keeps_everything(products):
    waiting = aged(load("sku,name\nA,Jar\n", dry_run=True))
    assert folders_after_pruning(waiting, "--days", "0", "--feeds", "--change-sets") == ["changes", "results"]
    assert Feed.objects.get().file
