"""Uploaded files."""

import uuid
from typing import Any

from django.conf import settings
from django.db import models

from loader_admin.models.fields import OrderedJSONField
from loader_admin.models.rules import Adapter, LoaderConfig, Version, Versioned
from pipeline.core.files import PACKED


def stored_name(feed: "Feed", filename: str) -> str:
    """A new path in the storage. The user's name for a file never becomes part of it."""
    return f"feeds/{uuid.uuid4().hex}{PACKED}"


class Feed(Versioned):
    """An uploaded file, which never changes, and its own column mappings, which can."""

    file = models.FileField(upload_to=stored_name)
    filename = models.CharField(max_length=255)
    size = models.BigIntegerField()
    config = models.ForeignKey(LoaderConfig, models.SET_NULL, null=True, blank=True, related_name="feeds")
    # For a feed without a loader. One with a loader follows that loader's adapter.
    adapter = models.ForeignKey(Adapter, models.SET_NULL, null=True, blank=True, related_name="+")
    column_mappings = OrderedJSONField(default=dict, blank=True)
    # What has been answered so far in the guided load.
    answers = OrderedJSONField(default=dict, blank=True)
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.filename

    @property
    def definition(self) -> dict[str, Any]:
        return {"columnMappings": self.column_mappings} if self.column_mappings else {}


class FeedVersion(Version):
    """One save of a feed's own column mappings."""

    feed = models.ForeignKey(Feed, models.CASCADE, related_name="versions")

    class Meta(Version.Meta):
        constraints = [models.UniqueConstraint(fields=["feed", "number"], name="feed_version_number")]
