"""Claims a process and owns its start, its end and its crash."""

import logging
from contextlib import suppress
from typing import Any

from django.db import OperationalError, connection
from django.db.models import F

from loader_admin.infra.outages import first_line
from loader_admin.infra.storage import delete_folder
from loader_admin.models import LoaderProcess, Status
from loader_admin.services.processes.attempt import Attempt, Superseded
from loader_admin.services.processes.queue import ahead_of, process_lock, wake_next
from loader_admin.services.processes.work import Load, run_undo
from pipeline.core.codes.catalog import INTERRUPTED, PROGRAM_FAULT, STORAGE_FAULT
from pipeline.core.issues import IssueKind
from pipeline.engine.runner import LoadFailed, Watcher

logger = logging.getLogger(__name__)
MOST_ATTEMPTS = 3
RUNNABLE = (Status.PENDING, Status.RUNNING)


def run(process_id: int, *, foreground: bool = False, observer: Watcher | None = None) -> None:
    """Run it until it ends or waits. Does nothing if it is not its turn, or if someone else is running it."""
    due = LoaderProcess.objects.filter(pk=process_id, status__in=RUNNABLE)
    # A loop, because a message that came while the lock was held has been dropped.
    while (process := due.first()) and not ahead_of(process):
        with process_lock(process.key) as taken:
            if not taken:
                return
            crashes = int(process.status == Status.RUNNING)
            unchanged = due.filter(status=process.status, attempt=process.attempt)
            claim = {"attempt": F("attempt") + 1, "interruptions": F("interruptions") + crashes}
            if unchanged.update(status=Status.RUNNING, **claim):
                process.refresh_from_db()
                with suppress(Superseded):
                    _run_attempt(Attempt(process, observer), foreground)
                wake_next(process)


def _run_attempt(attempt: Attempt, foreground: bool) -> None:
    process = attempt.process
    if process.foreground and not foreground:
        attempt.fail(_fault(INTERRUPTED, "The command that ran this load was stopped."))
        return
    if process.interruptions >= MOST_ATTEMPTS:
        attempt.fail(_fault(INTERRUPTED, f"Its worker was stopped {MOST_ATTEMPTS} times, perhaps for lack of memory."))
        return
    session = connection.connection
    try:
        if process.undoes_id:
            run_undo(attempt)
        else:
            Load(attempt).run()
    except LoadFailed as failed:
        attempt.fail(failed.issue)
    except (OSError, OperationalError) as error:
        if connection.connection is not session or not connection.is_usable():
            raise  # its locks went with the session, so it is as good as killed, and resumes likewise
        _fail_for_storage(attempt, error)
    except Superseded:
        raise
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in Polars is no Exception
        logger.exception("Process %s failed", process.pk)
        attempt.fail(_fault(PROGRAM_FAULT, f"{PROGRAM_FAULT.title}."))


def _fail_for_storage(attempt: Attempt, error: Exception) -> None:
    """On a full disk, what the attempt stored must go before its failure can be written."""
    logger.error("Process %s could not be stored: %s", attempt.process.pk, first_line(error))
    if attempt.is_current():
        for folder in ("results", "changes"):
            with suppress(OSError):
                delete_folder(f"{attempt.process.folder}/{folder}")
        cause = f"The disk or the database refused: {first_line(error)}."
        attempt.fail(_fault(STORAGE_FAULT, cause), results="", steps=[])


def _fault(kind: IssueKind, cause: str) -> dict[str, Any]:
    return {"code": kind.code, "message": f"{cause} {kind.advice}"}
