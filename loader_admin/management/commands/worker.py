"""`loader-admin worker`: run the jobs that messages name."""

import argparse
import os
import socket
import sys
import threading
import warnings
from typing import Any

from celery.exceptions import SecurityWarning
from django.conf import settings

from loader_admin.infra.broker import QUEUE, app, prepare_broker
from loader_admin.management.base import LoaderCommand
from loader_admin.management.supervising import keep_transfer_worker_until
from loader_admin.services.jobs.waking import resend

# They mostly wait, and a few servers that hang must leave room for the others.
TRANSFERS_AT_ONCE = 16


class Command(LoaderCommand):
    help = "Run a worker alone. It does one load at a time, beside fetches, deliveries and notices."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)
        parser.add_argument("--transfers", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: Any, supervised: bool, transfers: bool, **options: Any) -> None:
        if supervised:
            threading.Thread(target=_end_with_supervisor, daemon=True).start()
            warnings.simplefilter("ignore", SecurityWarning)
        else:
            threading.Thread(target=keep_transfer_worker_until, args=[threading.Event()], daemon=True).start()
        prepare_broker()
        # This worker may replace one that was killed, whose load need not wait for the sweeper.
        resend()
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        # No pool of processes, because a process that has used Polars cannot be forked.
        worker = app.Worker(
            hostname=f"loader-admin-{os.getpid()}@{socket.gethostname()}",
            pool_cls="threads" if transfers else "solo",
            concurrency=TRANSFERS_AT_ONCE if transfers else 1,
            queues=[settings.TRANSFER_QUEUE if transfers else QUEUE],
            quiet=supervised,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        sys.exit(worker.exitcode)


def _end_with_supervisor() -> None:
    """Exit once standard input closes, as it does when `serve` ends, even by `kill -9`."""
    os.read(0, 1)
    os._exit(0)
