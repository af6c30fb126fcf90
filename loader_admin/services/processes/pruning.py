"""Freeing the storage that old processes take. Their rows stay, with their counts and outcomes."""

from collections import Counter
from datetime import datetime

from django.db.models import Q

from loader_admin.infra.locks import catalog_lock
from loader_admin.infra.storage import delete_folder
from loader_admin.models import Feed, LoaderProcess
from loader_admin.models.processes import FINISHED


def prune(before: datetime, *, feeds: bool = False, change_sets: bool = False) -> Counter[str]:
    """Returns how many of each were removed. A row stops naming its files before they go."""
    removed: Counter[str] = Counter()
    old = LoaderProcess.objects.filter(status__in=FINISHED, finished_at__lt=before).only("key", "results", "changes")
    for process in old.exclude(results=""):
        old.filter(pk=process.pk).update(results="")
        process.calls.update(reply="")
        delete_folder(f"{process.folder}/results")
        delete_folder(f"{process.folder}/replies")
        removed["step results"] += 1
    unfinished = LoaderProcess.objects.exclude(status__in=FINISHED)
    for process in old.exclude(changes="").exclude(undos__in=unfinished) if change_sets else ():
        # Compare reads the last load's change set under this lock.
        with catalog_lock():
            old.filter(pk=process.pk).update(changes="")
        delete_folder(f"{process.folder}/changes")
        removed["change sets"] += 1
    recent = LoaderProcess.objects.filter(Q(finished_at=None) | Q(finished_at__gte=before))
    for feed in (
        Feed.objects.filter(created_at__lt=before).exclude(file="").exclude(processes__in=recent) if feeds else ()
    ):
        Feed.objects.filter(pk=feed.pk).update(file="")
        feed.file.delete(save=False)
        removed["feeds"] += 1
    return removed
