"""Freeing the storage that old processes take. Their rows stay, with their counts and outcomes."""

from collections import Counter
from contextlib import suppress
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from loader_admin.infra.locks import catalog_lock
from loader_admin.infra.storage import delete_folder
from loader_admin.models import Feed, LoaderProcess, MemberRemoval
from loader_admin.models.processes import FINISHED
from loader_admin.services.catalog.records import raise_revision
from loader_admin.services.processes.feeds import remove_file
from loader_admin.services.processes.figures import keep_figures
from loader_admin.services.processes.stored import changes_of, results_of


def prune(before: datetime, *, feeds: bool = False, change_sets: bool = False) -> Counter[str]:
    """Remove the files of what ended before a time, and count them. A row stops naming its files before they go."""
    old = LoaderProcess.objects.filter(status__in=FINISHED, finished_at__lt=before).only("key")
    removed = Counter({"step results": prune_results(old.exclude(results=""))})
    if change_sets:
        removed["change sets"] = _prune_change_sets(old)
    if feeds:
        removed["feeds"] = _prune_feeds(before)
    return +removed


def prune_results(processes: QuerySet[LoaderProcess]) -> int:
    for process in processes:
        keep_figures(LoaderProcess.objects.get(pk=process.pk))
        LoaderProcess.objects.filter(pk=process.pk).update(results="")
        process.calls.update(reply="")
        delete_folder(f"{process.folder}/results")
        delete_folder(f"{process.folder}/replies")
    return len(processes)


def remove_leftovers(process: LoaderProcess) -> None:
    """Remove the files that a finished process does not name, such as those of attempts that were killed."""
    process.chunks.all().delete()
    delete_folder(process.chunks_folder)
    # Without its manifest, there is no telling which of the others are needed.
    with suppress(FileNotFoundError):
        steps = results_of(process).steps
        delete_folder(f"{process.folder}/results", {process.results}.union(*(step.file_names() for step in steps)))
    with suppress(FileNotFoundError):
        changes = changes_of(process)
        delete_folder(f"{process.folder}/changes", changes.file_names() if changes else ())


def _prune_change_sets(old: QuerySet[LoaderProcess]) -> int:
    unfinished = LoaderProcess.objects.exclude(status__in=FINISHED)
    processes = old.exclude(changes="").exclude(undos__in=unfinished)
    for process in processes:
        # A comparison reads earlier change sets: it either holds this lock, or notices the new revision.
        with catalog_lock(), transaction.atomic():
            old.filter(pk=process.pk).update(changes="")
            raise_revision()
        delete_folder(f"{process.folder}/changes")
    MemberRemoval.objects.filter(process_id__in=old.filter(changes="").values("pk")).delete()
    return len(processes)


def _prune_feeds(before: datetime) -> int:
    recent = LoaderProcess.objects.filter(Q(finished_at=None) | Q(finished_at__gte=before))
    feeds = Feed.objects.filter(created_at__lt=before).exclude(file="").exclude(processes__in=recent)
    for feed in feeds:
        Feed.objects.filter(pk=feed.pk).update(file="")
        remove_file(str(feed.file))
    return len(feeds)
