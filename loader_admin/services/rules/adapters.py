"""Adapters. A loader config names its adapter, so renaming or deleting one looks at the configs."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.rules import loaders
from loader_admin.services.rules.schema.editing import editing, find
from pipeline.core.names import listing, quote
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.base import Invalid


def definition_of(adapter: models.Adapter) -> AdapterDefinition:
    return AdapterDefinition.parse(adapter.definition)


@editing()
def save_adapter(
    definition: AdapterDefinition, user: User | None = None, instance: models.Adapter | None = None
) -> models.Adapter:
    """Create or replace the adapter of that name, or replace (and perhaps rename) `instance`."""
    find(models.EntityType.objects.all(), "path", definition.type_path, "typePath")
    namesake = models.Adapter.objects.filter(name=definition.name).first()
    if instance and namesake and namesake != instance:
        raise Invalid.at(f"There is already an adapter called {quote(definition.name)}.", "name")
    adapter = instance or namesake or models.Adapter()
    to_follow = configs_using(adapter) if adapter.pk and adapter.name != definition.name else []
    adapter.name, adapter.definition = definition.name, definition.dump()
    adapter.save()
    for config in to_follow:
        loaders.save_config(loaders.definition_of(config).model_copy(update={"adapter": adapter.name}), user, config)
    return adapter


@editing()
def delete_adapter(adapter: models.Adapter) -> None:
    """Its feeds stay."""
    if names := [quote(config.name) for config in configs_using(adapter)]:
        raise Refused(f"{quote(adapter.name)} cannot be deleted while a loader uses it: {listing(names)}.")
    adapter.delete()


def configs_using(adapter: models.Adapter) -> list[models.LoaderConfig]:
    return [config for config in models.LoaderConfig.objects.all() if config.definition.get("adapter") == adapter.name]


def adapter_of(config: models.LoaderConfig | None) -> models.Adapter | None:
    name = config and config.definition.get("adapter")
    return models.Adapter.objects.filter(name=name).first() if name else None


def feeds_of(adapter: models.Adapter) -> QuerySet[models.Feed]:
    """Those of the loaders that use it, and those that were uploaded to it alone. The newest first."""
    return models.Feed.objects.filter(Q(config__in=configs_using(adapter)) | Q(config=None, adapter=adapter))
