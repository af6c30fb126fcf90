"""Loader configs and their versions."""

from itertools import count

from django.conf import settings
from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.infra.secrets import seal
from loader_admin.services.rules.changes import describe_changes
from loader_admin.services.rules.schema.editing import editing, find
from pipeline.core.names import quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.endpoints import check_endpoint
from pipeline.definitions.loader import LoaderDefinition

__all__ = ["copy_name", "definition_of", "delete_config", "describe_changes", "duplicate_config", "save_config"]

# Leaves room for " (copy 12)" within the 200 characters of a name.
_COPIED_NAME_LENGTH = 180


def definition_of(config: models.LoaderConfig) -> LoaderDefinition:
    return LoaderDefinition.parse(config.definition)


@editing()
def save_config(
    definition: LoaderDefinition, user: User | None = None, instance: models.LoaderConfig | None = None
) -> models.LoaderConfig:
    """Create or replace the config of that name, or replace (and perhaps rename) `instance`."""
    _check_references(definition)
    namesake = models.LoaderConfig.objects.filter(name=definition.name).first()
    if instance and namesake and namesake != instance:
        raise Invalid.at(f"There is already a loader called {quote(definition.name)}.", "name")
    dumped = definition.dump()
    config = instance or namesake or models.LoaderConfig()
    had_secrets = (namesake or config).secrets
    config.secrets = seal(definition.preprocessor, had_secrets)
    if namesake and not describe_changes(namesake.definition, dumped):
        if config.secrets or had_secrets:
            config.save(update_fields=["secrets"])
        return config
    config.name, config.definition = definition.name, dumped
    config.save()
    latest = config.versions.first()
    config.versions.create(number=latest.number + 1 if latest else 1, definition=dumped, author=user)
    return config


def _check_references(definition: LoaderDefinition) -> None:
    if definition.preprocessor:
        try:
            check_endpoint(definition.preprocessor.endpoint, settings.PREPROCESSOR_HOSTS)
        except ValueError as refusal:
            raise Invalid.at(str(refusal), "preprocessor", "endpoint") from None
    if definition.adapter:
        find(models.Adapter.objects.all(), "name", definition.adapter, "adapter")
    if definition.workspace_identifier:
        find(models.Project.objects.all(), "identifier", definition.workspace_identifier, "workspaceIdentifier")
    for index, value in enumerate(definition.assortment_split.values if definition.assortment_split else []):
        path = ("assortmentSplit", "values", index, "assortmentIdentifier")
        find(models.Assortment.objects.all(), "identifier", value.assortment_identifier, *path)


def copy_name(original: models.LoaderConfig | models.Adapter) -> str:
    taken = set(type(original).objects.values_list("name", flat=True))
    stem = original.name[:_COPIED_NAME_LENGTH]
    names = (f"{stem} (copy {number})" if number > 1 else f"{stem} (copy)" for number in count(1))
    return next(name for name in names if name not in taken)


@editing()
def duplicate_config(config: models.LoaderConfig, user: User | None) -> models.LoaderConfig:
    name, copy = copy_name(config), models.LoaderConfig(secrets=config.secrets)
    return save_config(LoaderDefinition.parse({**config.definition, "name": name}), user, copy)


@editing()
def delete_config(config: models.LoaderConfig) -> None:
    """Its processes and feeds stay."""
    config.delete()
