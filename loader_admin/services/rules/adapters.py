"""Saving adapters, and finding the loaders and feeds that use one."""

from django.db.models import Model, Q, QuerySet

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.schema.editing import editing, find
from loader_admin.services.rules.versioning import NamedStore
from pipeline.core.names import listing, quote
from pipeline.definitions.adapter import AdapterDefinition


class AdapterStore(NamedStore[models.Adapter, AdapterDefinition]):
    """An adapter needs its type, and cannot be deleted while a loader uses it."""

    model = models.Adapter
    definition_type = AdapterDefinition
    called = "an adapter"

    def resolve(self, definition: AdapterDefinition) -> dict[str, Model | None]:
        find(models.EntityType.objects, "path", definition.type_path, "typePath")
        return {}

    @editing()
    def delete(self, row: models.Adapter) -> None:
        if names := [quote(config.name) for config in configs_using(row)]:
            raise Refused(f"{quote(row.name)} cannot be deleted while a loader uses it: {listing(names)}.")
        super().delete(row)


ADAPTERS = AdapterStore()


def definition_of(adapter: models.Adapter) -> AdapterDefinition:
    return AdapterDefinition.parse(adapter.definition)


def configs_using(adapter: models.Adapter) -> list[models.LoaderConfig]:
    return list(models.LoaderConfig.objects.filter(adapter__name=adapter.name).select_related("adapter"))


def adapter_of(config: models.LoaderConfig | None) -> models.Adapter | None:
    """The loader's adapter, read afresh: `config.adapter` may be from before a save."""
    return models.Adapter.objects.filter(pk=config.adapter_id).first() if config and config.adapter_id else None


def feeds_of(adapter: models.Adapter) -> QuerySet[models.Feed]:
    """The feeds of the loaders that use the adapter, and those that were uploaded to it alone. The newest first."""
    return models.Feed.objects.filter(Q(config__adapter=adapter) | Q(config=None, adapter=adapter))
