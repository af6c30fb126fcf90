"""The two ways in which a wait for a callback ends: it arrives, or its deadline passes."""

from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from enum import Enum

from django.db import transaction
from django.utils import timezone

from loader_admin.infra.locks import lock
from loader_admin.models import LoaderProcess, PreprocessorCall, Status
from loader_admin.services.processes.preprocessor.calls import hashed, store_reply
from loader_admin.services.processes.queue import wake_worker

# For a callback that came just in time to be read and to take its lock.
_GRACE = timedelta(seconds=0.5)


class Answer(Enum):
    ACCEPTED = "accepted"
    REPEATED = "repeated"
    UNKNOWN = "unknown"
    GONE = "gone"


def receive(token: str, body: bytes, arrived: datetime) -> Answer:
    """A callback is judged by when it `arrived`, however long it then waits for the database."""
    calls = PreprocessorCall.objects.select_related("process").filter(token_hash=hashed(token))
    if (call := calls.first()) is None:
        return Answer.UNKNOWN
    with _callback_lock(call.process, wait=True), transaction.atomic():
        process = LoaderProcess.objects.select_for_update().get(pk=call.process_id)
        call.refresh_from_db()
        if call.reply:
            return Answer.REPEATED
        if call.expired or not process.is_active or (call.deadline and arrived > call.deadline):
            return Answer.GONE
        calls.update(**store_reply(call, body))
        if _resume(process):
            wake_worker(process)
    return Answer.ACCEPTED


def expire_overdue() -> list[int]:
    """Returns the processes whose wait has run out. Running one of them records its failure."""
    unanswered = PreprocessorCall.objects.filter(process__status=Status.AWAITING_CALLBACK, reply="")
    overdue = unanswered.filter(deadline__lt=timezone.now() - _GRACE)
    expired = []
    for call in overdue.select_related("process"):
        with _callback_lock(call.process, wait=False) as no_callback_is_waiting:
            if no_callback_is_waiting:
                with transaction.atomic():
                    if overdue.filter(pk=call.pk).update(expired=True) and _resume(call.process):
                        expired.append(call.process_id)
    return expired


def _resume(process: LoaderProcess) -> bool:
    return bool(
        LoaderProcess.objects.filter(pk=process.pk, status=Status.AWAITING_CALLBACK).update(status=Status.PENDING)
    )


def _callback_lock(process: LoaderProcess, *, wait: bool) -> AbstractContextManager[bool]:
    return lock(f"callback-{process.key.hex}", wait=wait)
