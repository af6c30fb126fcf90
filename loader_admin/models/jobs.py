"""What every row that a worker runs has in common."""

from typing import ClassVar

from django.db import models


class Job(models.Model):
    """A row whose work is to be done once `due_at` has come. `services.jobs` claims it, runs it and finds it again."""

    # What messages and the log call rows of this model.
    job_name: ClassVar[str]
    # The Celery queue of the workers that run it. None is the queue of loads.
    queue: ClassVar[str | None] = None

    # None while there is nothing to do. It stays set during an attempt, so that a crashed one is found again.
    due_at = models.DateTimeField(null=True, db_index=True)
    is_claimed = models.BooleanField(default=False)
    # Rises with each claim. An attempt writes only while the number is still its own.
    attempt = models.PositiveIntegerField(default=0)
    # How many attempts in a row have lost their worker.
    interruptions = models.PositiveSmallIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def lock_name(self) -> str:
        """The lock that is held by whoever runs it. A claimed job whose lock is free has lost its worker."""
        return f"{self.job_name}-{self.pk}"
