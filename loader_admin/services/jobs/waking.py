"""Wakes a worker for a job. The database says what is due, so a message may be lost or repeated."""

import logging
from functools import partial

from django.db import transaction

from loader_admin.models.jobs import Job

logger = logging.getLogger(__name__)
TASK = "loader_admin.run_job"


def wake(job: Job) -> None:
    """Send the job's message once the current transaction is committed."""
    transaction.on_commit(partial(send, job))


def send(job: Job) -> None:
    # Imported here, since Celery takes a while to import and commands do without it.
    from loader_admin.infra.broker import app

    try:
        app.send_task(TASK, [job.job_name, job.pk], queue=job.queue, retry=False)
    except Exception as error:  # each broker has its own errors, and the sweeper sends again after any of them
        logger.warning("%s %s is waiting for the broker: %s", job.job_name.capitalize(), job.pk, error)
