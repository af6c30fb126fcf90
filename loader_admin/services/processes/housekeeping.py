"""The daily job that keeps the storage from filling up: it prunes old step results, and removes files of no use."""

import logging
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from loader_admin.models import Housekeeping, LoaderConfig, LoaderProcess
from loader_admin.models.processes import FINISHED
from loader_admin.services.jobs.kind import Attempt, JobKind
from loader_admin.services.processes.earlier import last_load
from loader_admin.services.processes.pruning import prune_results, remove_leftovers
from loader_admin.services.processes.queue import is_any_waiting
from pipeline.core.issues import IssueKind

logger = logging.getLogger(__name__)
EVERY = timedelta(days=1)
# By then no page reads a process's earlier manifests, and no worker that has lost it still writes.
SETTLED_AFTER = timedelta(hours=1)
# Between so many processes it makes way for a load that waits.
_AT_A_TIME = 20


class HousekeepingJob(JobKind[Housekeeping]):
    """Does a little in each attempt, and stays due until nothing is left."""

    model = Housekeeping

    def may_start(self, job: Housekeeping) -> bool:
        return not is_any_waiting()

    def run(self, attempt: Attempt[Housekeeping]) -> None:
        has_done_some = _tidy_some(attempt) or _prune_some(attempt.job)
        attempt.release(attempt.job.due_at if has_done_some else timezone.now() + EVERY)

    def fail(self, attempt: Attempt[Housekeeping], fault: IssueKind, cause: str) -> None:
        logger.warning("Old files could not be removed, which is tried again tomorrow. %s", cause)
        attempt.release(timezone.now() + EVERY)


def _tidy_some(attempt: Attempt[Housekeeping]) -> bool:
    settled = LoaderProcess.objects.filter(status__in=FINISHED, finished_at__lt=timezone.now() - SETTLED_AFTER)
    if attempt.job.tidied_until:
        settled = settled.filter(finished_at__gt=attempt.job.tidied_until)
    times = list(settled.order_by("finished_at").values_list("finished_at", flat=True)[:_AT_A_TIME])
    if times:
        for process in settled.filter(finished_at__lte=times[-1]).only("key", "results", "changes"):
            remove_leftovers(process)
        attempt.update(tidied_until=times[-1])
    return bool(times)


def _prune_some(job: Housekeeping) -> bool:
    """Each loader keeps the results of its last applied load, by which its stored values are traced."""
    before = timezone.now() - timedelta(days=settings.KEEP_RESULTS_DAYS)
    # What an upgrade finds gets the whole time too, in which the setting can be changed.
    if not settings.KEEP_RESULTS_DAYS or before < job.started_at:
        return False
    kept = [load.pk for load in map(last_load, LoaderConfig.objects.values_list("pk", flat=True)) if load]
    old = LoaderProcess.objects.filter(status__in=FINISHED, finished_at__lt=before).exclude(pk__in=kept)
    return prune_results(old.exclude(results="")[:_AT_A_TIME]) > 0
