"""Finds the processes that are due and that nobody is running, and wakes a worker for them. Ends overdue waits."""

import logging
import threading
import time

from django.db import close_old_connections

from loader_admin.infra.broker import prune_broker
from loader_admin.models import LoaderProcess
from loader_admin.services.processes.preprocessor.callbacks import expire_overdue
from loader_admin.services.processes.queue import process_lock, send
from loader_admin.services.processes.running import RUNNABLE, run

logger = logging.getLogger(__name__)
_SWEEP_SECONDS = 0.5
_RESEND_SECONDS = 10
# Behind busy workers the rest can wait their turn, instead of filling the broker with repeats.
_MOST_RESENT = 50


def sweep_until(stopped: threading.Event) -> None:
    next_resend = 0.0
    while not stopped.wait(_SWEEP_SECONDS):
        try:
            for process_id in expire_overdue():
                run(process_id)  # here, so that it fails on time though every worker is busy
            if time.monotonic() >= next_resend:
                next_resend = time.monotonic() + _RESEND_SECONDS
                resend()
                prune_broker()
        except Exception as error:  # the database or the broker may be back by the next sweep
            logger.warning("The sweeper could not do its round: %s", error)
            close_old_connections()


def resend() -> None:
    due = LoaderProcess.objects.filter(status__in=RUNNABLE).order_by("pk").values_list("pk", "key")
    for process_id, key in list(due[:_MOST_RESENT]):
        with process_lock(key) as is_free:
            pass
        if is_free:
            send(process_id)
