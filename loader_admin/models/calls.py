"""The calls that a load makes to its preprocessor."""

from django.db import models

from loader_admin.models.jobs import Job
from loader_admin.models.processes import LoaderProcess


class PreprocessorCall(Job):
    """One batch sent to a preprocessor. The row is committed before the request goes out.

    An asynchronous call is due when the wait for its callback runs out.
    """

    job_name = "call"

    process = models.ForeignKey(LoaderProcess, models.CASCADE, related_name="calls")
    batch = models.PositiveIntegerField()
    of_batches = models.PositiveIntegerField()
    # Of an asynchronous call, which is answered by a callback. The token itself is never stored.
    token_hash = models.CharField(max_length=64, blank=True, db_index=True)
    acknowledged = models.BooleanField(default=False)
    expired = models.BooleanField(default=False)
    # The reply's name in storage.
    reply = models.CharField(max_length=200, blank=True)
    sent_at = models.DateTimeField(auto_now_add=True)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["batch"]
        constraints = [models.UniqueConstraint(fields=["process", "batch"], name="call_batch")]

    def __str__(self) -> str:
        return f"Batch {self.batch} of {self.of_batches}"

    @property
    def lock_name(self) -> str:
        """One for all of a process's calls, since each lock leaves a file on SQLite."""
        return f"callback-{self.process.key.hex}"
