"""Loader configs and their versions."""

from itertools import count

from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.services.configs_history import describe_changes
from loader_admin.services.schema.editing import editing, find
from pipeline.config.base import Invalid
from pipeline.config.loader import LoaderConfig
from pipeline.names import quote

__all__ = ["definition_of", "delete_config", "describe_changes", "duplicate_config", "save_config"]

# Leaves room for " (copy 12)" within the 200 characters of a name.
_COPIED_NAME_LENGTH = 180


def definition_of(config: models.LoaderConfig) -> LoaderConfig:
    return LoaderConfig.parse(config.definition)


@editing()
def save_config(
    definition: LoaderConfig, user: User | None = None, instance: models.LoaderConfig | None = None
) -> models.LoaderConfig:
    """Create or replace the config of that name, or replace (and perhaps rename) `instance`."""
    _check_references(definition)
    namesake = models.LoaderConfig.objects.filter(name=definition.name).first()
    if instance and namesake and namesake != instance:
        raise Invalid.at(f"There is already a loader called {quote(definition.name)}.", "name")
    dumped = definition.dump()
    if namesake and not describe_changes(namesake.definition, dumped):
        return namesake
    config = instance or namesake or models.LoaderConfig()
    config.name, config.definition = definition.name, dumped
    config.save()
    latest = config.versions.first()
    config.versions.create(number=latest.number + 1 if latest else 1, definition=dumped, author=user)
    return config


def _check_references(definition: LoaderConfig) -> None:
    if definition.adapter:
        find(models.Adapter.objects.all(), "name", definition.adapter, "adapter")
    if definition.workspace_identifier:
        find(models.Project.objects.all(), "identifier", definition.workspace_identifier, "workspaceIdentifier")
    for index, value in enumerate(definition.assortment_split.values if definition.assortment_split else []):
        path = ("assortmentSplit", "values", index, "assortmentIdentifier")
        find(models.Assortment.objects.all(), "identifier", value.assortment_identifier, *path)


@editing()
def duplicate_config(config: models.LoaderConfig, user: User | None) -> models.LoaderConfig:
    taken = set(models.LoaderConfig.objects.values_list("name", flat=True))
    stem = config.name[:_COPIED_NAME_LENGTH]
    names = (f"{stem} (copy {number})" if number > 1 else f"{stem} (copy)" for number in count(1))
    name = next(name for name in names if name not in taken)
    return save_config(LoaderConfig.parse({**config.definition, "name": name}), user)


@editing()
def delete_config(config: models.LoaderConfig) -> None:
    """Its processes and feeds stay."""
    config.delete()
