"""Wakes workers for due jobs. A message may be lost or repeated, so the sweeper looks in the database too."""

import logging
import threading
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice

from django.db import close_old_connections, transaction

from loader_admin.infra.locks import is_free
from loader_admin.models.jobs import Job
from loader_admin.services.jobs.kind import AnyJob, JobKind, job_kinds
from loader_admin.services.jobs.running import run_job

logger = logging.getLogger(__name__)
TASK = "loader_admin.run_job"
_SWEEP_SECONDS = 0.5
_RESEND_SECONDS = 10
# Behind busy workers the rest can wait their turn, instead of filling the broker with repeats.
_MOST_RESENT = 50
_MOST_LOOKED_AT = 500
_SEND_SECONDS = 2
# The last sender that was not waited for to its end.
_overdue: threading.Thread | None = None


def wake(job: Job) -> None:
    """Send the job's message once the current transaction is committed."""
    transaction.on_commit(partial(send, job))


def send(job: Job) -> None:
    """Send the job's message. A broker that hangs holds up the caller only briefly, and the next callers not at all."""
    global _overdue
    # Imported here, since Celery takes a while to import and commands do without it.
    from loader_admin.infra.broker import app

    def publish() -> None:
        try:
            app.send_task(TASK, [job.job_name, job.pk], queue=job.queue, retry=False)
        except Exception as error:  # each broker has its own errors, and the sweeper sends again after any of them
            _log_unsent(job, error)

    if _overdue and _overdue.is_alive():
        _log_unsent(job, "it has not taken an earlier message")
        return
    sender = threading.Thread(target=publish, daemon=True)
    sender.start()
    sender.join(_SEND_SECONDS)
    if sender.is_alive():
        _overdue = sender
        _log_unsent(job, "it does not answer")


def _log_unsent(job: Job, cause: object) -> None:
    logger.warning("%s %s is waiting for the broker: %s", job.job_name.capitalize(), job.pk, cause)


def sweep_until(stopped: threading.Event) -> None:
    # Imported here, since Celery takes a while to import and commands do without it.
    from loader_admin.infra.broker import prune_broker

    next_resend = 0.0
    while not stopped.wait(_SWEEP_SECONDS):
        try:
            run_brief_jobs()
            if time.monotonic() >= next_resend:
                next_resend = time.monotonic() + _RESEND_SECONDS
                resend()
                prune_broker()
        except Exception as error:  # the database or the broker may be back by the next sweep
            logger.warning("The sweeper could not do its round: %s", error)
            close_old_connections()


def run_brief_jobs() -> None:
    """Run the due jobs of the kinds that need no worker."""
    for kind in job_kinds().values():
        if kind.runs_in_sweeper:
            for job_id in kind.due().values_list("pk", flat=True):
                run_job(kind, job_id)


def resend() -> None:
    """Wake a worker for each due job that has none."""
    for kind in job_kinds().values():
        if not kind.runs_in_sweeper:
            for job in islice(_without_worker(kind), _MOST_RESENT):
                send(job)


def _without_worker(kind: JobKind[AnyJob]) -> Iterator[AnyJob]:
    """Of the due jobs that share a lock only the first, so that a long line hides no other."""
    seen = set()
    for job in kind.due().order_by("pk")[:_MOST_LOOKED_AT]:
        if job.lock_name not in seen and is_free(job.lock_name):
            yield job
        seen.add(job.lock_name)
