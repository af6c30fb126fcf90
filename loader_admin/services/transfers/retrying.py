"""Transfers as a kind of job: tried again after a passing fault, with ever longer pauses."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, ClassVar

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from loader_admin.infra.locks import lock
from loader_admin.infra.outbound.terms import PassingFault, Silence, TransferFault
from loader_admin.models import Outcome
from loader_admin.services.events.announcing import RECOVERED, Event, announce_fault, end_fault
from loader_admin.services.events.queueing import AnyTransfer
from loader_admin.services.jobs.kind import Attempt, JobKind
from loader_admin.services.jobs.running import run_job
from loader_admin.services.jobs.waking import wake
from pipeline.core.issues import IssueKind
from pipeline.definitions.notice import EventType

KEPT_PER_OWNER = 200
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=5), timedelta(hours=1)
_GROWTH = 3
# By then a passing fault has lasted a minute, and is worth a notice.
_TRIES_UNTOLD = 3
_TRIES_OF_A_COMMAND = 3


def pause_after(failed_tries: int) -> timedelta:
    return min(_LONGEST_PAUSE, _FIRST_PAUSE * _GROWTH ** min(failed_tries - 1, 10))


@dataclass
class TransferJob(JobKind[AnyTransfer]):
    """A subclass has `transfer`, which ends in `finish` or raises a `TransferFault`."""

    # For how long it is tried again. Only the pauses count, so downtime uses none of it up.
    patience: ClassVar[timedelta]
    # A command tries a few times in a row, and leaves nothing for later.
    is_command: bool = False

    def transfer(self, attempt: Attempt[AnyTransfer]) -> None:
        raise NotImplementedError

    def event_about(self, transfer: AnyTransfer, event_type: str) -> Event | None:
        """What recipients are told when it fails, is held or works again."""
        return None

    def run_now(self, transfer: AnyTransfer) -> AnyTransfer:
        """Store a new transfer and run it here, once no other of its owner is running."""
        with lock(transfer.lock_name):
            transfer.due_at = Now()
            transfer.save()
            run_job(self, transfer.pk)
        transfer.refresh_from_db()
        return transfer

    def run(self, attempt: Attempt[AnyTransfer]) -> None:
        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, PassingFault) and not isinstance(error, Silence)),
            stop=stop_after_attempt(_TRIES_OF_A_COMMAND if self.is_command else 1),
            wait=wait_exponential(),
            reraise=True,
        )
        try:
            retrying(self.transfer, attempt)
        except TransferFault as fault:
            self._note(attempt, fault)

    def fail(self, attempt: Attempt[AnyTransfer], fault: IssueKind, cause: str) -> None:
        self._note(attempt, PassingFault(cause))

    def after(self, job: AnyTransfer) -> None:
        """Wake the next of its owner, whose message may have met the lock, and forget the oldest."""
        own = job.of_same_owner()
        if following := own.filter(due_at__lte=Now()).last():
            wake(following)
        if oldest_kept := own[KEPT_PER_OWNER - 1 : KEPT_PER_OWNER].first():
            own.filter(pk__lt=oldest_kept.pk).exclude(outcome__in=(Outcome.WAITING, Outcome.HELD)).delete()

    @transaction.atomic
    def finish(self, attempt: Attempt[AnyTransfer], outcome: Outcome, message: str, **fields: Any) -> None:
        attempt.release(outcome=outcome, message=message, finished_at=timezone.now(), **fields)
        if outcome == Outcome.HELD:
            self._announce(attempt.job, EventType.HELD, outcome)
        elif outcome != Outcome.DISCARDED and (event := self.event_about(attempt.job, RECOVERED)):
            end_fault(attempt.job.lock_name, event)

    @transaction.atomic
    def _note(self, attempt: Attempt[AnyTransfer], fault: TransferFault) -> None:
        tries = attempt.job.failed_tries + 1
        is_passing = isinstance(fault, PassingFault)
        waited = sum(map(pause_after, range(1, tries)), timedelta())
        goes_on = is_passing and not self.is_command and waited < self.patience
        if goes_on:
            attempt.release(timezone.now() + pause_after(tries), failed_tries=tries, message=fault.message)
        else:
            attempt.release(
                outcome=Outcome.FAILED, finished_at=timezone.now(), failed_tries=tries, message=fault.message
            )
        if not goes_on or tries > _TRIES_UNTOLD:
            # A server that is away fails now in one way and now in another.
            self._announce(attempt.job, EventType.FAILED, "passing" if is_passing else _cause_in(fault.message))

    def _announce(self, transfer: AnyTransfer, event_type: str, identity: str) -> None:
        if event := self.event_about(transfer, event_type):
            announce_fault(transfer.lock_name, identity, event)


def _cause_in(message: str) -> str:
    """Without the names of files, which may be new each day."""
    sentences = re.sub(r'"[^"]*"', "", message).split(".")
    return ".".join(dict.fromkeys(map(str.strip, sentences)))
