"""Processes, the statuses that they go through, and their calls to a preprocessor."""

import uuid
from collections import Counter

from django.conf import settings
from django.db import models

from loader_admin.models.feeds import Feed
from loader_admin.models.fields import OrderedJSONField
from loader_admin.models.jobs import Job
from loader_admin.models.rules import LoaderConfig
from pipeline.core.sheets import Sheets


class Status(models.TextChoices):
    """Where a process stands."""

    PENDING = "PENDING", "Queued"
    RUNNING = "RUNNING", "Running"
    AWAITING_CALLBACK = "AWAITING_CALLBACK", "Waiting for the preprocessor"
    AWAITING_REVIEW = "AWAITING_REVIEW", "Needs review"
    COMPLETED = "COMPLETED", "Completed"
    FAILED = "FAILED", "Failed"
    CANCELLED = "CANCELLED", "Cancelled"


ACTIVE = (Status.PENDING, Status.RUNNING, Status.AWAITING_CALLBACK)
FINISHED = (Status.COMPLETED, Status.FAILED, Status.CANCELLED)
LOAD, UNDO = "load", "undo"
CORRECTION, CORRECTIONS, DELETION, RESTORATION, UNLINKING = (
    "correction",
    "corrections",
    "deletion",
    "restoration",
    "unlinking",
)
RESOLUTION, CONVERSION, OPTION_MERGE, PROPERTY_MERGE, MOVE = (
    "resolution",
    "conversion",
    "option merge",
    "property merge",
    "move",
)
SCHEMA_CHANGES = (CONVERSION, OPTION_MERGE, PROPERTY_MERGE, MOVE)


def process_lock_name(key: uuid.UUID) -> str:
    return f"process-{key.hex}"


class LoaderProcess(Job):
    """One change to the catalog, such as a load or an undo. Its rows, issues and changes are files in `folder`."""

    job_name = "process"

    # A key of `services.processes.kinds.KINDS`.
    kind = models.CharField(max_length=30, default=LOAD)
    config = models.ForeignKey(LoaderConfig, models.SET_NULL, null=True, related_name="processes")
    config_name = models.CharField(max_length=200)
    feed = models.ForeignKey(Feed, models.PROTECT, null=True, related_name="processes")
    # Of a mended part: the file that its rows were taken from.
    part_of = models.ForeignKey(Feed, models.PROTECT, null=True, related_name="+", db_index=False)
    undoes = models.ForeignKey("self", models.PROTECT, null=True, related_name="undos")
    # The config, adapter and schema that it runs with, and the `request` of one that has no file.
    snapshot = OrderedJSONField(default=dict)
    dry_run = models.BooleanField(default=False)
    idempotency_key = models.CharField(max_length=64, blank=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING, db_index=True)
    # Run by a command rather than a worker, so nobody is waiting for it once the command has gone.
    foreground = models.BooleanField(default=False)
    key = models.UUIDField(default=uuid.uuid4)
    # The names of the two manifests in storage. Empty before they exist and after they are pruned.
    results = models.CharField(max_length=200, blank=True)
    changes = models.CharField(max_length=200, blank=True)
    # Of the change set that was put up for review.
    digest = models.CharField(max_length=64, blank=True)

    activity = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)
    steps = OrderedJSONField(default=list)
    counts = OrderedJSONField(default=dict)
    assortments = OrderedJSONField(default=dict)
    projects = OrderedJSONField(default=dict)
    # Of a load that has been pruned: a `services.processes.figures.LoadFigures`.
    figures = OrderedJSONField(default=dict)
    # The reading settings that were used, and the file's headers.
    source = OrderedJSONField(default=dict)
    headers = OrderedJSONField(default=list)
    # What the next load of this config compares its columns with.
    baseline = OrderedJSONField(default=dict)
    hold_reasons = OrderedJSONField(default=list)
    failure_area = models.CharField(max_length=30, blank=True)
    # Kept here as well as in the step results, which a full disk or a crash may not allow.
    failure = OrderedJSONField(default=dict)

    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    approved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # Their names at the time, which outlast the users.
    started_by_name = models.CharField(max_length=150, blank=True)
    approved_by_name = models.CharField(max_length=150, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    approved_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    # Counts the commits, in their order, whatever the clocks of the machines say.
    commit_number = models.BigIntegerField(null=True, unique=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "loader processes"
        constraints = [
            models.UniqueConstraint(
                fields=["idempotency_key"], condition=~models.Q(idempotency_key=""), name="process_idempotency_key"
            ),
            models.UniqueConstraint(
                fields=["undoes"],
                condition=~models.Q(status__in=["COMPLETED", "FAILED", "CANCELLED"]),
                name="one_undo_at_a_time",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} {self.pk}"

    @property
    def lock_name(self) -> str:
        return process_lock_name(self.key)

    @property
    def folder(self) -> str:
        return f"processes/{self.key.hex}"

    @property
    def chunks_folder(self) -> str:
        return f"{self.folder}/chunks"

    @property
    def sheets(self) -> Sheets:
        """Those that it read as one table."""
        return Sheets(self.source.get("sheets", ()))

    @property
    def is_active(self) -> bool:
        """Whether it moves on without a person."""
        return self.status in ACTIVE

    @property
    def is_finished(self) -> bool:
        return self.status in FINISHED

    @property
    def members(self) -> Counter[str]:
        """The `adds`, `updates`, `deletes` and `unchanged` of all its assortments and projects."""
        return sum(map(Counter, [*self.assortments.values(), *self.projects.values()]), Counter())

    @property
    def errors(self) -> int:
        return sum(step["errors"] for step in self.steps)

    @property
    def warnings(self) -> int:
        return sum(step["warnings"] for step in self.steps)

    @property
    def seconds(self) -> float:
        return sum(step["seconds"] for step in self.steps)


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


class Chunk(Job):
    """One chunk of a running load's current stage. It is due while any worker may take it."""

    job_name = "chunk"

    process = models.ForeignKey(LoaderProcess, models.CASCADE, related_name="chunks")
    number = models.PositiveIntegerField()
    # The names in storage of a `pipeline.engine.handover.Handover` and, once it is done, of its `ChunkOutcome`.
    handover = models.CharField(max_length=200)
    outcome = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"Chunk {self.number}"
