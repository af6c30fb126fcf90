"""Processes as a kind of job."""

from contextlib import suppress
from dataclasses import dataclass

from loader_admin.infra.storage import delete_folder
from loader_admin.models import LoaderProcess, Status
from loader_admin.services.jobs.kind import Attempt, JobKind
from loader_admin.services.jobs.running import run_job
from loader_admin.services.processes.attempt import ProcessAttempt
from loader_admin.services.processes.committing import review_or_commit
from loader_admin.services.processes.queue import ahead_of, wake_next
from loader_admin.services.processes.sharing import end_sharing
from pipeline.core.codes import INTERRUPTED, STORAGE_FAULT
from pipeline.core.issues import IssueKind
from pipeline.engine.runner import LoadFailed, Watcher


def run(process_id: int, *, foreground: bool = False, observer: Watcher | None = None) -> None:
    """Run a process here, until it ends or waits."""
    run_job(ProcessJob(foreground, observer), process_id)


@dataclass
class ProcessJob(JobKind[LoaderProcess]):
    """Runs a process of any kind. `foreground` says that the caller is the command that started it."""

    model = LoaderProcess
    claim_fields = {"status": Status.RUNNING}

    foreground: bool = False
    observer: Watcher | None = None

    def may_start(self, job: LoaderProcess) -> bool:
        return not ahead_of(job)

    def run(self, attempt: Attempt[LoaderProcess]) -> None:
        if attempt.job.foreground and not self.foreground:
            self.fail(attempt, INTERRUPTED, "The command that ran this load was stopped.")
            return
        process_attempt = ProcessAttempt(attempt.job, self.observer)
        try:
            review_or_commit(process_attempt)
        except LoadFailed as failed:
            process_attempt.fail(failed.issue)

    def fail(self, attempt: Attempt[LoaderProcess], fault: IssueKind, cause: str) -> None:
        issue = {"code": fault.code, "message": f"{cause} {fault.advice}"}
        if fault != STORAGE_FAULT:
            ProcessAttempt(attempt.job).fail(issue)
        elif attempt.is_current():
            # On a full disk, what the attempt stored must go before its failure can be written.
            for folder in ("results", "changes"):
                with suppress(OSError):
                    delete_folder(f"{attempt.job.folder}/{folder}")
            ProcessAttempt(attempt.job).fail(issue, results="", steps=[])

    def after(self, job: LoaderProcess) -> None:
        wake_next(job)
        end_sharing(job)
