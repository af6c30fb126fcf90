"""Whose turn it is: one loader's files are loaded in the order in which they came."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from loader_admin.infra.locks import lock
from loader_admin.models import LoaderProcess, Status
from loader_admin.models.processes import ACTIVE, process_lock_name
from loader_admin.services.jobs.waking import wake
from loader_admin.services.processes.kinds import kind_of


@contextmanager
def in_foreground() -> Iterator[dict[str, Any]]:
    """The fields for a new process that the caller runs itself. Its lock tells workers that the caller is alive."""
    key = uuid4()
    with lock(process_lock_name(key)):
        yield {"foreground": True, "key": key}


def ahead_of(process: LoaderProcess) -> LoaderProcess | None:
    """The first in this process's line, unless that is the process itself or its kind forms no line."""
    if not kind_of(process).waits_in_line:
        return None
    line = LoaderProcess.objects.filter(kind=process.kind, config=process.config_id or 0, status__in=ACTIVE)
    first = line.defer("snapshot").order_by("feed_id", "pk").first()
    return None if first == process else first


def is_any_waiting() -> bool:
    """Whether some process needs only a free worker. Work that can wait makes way for it."""
    pending = LoaderProcess.objects.filter(status=Status.PENDING, foreground=False).only("kind", "config")
    return any(not ahead_of(process) for process in pending)


def wake_next(process: LoaderProcess) -> None:
    """Wake a worker for whichever is first in the line that this process has left."""
    first = ahead_of(process)
    if first and first.status == Status.PENDING:
        wake_worker(first)


def wake_worker(process: LoaderProcess) -> None:
    if not process.foreground:
        wake(process)
