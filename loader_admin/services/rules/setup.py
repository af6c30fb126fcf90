"""Applying a set-up file, and writing the present definitions as one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.services.rules.adapters import ADAPTERS
from loader_admin.services.rules.exports import EXPORTS
from loader_admin.services.rules.loaders import LOADERS
from loader_admin.services.rules.lookups import LOOKUPS
from loader_admin.services.rules.recipients import RECIPIENTS
from loader_admin.services.rules.schema import current_schema, save_assortment, save_option_set, save_project
from loader_admin.services.rules.schema.editing import editing_schema
from loader_admin.services.rules.schema.entity_types import check_against_other_types, store_entity_type
from pipeline.core.names import listing, quote
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.setup import Setup, naming_entries


@editing_schema()
def apply_setup(setup: Setup, user: User | None = None) -> None:
    """Create or update all that the file names, or raise `Invalid` and change nothing."""
    # Each stage comes after those that it can refer to.
    stages: list[tuple[str, list[Any], Callable[[Any], object]]] = [
        ("optionSets", setup.option_sets, save_option_set),
        ("entityTypes", setup.entity_types, partial(store_entity_type, tolerate_name=True)),
        ("entityTypes", setup.entity_types, check_against_other_types),
        ("lookups", setup.lookups, partial(LOOKUPS.save, user=user)),
        ("adapters", setup.adapters, partial(ADAPTERS.save, user=user)),
        ("projects", setup.projects, save_project),
        ("assortments", setup.assortments, save_assortment),
        ("loaderConfigs", setup.loader_configs, partial(LOADERS.save, user=user)),
        ("exports", setup.exports, partial(EXPORTS.save, user=user)),
        ("notices", setup.notices, partial(RECIPIENTS.save, user=user)),
    ]
    for key, definitions, save in stages:
        problems: list[Problem] = []
        for index, definition in enumerate(definitions):
            try:
                save(definition)
            except Invalid as error:
                problems += error.under(key, index).problems
        if problems:
            raise naming_entries(problems, setup.dump())


@editing_schema()
def import_loaders(document: Any, user: User, *, replace: bool) -> list[str]:
    """Save one loader, or the loaders of a set-up file and nothing else of it. Returns their names."""
    if not isinstance(document, dict):
        raise Invalid.at("This file holds no loader. Export one to see what such a file looks like.")
    is_setup_file = any(field.alias in document for field in Setup.model_fields.values())
    if is_setup_file:
        setup = Setup.parse({"loaderConfigs": document.get("loaderConfigs")})
    else:
        setup = Setup(loader_configs=[LoaderDefinition.parse(document)])
    names = [definition.name for definition in setup.loader_configs]
    if not names:
        raise Invalid.at("This set-up file has no loaders under loaderConfigs.")
    taken = [quote(name) for name in models.LoaderConfig.objects.values_list("name", flat=True) if name in names]
    if taken and not replace:
        raise Invalid.at(f"You already have {listing(taken)}. Tick the box below, or change the name in the file.")
    apply_setup(setup, user)
    return names


def dump_setup() -> dict[str, Any]:
    """The schema and all rules, as the data of a set-up file."""
    rules = {
        "adapters": [adapter.definition for adapter in models.Adapter.objects.all()],
        "loaderConfigs": [config.definition for config in models.LoaderConfig.objects.select_related("adapter")],
        "exports": [export.definition for export in models.SavedExport.objects.all()],
        "notices": [recipient.definition for recipient in models.Recipient.objects.all()],
    }
    return current_schema().dump() | {key: definitions for key, definitions in rules.items() if definitions}
