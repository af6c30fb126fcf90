"""The times at which something is to happen by itself."""

from django.db import models
from django.utils import timezone

from loader_admin.models.jobs import Job
from loader_admin.models.rules import LoaderConfig, SavedExport


class Schedule(Job):
    """Due at the next time of a loader's fetch or of an export's delivery."""

    job_name = "schedule"

    config = models.OneToOneField(LoaderConfig, models.CASCADE, null=True, related_name="schedule")
    export = models.OneToOneField(SavedExport, models.CASCADE, null=True, related_name="schedule")
    cron = models.TextField()
    # Empty for that of the server.
    time_zone = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return self.cron


class Expectation(Job):
    """Due when a loader's next file is late. It is no longer due once that has been said."""

    job_name = "expectation"

    config = models.OneToOneField(LoaderConfig, models.CASCADE, related_name="expectation")
    every = models.DurationField()
    # When the last new file came or, before the first, when one began to be expected.
    since = models.DateTimeField()

    def __str__(self) -> str:
        return f"A file every {self.every}"

    @property
    def is_late(self) -> bool:
        return self.since + self.every <= timezone.now()


class Housekeeping(Job):
    """The one row that is due when old files are next to be removed."""

    job_name = "housekeeping"

    started_at = models.DateTimeField(default=timezone.now)
    # The processes that ended by then have no files left that they do not name.
    tidied_until = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return "Housekeeping"
