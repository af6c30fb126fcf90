"""Loaders, adapters and the other rules, with their versions. Write them through `services.rules.versioning`."""

from typing import Any

from django.conf import settings
from django.db import models

from loader_admin.models.fields import OrderedJSONField


class HoldsDefinition(models.Model):
    """A row that holds a definition as JSON."""

    stored = OrderedJSONField()

    class Meta:
        abstract = True

    @property
    def definition(self) -> dict[str, Any]:
        """The JSON as people and set-up files see it."""
        return self.stored


class Versioned(models.Model):
    """A row with rules as they are now. A subclass needs a `Version` that refers to it as `versions`."""

    versions: "models.Manager[Any]"

    class Meta:
        abstract = True

    @property
    def definition(self) -> dict[str, Any]:
        raise NotImplementedError


class Rules(HoldsDefinition, Versioned):
    """Rules that have a name."""

    name = models.CharField(max_length=200, unique=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Version(HoldsDefinition):
    """Rules as one save left them. The highest number is the one in use."""

    number = models.PositiveIntegerField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"Version {self.number}"


class Adapter(Rules):
    """One supplier's rules: an `AdapterDefinition`."""


class AdapterVersion(Version):
    """One save of an adapter."""

    adapter = models.ForeignKey(Adapter, models.CASCADE, related_name="versions")

    class Meta(Version.Meta):
        constraints = [models.UniqueConstraint(fields=["adapter", "number"], name="adapter_version_number")]


class Lookup(Rules):
    """A table that all rules share: a `LookupDefinition`."""


class LookupVersion(Version):
    """One save of a lookup."""

    lookup = models.ForeignKey(Lookup, models.CASCADE, related_name="versions")

    class Meta(Version.Meta):
        constraints = [models.UniqueConstraint(fields=["lookup", "number"], name="lookup_version_number")]


class LoaderConfig(Rules):
    """What one kind of file means: a `LoaderDefinition`."""

    adapter = models.ForeignKey(Adapter, models.PROTECT, null=True, blank=True, related_name="+")
    # The credentials of its preprocessor and of its fetch, encrypted by `infra.secrets`.
    secrets = models.TextField(blank=True)
    fetch_secrets = models.TextField(blank=True)

    @property
    def definition(self) -> dict[str, Any]:
        return _naming(self.adapter, self.stored)


class ConfigVersion(Version):
    """One save of a loader."""

    config = models.ForeignKey(LoaderConfig, models.CASCADE, related_name="versions")
    adapter = models.ForeignKey(Adapter, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta(Version.Meta):
        constraints = [models.UniqueConstraint(fields=["config", "number"], name="config_version_number")]

    @property
    def definition(self) -> dict[str, Any]:
        return _naming(self.adapter, self.stored)


def _naming(adapter: Adapter | None, stored: dict[str, Any]) -> dict[str, Any]:
    """A loader's JSON with its adapter's present name. The stored name counts only once that adapter is deleted."""
    return stored | {"adapter": adapter.name} if adapter else stored


class SavedExport(Rules):
    """An `ExportDefinition`, and the latest file that was made of it and not held."""

    # The one that its filters name.
    loader = models.ForeignKey(LoaderConfig, models.PROTECT, null=True, blank=True, related_name="exports")
    secrets = models.TextField(blank=True)
    # Of the secret that opens its file. Empty while it cannot be pulled.
    pull_digest = models.CharField(max_length=64, blank=True)

    file = models.CharField(max_length=200, blank=True)
    filename = models.CharField(max_length=255, blank=True)
    checksum = models.CharField(max_length=64, blank=True)
    rows = models.BigIntegerField(null=True)
    made_at = models.DateTimeField(null=True)
    # The checksum and the address of the last file that arrived.
    delivered = models.TextField(blank=True)
    delivered_rows = models.BigIntegerField(null=True)

    class Meta(Rules.Meta):
        verbose_name = "export"

    @property
    def definition(self) -> dict[str, Any]:
        return _filtering_by(self.loader, self.stored)

    @property
    def folder(self) -> str:
        return f"exports/{self.pk}"


class ExportVersion(Version):
    """One save of an export."""

    export = models.ForeignKey(SavedExport, models.CASCADE, related_name="versions")
    loader = models.ForeignKey(LoaderConfig, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta(Version.Meta):
        constraints = [models.UniqueConstraint(fields=["export", "number"], name="export_version_number")]

    @property
    def definition(self) -> dict[str, Any]:
        return _filtering_by(self.loader, self.stored)


def _filtering_by(loader: LoaderConfig | None, stored: dict[str, Any]) -> dict[str, Any]:
    return stored | {"filters": stored["filters"] | {"loader": loader.name}} if loader else stored


class Recipient(Rules):
    """Who is told of what: a `NoticeDefinition`."""

    loaders = models.ManyToManyField(LoaderConfig, related_name="recipients")
    secrets = models.TextField(blank=True)

    class Meta(Rules.Meta):
        verbose_name = "notice"

    @property
    def definition(self) -> dict[str, Any]:
        if not self.stored.get("loaders"):
            return self.stored
        return self.stored | {"loaders": sorted(loader.name for loader in self.loaders.all())}


class RecipientVersion(Version):
    """One save of a recipient."""

    recipient = models.ForeignKey(Recipient, models.CASCADE, related_name="versions")

    class Meta(Version.Meta):
        constraints = [models.UniqueConstraint(fields=["recipient", "number"], name="recipient_version_number")]
