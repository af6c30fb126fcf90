"""The two ways in which a wait for a callback ends: it arrives, or its time runs out."""

from datetime import datetime, timedelta
from enum import Enum

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from loader_admin.infra.locks import lock
from loader_admin.models import LoaderProcess, PreprocessorCall, Status
from loader_admin.services.jobs.attempt import Attempt
from loader_admin.services.jobs.kind import JobKind
from loader_admin.services.processes.preprocessor.calls import hashed, store_reply
from loader_admin.services.processes.queue import wake_worker
from loader_admin.services.processes.running import run
from pipeline.core.issues import IssueKind

# For a callback that came just in time to be read and to take its lock.
_GRACE = timedelta(seconds=0.5)


class Receipt(Enum):
    """What became of a callback."""

    ACCEPTED = "accepted"
    REPEATED = "repeated"
    UNKNOWN = "unknown"
    GONE = "gone"


def receive(token: str, body: bytes, arrived: datetime) -> Receipt:
    """Store a callback and resume its load. It is judged by when it `arrived`, however long it then has to wait."""
    calls = PreprocessorCall.objects.select_related("process").filter(token_hash=hashed(token))
    call = calls.first()
    if call is None:
        return Receipt.UNKNOWN
    # While the call's lock is held, its timeout cannot be claimed.
    with lock(call.lock_name), transaction.atomic():
        process = LoaderProcess.objects.select_for_update().get(pk=call.process_id)
        call.refresh_from_db()
        if call.reply:
            return Receipt.REPEATED
        is_late = call.expired or (call.due_at and arrived > call.due_at)
        if is_late or not process.is_active:
            return Receipt.GONE
        calls.update(**store_reply(call, body))
        if _resume(process):
            wake_worker(process)
    return Receipt.ACCEPTED


class CallbackTimeout(JobKind[PreprocessorCall]):
    """Ends the wait for a callback that has not come. Its load then runs, and records its failure."""

    model = PreprocessorCall
    runs_in_sweeper = True

    def due(self) -> QuerySet[PreprocessorCall]:
        unanswered = PreprocessorCall.objects.filter(process__status=Status.AWAITING_CALLBACK, reply="")
        return unanswered.filter(due_at__lt=timezone.now() - _GRACE)

    @transaction.atomic
    def run(self, attempt: Attempt[PreprocessorCall]) -> None:
        attempt.release(expired=True)
        _resume(attempt.job.process)

    def fail(self, attempt: Attempt[PreprocessorCall], fault: IssueKind, cause: str) -> None:
        """Try once more, since nothing else would end the wait."""
        self.run(attempt)

    def after(self, job: PreprocessorCall) -> None:
        if not job.process.foreground:
            run(job.process_id)


def _resume(process: LoaderProcess) -> bool:
    """Queue the process again, if it is waiting for a callback."""
    waiting = LoaderProcess.objects.filter(pk=process.pk, status=Status.AWAITING_CALLBACK)
    return bool(waiting.update(status=Status.PENDING, due_at=Now()))
