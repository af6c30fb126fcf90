"""A process's calls to its preprocessor, and their callbacks. Replies are kept, so no batch is asked for twice."""

import hashlib
import json
from datetime import datetime, timedelta
from enum import Enum
from uuid import UUID

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.crypto import salted_hmac

from loader_admin.infra.locks import lock
from loader_admin.infra.secrets import redacted, secrets_for, stored_secrets
from loader_admin.infra.storage import FILES, save
from loader_admin.models import LoaderProcess, PreprocessorCall, Status
from loader_admin.services.jobs.kind import Attempt, JobKind, Superseded
from loader_admin.services.processes.attempt import ProcessAttempt
from loader_admin.services.processes.queue import wake_worker
from loader_admin.services.processes.running import run
from pipeline.core.codes import TIMED_OUT, UNREACHABLE
from pipeline.core.issues import IssueKind, StopLoad
from pipeline.definitions.preprocessor import Preprocessor, check_endpoint
from pipeline.remote.protocol import PREPROCESSOR, Request, check_acknowledgement, stated_error

# For a callback that came just in time to be read and to take its lock.
_GRACE = timedelta(seconds=0.5)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def store_reply(call: PreprocessorCall, body: bytes) -> dict[str, object]:
    """Keep a reply, and return the fields that mark the call as answered. An error loses the secrets it quotes."""
    secrets = stored_secrets(call.process.config.secrets if call.process.config else "")
    if any(secret.encode() in body for secret in secrets) and (error := stated_error(body)):
        body = json.dumps({"error": redacted(error, secrets)}).encode()
    name = save(f"{call.process.folder}/replies/{call.batch}.json", ContentFile(body))
    return {"reply": name, "answered_at": timezone.now()}


def send(service: Preprocessor, secrets: dict[str, str], body: bytes) -> bytes:
    # Imported here, since most loads have no preprocessor and httpx takes a while to import.
    from pipeline.remote.client import post

    try:
        check_endpoint(service.endpoint, settings.PREPROCESSOR_HOSTS)
    except ValueError as refusal:
        raise StopLoad(UNREACHABLE, str(refusal)) from None
    return post(service, secrets, body, settings.LIMITS)


class Calls:
    """A process's calls to its preprocessor. Implements `pipeline.remote.protocol.Service`."""

    def __init__(self, attempt: ProcessAttempt, service: Preprocessor) -> None:
        self._attempt = attempt
        self._process = attempt.job
        self._service = service
        self._secrets = secrets_for(service, self._process.config.secrets if self._process.config else "")

    def answered(self) -> int:
        return self._process.calls.exclude(reply="").count()

    def reply(self, batch: int) -> bytes:
        return FILES.read(self._process.calls.get(batch=batch).reply)

    def redacted(self, message: str) -> str:
        latest = self._process.calls.last()
        return redacted(message, [*self._secrets.values(), self._token(latest.batch if latest else 1)])

    def call(self, request: Request) -> None:
        self._attempt.progress(PREPROCESSOR, (request.batch - 1) / request.of_batches)
        call, _ = self._process.calls.get_or_create(batch=request.batch, defaults={"of_batches": request.of_batches})
        if self._service.is_async:
            self._await_callback(call, request)
        else:
            self._process.calls.filter(pk=call.pk).update(**store_reply(call, self._send(request)))

    def _await_callback(self, call: PreprocessorCall, request: Request) -> None:
        """Return if the callback has come already. Otherwise release the process, which the callback resumes."""
        if call.expired:
            message = f"No callback came within the timeout of {self._service.timeout * 1000:.0f} ms."
            raise StopLoad(TIMED_OUT, f"{message} Check that the service can reach this server. {TIMED_OUT.advice}")
        this_call = self._process.calls.filter(pk=call.pk)
        # After a crash there is no telling whether the request went out, so it goes again under the same token.
        if not call.acknowledged and not call.reply:
            this_call.update(token_hash=hashed(self._token(request.batch)), due_at=self._deadline())
            check_acknowledgement(self._send(request))
            this_call.update(acknowledged=True, due_at=self._deadline())
        with transaction.atomic():
            # Locks the process's row, as a callback does, so one of the two sees what the other did.
            self._attempt.update(activity=PREPROCESSOR)
            if this_call.exclude(reply="").exists():
                return
            self._attempt.release(status=Status.AWAITING_CALLBACK)
        raise Superseded

    def _send(self, request: Request) -> bytes:
        return send(self._service, self._secrets, request.body(self._token(request.batch), self._process.config_name))

    def _deadline(self) -> datetime:
        return timezone.now() + timedelta(seconds=self._service.timeout)

    def _token(self, batch: int) -> str:
        """A batch's `pipelineToken`. It is derived from the secret key, so it outlasts a restart unstored."""
        subject = f"{self._process.key} {batch if self._service.is_async else 0}"
        return str(UUID(bytes=salted_hmac("pipeline-token", subject, algorithm="sha256").digest()[:16], version=4))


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
