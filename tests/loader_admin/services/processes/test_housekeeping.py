from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from loader_admin.infra.storage import FILES
from loader_admin.models import Housekeeping, LoaderProcess
from loader_admin.services.processes import actions, housekeeping
from loader_admin.services.processes.stored import changes_of, results_of
from pipeline.results.step_file import step_file
from tests.loader_admin.transfers import make_due, work
from tests.loading import configure, finish, load, stored


def keep_house(days_later, installed_days=365):
    later = timedelta(days=days_later)
    LoaderProcess.objects.update(finished_at=F("finished_at") - later)
    fields = {"due_at": timezone.now(), "started_at": timezone.now() - timedelta(days=installed_days)}
    Housekeeping.objects.update_or_create(defaults=fields)
    make_due(Housekeeping)
    work(Housekeeping)
    assert Housekeeping.objects.get().due_at > timezone.now() + timedelta(hours=23)
    return [bool(results) for results in LoaderProcess.objects.order_by("pk").values_list("results", flat=True)]


@pytest.fixture
def loads(products, monkeypatch):
    monkeypatch.setattr(housekeeping, "_AT_A_TIME", 1)
    configure(onRowError="skip")
    return [load(f"sku,name,price\nA,Jar,{price}\nB,Mug,ask\n") for price in (4, 5, 6)]


@pytest.mark.parametrize(
    ("days_later", "installed_days", "kept_days", "have_results"),
    [
        (29, 365, 30, [True, True, True]),
        (31, 365, 30, [False, False, True]),
        (400, 29, 30, [True, True, True]),
        (400, 365, 0, [True, True, True]),
    ],
    ids=["too young", "all but the last load", "just upgraded", "switched off"],
)
def test_old_step_results_are_pruned(loads, settings, days_later, installed_days, kept_days, have_results):
    settings.KEEP_RESULTS_DAYS = kept_days
    assert keep_house(days_later, installed_days) == have_results
    assert default_storage.exists(f"{loads[0].folder}/results") == have_results[0]
    for process in reversed(loads[1:]):
        finish(actions.undo(process, None))
    assert stored()["A"]["price"] == 4


def test_after_an_undo_the_load_that_stands_keeps_its_results(loads):
    finish(actions.undo(loads[-1], None))
    assert keep_house(31) == [False, True, False, False]


def test_only_the_files_that_a_process_does_not_name_are_removed(loads):
    process = loads[-1]
    dead = [f"{process.folder}/{name}" for name in ("results/0/a.parquet", "changes/0/b/0.parquet", "chunks/c")]
    for name in dead:
        FILES.write(name, b"of a killed attempt")

    def everything():
        results, changes = results_of(process), changes_of(process)
        steps = [b"".join(step_file(results, place)) for place in range(len(results.steps))]
        return steps, [len(FILES.read(name)) for name in sorted(changes.file_names())]

    before = everything()
    keep_house(0)
    assert all(map(default_storage.exists, dead))
    keep_house(1)
    assert (any(map(default_storage.exists, dead)), everything()) == (False, before)
    assert default_storage.listdir(f"{process.folder}/results")[0] == ["1"]
