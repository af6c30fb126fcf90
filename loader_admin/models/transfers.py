"""Fetches, deliveries and notices, each with its outcome, and what is remembered between them."""

import uuid
from typing import ClassVar

from django.conf import settings
from django.db import models

from loader_admin.models.fields import OrderedJSONField
from loader_admin.models.jobs import Job
from loader_admin.models.processes import LoaderProcess
from loader_admin.models.rules import LoaderConfig, Recipient, SavedExport


class Outcome(models.TextChoices):
    """Where a transfer stands."""

    WAITING = "WAITING", "Waiting"
    DONE = "DONE", "Done"
    UNCHANGED = "UNCHANGED", "Nothing new"
    HELD = "HELD", "Held"
    FAILED = "FAILED", "Failed"
    DISCARDED = "DISCARDED", "Discarded"


class Transfer(Job):
    """One exchange with another machine, over all of its tries."""

    queue = settings.TRANSFER_QUEUE
    # The foreign key to the rules that it belongs to.
    owner_field: ClassVar[str]

    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.WAITING)
    failed_tries = models.PositiveSmallIntegerField(default=0)
    # What came of it or, while it waits, of its last try.
    message = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.job_name.capitalize()} {self.pk}"

    @property
    def owner_id(self) -> int:
        return getattr(self, f"{self.owner_field}_id")

    @property
    def lock_name(self) -> str:
        """One for all that have the same owner, which therefore run one at a time."""
        return f"{self.job_name}-{self.owner_id}"

    @property
    def is_waiting(self) -> bool:
        return self.outcome == Outcome.WAITING

    def of_same_owner(self) -> "models.QuerySet[Transfer]":
        return type(self)._default_manager.filter(**{self.owner_field: self.owner_id})


class Fetch(Transfer):
    """A look for a loader's new files."""

    job_name = "fetch"
    owner_field = "config"

    config = models.ForeignKey(LoaderConfig, models.CASCADE, related_name="fetches")
    dry_run = models.BooleanField(default=False)

    class Meta(Transfer.Meta):
        verbose_name_plural = "fetches"


class FetchedFile(models.Model):
    """A file that a fetch has dealt with, as it was then. It is written together with its load, if it got one."""

    config = models.ForeignKey(LoaderConfig, models.CASCADE, related_name="fetched_files")
    fetch = models.ForeignKey(Fetch, models.SET_NULL, null=True, related_name="files")
    process = models.OneToOneField(LoaderProcess, models.PROTECT, null=True, related_name="fetched")
    # It counts as fetched only once its load has been approved.
    is_dry_run = models.BooleanField(default=False)
    address = models.TextField()
    name = models.TextField()
    size = models.BigIntegerField()
    modified = models.FloatField()
    etag = models.TextField(blank=True)
    # Empty for one that was passed over.
    checksum = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Delivery(Transfer):
    """An export's file, made from the catalog as it is at each try."""

    job_name = "delivery"
    owner_field = "export"

    export = models.ForeignKey(SavedExport, models.CASCADE, related_name="deliveries")
    # Whether it is sent even if it is the same as the last, as at a scheduled time or by hand.
    is_demanded = models.BooleanField(default=False)
    rows = models.BigIntegerField(null=True)
    left_out = models.BigIntegerField(default=0)
    # So few rows were approved, and by whom.
    approved_rows = models.BigIntegerField(null=True)
    approved_by_name = models.CharField(max_length=150, blank=True)

    class Meta(Transfer.Meta):
        verbose_name_plural = "deliveries"


class Notice(Transfer):
    """One event, on its way to one recipient."""

    job_name = "notice"
    owner_field = "recipient"

    recipient = models.ForeignKey(Recipient, models.CASCADE, related_name="notices")
    # What the recipient knows it by, in every try.
    key = models.UUIDField(default=uuid.uuid4)
    # A `services.events.announcing.Event`.
    event = OrderedJSONField()


class StandingFault(models.Model):
    """A fault that has been told and has not ended."""

    # What is at fault, such as `fetch-3`.
    subject = models.CharField(max_length=50, unique=True)
    event_type = models.CharField(max_length=20)
    # What makes it the same fault when it comes again.
    identity = models.TextField()

    def __str__(self) -> str:
        return self.subject


class HostKey(models.Model):
    """The key that an SFTP host showed at the first contact."""

    host = models.CharField(max_length=300, unique=True)
    fingerprint = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.fingerprint
