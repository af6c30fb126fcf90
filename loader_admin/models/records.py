"""The catalog: its records, what is derived from them, its removed members and its revision."""

import json
import uuid
from functools import cached_property
from typing import Any

from django.db import models

from loader_admin.models.fields import BytewiseTextField
from loader_admin.models.jobs import Job

BLOCK_RECORDS = 10_000


class KeptRecord(models.Model):
    """An entity, or its membership of a project or an assortment. `services.catalog.upsert` writes these."""

    # `item`, `color`, `custom-entity:<kind>`, `size-range-template`, `project:<id>` or `assortment:<id>`.
    scope = BytewiseTextField()
    federated_id = BytewiseTextField()
    type_path = BytewiseTextField()
    name = models.TextField(blank=True)
    parent = BytewiseTextField(blank=True)
    # Canonical JSON text: see `pipeline.catalog.stored`.
    data = models.TextField()
    search = models.TextField()
    # Plain numbers, since foreign keys would cost a check and an index for every row.
    last_process_id = models.BigIntegerField()
    creator_config_id = models.BigIntegerField()
    # Who said what, and the same in short: see `pipeline.catalog.statements.text`. Null while only its creator has.
    statements = models.TextField(null=True)  # noqa: DJ001
    sources = BytewiseTextField(null=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.federated_id

    @cached_property
    def values(self) -> dict[str, Any]:
        return json.loads(self.data)


class Record(KeptRecord):
    """A record in the catalog."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "federated_id"], name="record_key")]
        indexes = [
            # It has no column that a supplier's next file changes, so that such a load need not write to it.
            models.Index(
                fields=["scope", "federated_id", "type_path", "creator_config_id", "sources"], name="record_listing"
            ),
            models.Index(fields=["parent"], name="record_parent", condition=models.Q(parent__gt="")),
        ]


class DeletedRecord(KeptRecord):
    """An entity that a person has deleted. Loads go on updating it here, where no page or export looks."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "federated_id"], name="deleted_record_key")]


class Link(models.Model):
    """A loader's own id for an entity that has another. It is an index of what the entity's statements say."""

    loader_id = models.BigIntegerField()
    scope = BytewiseTextField()
    own_id = BytewiseTextField()
    federated_id = BytewiseTextField()

    class Meta:
        indexes = [
            models.Index(fields=["loader_id"], name="link_loader"),
            models.Index(fields=["scope", "federated_id"], name="link_entity"),
        ]

    def __str__(self) -> str:
        return f"{self.own_id} as {self.federated_id}"


class MemberRemoval(models.Model):
    """A process took a member out. No record is left to name that process, so an item's history finds it here."""

    scope = BytewiseTextField()
    federated_id = BytewiseTextField()
    process_id = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["federated_id"], name="removal_item")]

    def __str__(self) -> str:
        return f"{self.federated_id} out of {self.scope}"


class RecordCount(models.Model):
    """How many records a scope holds of a type, so that no page has to count a million rows."""

    scope = models.TextField()
    type_path = models.TextField()
    count = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "type_path"], name="record_count_key")]

    def __str__(self) -> str:
        return f"{self.count} of {self.type_path} in {self.scope}"


class RecordBlock(Job):
    """The records in one range of keys. It is due while the index of their words is behind."""

    job_name = "block"

    id = models.BigIntegerField(primary_key=True)
    # Another after each change to one of them.
    stamp = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return f"Block {self.pk}"

    @property
    def bounds(self) -> tuple[int, int]:
        """The first key and the last."""
        return self.pk * BLOCK_RECORDS, (self.pk + 1) * BLOCK_RECORDS - 1

    @property
    def lock_name(self) -> str:
        """One for all, so that they never take more than one worker."""
        return "blocks"


class RecordWords(models.Model):
    """A record's words, under its key. The migration puts the database's own full-text index on them."""

    id = models.BigIntegerField(primary_key=True)
    words = models.TextField()

    def __str__(self) -> str:
        return self.words


class SavedView(models.Model):
    """Filters, columns and an order of the catalog, under a name. Everybody sees it."""

    name = models.CharField(max_length=100, unique=True)
    query = models.TextField()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class CatalogRevision(models.Model):
    """The one row that counts changes to the records and to what loaders know of their earlier loads."""

    number = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Revision {self.number}"
