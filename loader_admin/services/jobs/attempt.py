"""One worker's hold on a job."""

from datetime import datetime
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet

from loader_admin.models.jobs import Job

AnyJob = TypeVar("AnyJob", bound=Job)


class Superseded(Exception):
    """The job is no longer this attempt's: it was released or cancelled, or another attempt has claimed it."""


class Attempt(Generic[AnyJob]):
    """Writes to a claimed job's row, for as long as the claim stands."""

    def __init__(self, job: AnyJob) -> None:
        self.job = job

    def is_current(self) -> bool:
        return self._own().exists()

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
