"""Claims a job, and owns its start, its end and its crash."""

import logging
from contextlib import suppress

from django.db import OperationalError, connection
from django.db.models import F

from loader_admin.infra.locks import lock
from loader_admin.infra.outages import StorageOutage, first_line
from loader_admin.services.jobs.kind import AnyJob, Attempt, JobKind, Superseded
from pipeline.core.codes import INTERRUPTED, PROGRAM_FAULT, STORAGE_FAULT

logger = logging.getLogger(__name__)
MOST_INTERRUPTIONS = 3


def run_job(kind: JobKind[AnyJob], job_id: int) -> None:
    """Run a job until it is no longer due. Does nothing if it is not its turn, or if someone else is running it."""
    # A loop, because a message that came while the lock was held has been dropped.
    while (job := kind.due().filter(pk=job_id).first()) and kind.may_start(job):
        with lock(job.lock_name, wait=False) as is_taken:
            if not is_taken:
                return
            if _claim(kind, job):
                with suppress(Superseded):
                    _attempt(kind, Attempt(job))
                    if job.is_claimed:
                        Attempt(job).release()
                kind.after(job)


def _claim(kind: JobKind[AnyJob], job: AnyJob) -> bool:
    """Make the job this worker's, unless it has moved on since it was read. The caller holds its lock."""
    unchanged = kind.due().filter(pk=job.pk, attempt=job.attempt, is_claimed=job.is_claimed)
    interruptions = job.interruptions + 1 if job.is_claimed else job.interruptions
    claim = {"is_claimed": True, "attempt": F("attempt") + 1, "interruptions": interruptions}
    if not unchanged.update(**claim, **kind.claim_fields):
        return False
    job.refresh_from_db()
    return True


def _attempt(kind: JobKind[AnyJob], attempt: Attempt[AnyJob]) -> None:
    """Do the work, and have the kind record whatever fault stops it."""
    job = attempt.job
    if job.interruptions >= MOST_INTERRUPTIONS:
        cause = f"Its worker was stopped {MOST_INTERRUPTIONS} times, perhaps for lack of memory."
        kind.fail(attempt, INTERRUPTED, cause)
        return
    session = connection.connection
    try:
        kind.run(attempt)
    except (Superseded, KeyboardInterrupt, SystemExit):
        raise
    except StorageOutage:
        kind.fail(attempt, STORAGE_FAULT, "The file storage could not be used. The server's log has the cause.")
    except (OSError, OperationalError) as error:
        if connection.connection is not session or not connection.is_usable():
            raise  # its locks went with the session, so it is as good as killed, and resumes likewise
        logger.error("%s %s could not be stored: %s", job.job_name.capitalize(), job.pk, first_line(error))
        kind.fail(attempt, STORAGE_FAULT, f"The disk or the database refused: {first_line(error)}.")
    except BaseException:  # a panic in Polars is no Exception
        logger.exception("%s %s failed", job.job_name.capitalize(), job.pk)
        kind.fail(attempt, PROGRAM_FAULT, f"{PROGRAM_FAULT.title}.")
