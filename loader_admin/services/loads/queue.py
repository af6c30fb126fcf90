"""The database says what is to be run. A message only wakes a worker, so it may be lost or repeated."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction

from loader_admin.models import LoaderProcess
from loader_admin.services.locks import lock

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


def wake_worker(process: LoaderProcess) -> None:
    if not process.foreground:
        transaction.on_commit(partial(send, process.pk))


def send(process_id: int) -> None:
    # Imported here, since Celery takes a while to import and commands do without it.
    from loader_admin.tasks import run_process

    try:
        run_process.apply_async([process_id], retry=False)
    except Exception as error:  # each broker has its own errors, and the sweeper sends again after any of them
        logger.warning("Process %s is waiting for the broker: %s", process_id, error)
