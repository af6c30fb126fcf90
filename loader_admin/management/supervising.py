"""Keeping worker processes alive, as children that end with this process."""

import logging
import subprocess
import sys
import threading

from django.db import connection

from loader_admin.services.jobs.kind import job_kinds

logger = logging.getLogger(__name__)
_COMMAND = [sys.executable, "-P", "-m", "loader_admin", "worker", "--supervised"]
_LOOK_SECONDS = 1


def keep_worker_until(stopped: threading.Event, *flags: str) -> None:
    while not stopped.is_set():
        # In a session of its own, so that Ctrl-C reaches only the supervisor.
        with subprocess.Popen([*_COMMAND, *flags], stdin=subprocess.PIPE, start_new_session=True) as worker:
            while worker.poll() is None and not stopped.wait(0.5):
                pass
            if not stopped.is_set():
                logger.warning("A worker ended with status %s and is started again.", worker.returncode)
            worker.kill()
        stopped.wait(1)


def keep_transfer_worker_until(stopped: threading.Event) -> None:
    """It starts with the first transfer, so that an installation without any does not pay for its memory."""
    while not _has_transfers():
        if stopped.wait(_LOOK_SECONDS):
            return
    connection.close()
    keep_worker_until(stopped, "--transfers")


def _has_transfers() -> bool:
    try:
        return any(kind.model._default_manager.exists() for kind in job_kinds().values() if kind.model.queue)
    except Exception:  # the database may be back by the next look, and the sweeper logs that it is away
        connection.close()
        return False
