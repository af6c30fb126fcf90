"""Exports that are too large to be made while their request waits."""

import uuid

from django.conf import settings
from django.db import models

from loader_admin.models.jobs import Job


class Download(Job):
    """One user's export of the catalog. It is due until it is made, and again when it is to be removed."""

    job_name = "download"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="downloads")
    key = models.UUIDField(default=uuid.uuid4)
    # The catalog's filters, as in its address.
    query = models.TextField(blank=True)
    filename = models.TextField()
    entities = models.BigIntegerField()
    progress = models.FloatField(default=0)
    # Its name in storage, or why there is none.
    file = models.CharField(max_length=200, blank=True)
    failure = models.TextField(blank=True)
    size = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.filename

    @property
    def folder(self) -> str:
        return f"downloads/{self.key.hex}"

    @property
    def is_finished(self) -> bool:
        return bool(self.file or self.failure)
