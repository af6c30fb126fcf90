"""Edits of loader configs that must not replace another's work unseen."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.services.rules.loaders import describe_changes, save_config
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.schema.editing import editing
from loader_admin.services.rules.setup import apply_setup
from pipeline.context.vocabulary import Vocabulary
from pipeline.core.names import did_you_mean, listing, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import NUMERIC_TYPES
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.setup import Setup


class ChangedMeanwhile(Exception):
    def __init__(self, latest: models.ConfigVersion, changes: list[str]) -> None:
        super().__init__(*changes)
        self.latest = latest
        self.changes = changes


@editing()
def save_edit(config: models.LoaderConfig, definition: LoaderDefinition, user: User, seen: int) -> models.LoaderConfig:
    """Save an edit that began at version number `seen`. An unsaved `config` becomes a loader of its own."""
    versions = models.ConfigVersion.objects.filter(config=config.pk or 0)
    latest, began = versions.first(), versions.filter(number=seen).first()
    if latest and latest != began:
        raise ChangedMeanwhile(latest, describe_changes(began.definition, latest.definition) if began else [])
    _check_new_guards(definition, config.definition.get("guards", {}).get("maxChangePercent", {}))
    return save_config(definition, user, config)


def _check_new_guards(definition: LoaderDefinition, saved: Collection[str]) -> None:
    """A set-up file may be applied before its properties exist, but in an editor an unknown one is a slip."""
    labels = Vocabulary(current_schema(), definition).labels()
    numbers = [slug for slug, prop in labels.properties.items() if prop.type in NUMERIC_TYPES]
    for index, name in enumerate(definition.guards.max_change_percent):
        if name not in saved and set(labels.slugs_for(name)).isdisjoint(numbers):
            message = f"{quote(name)} is not a number or a measurement of what this loader loads."
            hint = did_you_mean(name, numbers) or " Choose one that is, or remove the limit."
            raise Invalid.at(message + hint, "guards", "maxChangePercent", index)


@editing()
def import_configs(document: Any, user: User, *, replace: bool) -> list[str]:
    """Save one config, or the configs of a set-up file and nothing else of it. Returns their names."""
    if not isinstance(document, dict):
        raise Invalid.at("This file holds no loader. Export one to see what such a file looks like.")
    if document.keys().isdisjoint(field.alias for field in Setup.model_fields.values()):
        setup = Setup(loader_configs=[LoaderDefinition.parse(document)])
    else:
        setup = Setup.parse({"loaderConfigs": document.get("loaderConfigs")})
    names = [definition.name for definition in setup.loader_configs]
    if not names:
        raise Invalid.at("This set-up file has no loaders under loaderConfigs.")
    taken = [quote(name) for name in models.LoaderConfig.objects.values_list("name", flat=True) if name in names]
    if taken and not replace:
        raise Invalid.at(f"You already have {listing(taken)}. Tick the box below, or change the name in the file.")
    apply_setup(setup, user)
    return names
