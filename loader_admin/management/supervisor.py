"""Keeps a worker process running."""

import logging
import subprocess
import sys
import threading

logger = logging.getLogger(__name__)
_COMMAND = [sys.executable, "-P", "-m", "loader_admin", "worker", "--supervised"]


def keep_worker_until(stopped: threading.Event) -> None:
    while not stopped.is_set():
        # In a session of its own, so that Ctrl-C reaches only the supervisor.
        with subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while worker.poll() is None and not stopped.wait(0.5):
                pass
            if not stopped.is_set():
                logger.warning("A worker ended with status %s and is started again.", worker.returncode)
            worker.kill()
        stopped.wait(1)
