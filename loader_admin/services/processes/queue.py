"""The database says what is to be run. A message only wakes a worker, so it may be lost or repeated."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet

from loader_admin.infra.locks import lock
from loader_admin.models import LoaderProcess, Status
from loader_admin.models.processes import ACTIVE

logger = logging.getLogger(__name__)


def process_lock(key: UUID, *, wait: bool = False) -> AbstractContextManager[bool]:
    """Held by whoever runs a process. A running process whose lock is free has lost its runner."""
    return lock(f"process-{key.hex}", wait=wait)


@contextmanager
def in_foreground() -> Iterator[dict[str, Any]]:
    """The fields for a new process that the caller runs itself. Its lock tells workers that the caller is alive."""
    key = uuid4()
    with process_lock(key):
        yield {"foreground": True, "key": key}


def ahead_of(process: LoaderProcess) -> LoaderProcess | None:
    """The load that this one waits for: one loader's files are loaded in the order in which they came."""
    first = _in_line(process).first()
    return first if first and first != process and process.feed_id else None


def wake_next(process: LoaderProcess) -> None:
    """After a load has left its loader's line."""
    first = _in_line(process).first()
    if first and first != process and first.status == Status.PENDING:
        wake_worker(first)


def _in_line(process: LoaderProcess) -> QuerySet[LoaderProcess]:
    loads = LoaderProcess.objects.filter(config=process.config_id or 0, status__in=ACTIVE, undoes=None)
    return loads.defer("snapshot").order_by("feed_id", "pk")


def wake_worker(process: LoaderProcess) -> None:
    if not process.foreground:
        transaction.on_commit(partial(send, process.pk))


def send(process_id: int) -> None:
    # Imported here, since Celery takes a while to import and commands do without it.
    from loader_admin.infra.broker import app

    try:
        app.send_task("loader_admin.run_process", [process_id], retry=False)
    except Exception as error:  # each broker has its own errors, and the sweeper sends again after any of them
        logger.warning("Process %s is waiting for the broker: %s", process_id, error)
