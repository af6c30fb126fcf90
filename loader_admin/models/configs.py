from django.conf import settings
from django.db import models

from loader_admin.models.fields import OrderedJSONField


class LoaderConfig(models.Model):
    """`definition` is the JSON form of `pipeline.definitions.loader.LoaderConfig`."""

    name = models.CharField(max_length=200, unique=True)
    definition = OrderedJSONField()
    # The preprocessor's credentials, encrypted: see `services.preprocessor.secrets`.
    secrets = models.TextField(blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class ConfigVersion(models.Model):
    config = models.ForeignKey(LoaderConfig, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    definition = OrderedJSONField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["config", "number"], name="config_version_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"
