"""Loaders and adapters, with their versions. Write these through `services.rules.versioning`."""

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


class LoaderConfig(Rules):
    """What one kind of file means: a `LoaderDefinition`."""

    adapter = models.ForeignKey(Adapter, models.PROTECT, null=True, blank=True, related_name="+")
    # The preprocessor's credentials, encrypted by `infra.secrets`.
    secrets = models.TextField(blank=True)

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
