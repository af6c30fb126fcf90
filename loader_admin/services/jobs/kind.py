"""What a kind of job has to say for itself, and the attempt through which it writes."""

from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from loader_admin.models.jobs import Job
from pipeline.core.issues import IssueKind

AnyJob = TypeVar("AnyJob", bound=Job)


class Superseded(Exception):
    """The job is no longer this attempt's: it was released or cancelled, or another attempt has claimed it."""


class Attempt(Generic[AnyJob]):
    """Writes to a claimed job's row, for as long as the claim stands."""

    def __init__(self, job: AnyJob) -> None:
        self.job = job

    def is_current(self) -> bool:
        return self._own().exists()

    def require_current(self) -> None:
        if not self.is_current():
            raise Superseded

    def update(self, **fields: Any) -> None:
        """Store the fields. Raises `Superseded` unless the job is still this attempt's."""
        if not self._own().update(**fields):
            raise Superseded
        for name, value in fields.items():
            setattr(self.job, name, value)

    def release(self, due_at: datetime | None = None, **fields: Any) -> None:
        """Give up the claim. With a `due_at`, the job runs again then."""
        self.update(is_claimed=False, due_at=due_at, interruptions=0, **fields)

    def _own(self) -> QuerySet[AnyJob]:
        return type(self.job)._default_manager.filter(pk=self.job.pk, attempt=self.job.attempt, is_claimed=True)


class JobKind(Generic[AnyJob]):
    """The work that the rows of one model stand for."""

    model: type[AnyJob]
    # Further fields that a claim sets.
    claim_fields: ClassVar[dict[str, Any]] = {}
    # For brief work that must be on time though every worker is busy.
    runs_in_sweeper = False

    def due(self) -> QuerySet[AnyJob]:
        """The rows whose time has come, by the database's clock, which all machines share."""
        return self.model._default_manager.filter(due_at__lte=Now())

    def may_start(self, job: AnyJob) -> bool:
        """Whether it is a due job's turn."""
        return True

    def run(self, attempt: Attempt[AnyJob]) -> None:
        """Do the work. A job that is not released here is released afterwards, and is then no longer due."""
        raise NotImplementedError

    def fail(self, attempt: Attempt[AnyJob], fault: IssueKind, cause: str) -> None:
        """Record that the work crashed, could not be stored, or has lost too many workers."""
        raise NotImplementedError

    def after(self, job: AnyJob) -> None:
        """Follow up on an attempt, however it ended."""


def job_kinds() -> dict[str, JobKind[Any]]:
    """The kinds in `settings.JOB_KINDS`, by their models' `job_name`."""
    kinds = [import_string(path)() for path in settings.JOB_KINDS]
    return {kind.model.job_name: kind for kind in kinds}
