from django.db import models

from loader_admin.models.fields import OrderedJSONField


class Adapter(models.Model):
    """`definition` is the JSON form of `pipeline.definitions.adapter.Adapter`. Write it through `services.adapters`."""

    name = models.CharField(max_length=200, unique=True)
    definition = OrderedJSONField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
