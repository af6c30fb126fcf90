"""Applying a set-up file, and writing the present definitions as one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.services.rules.adapters import save_adapter
from loader_admin.services.rules.loaders import save_config
from loader_admin.services.rules.schema import current_schema, save_assortment, save_option_set, save_project
from loader_admin.services.rules.schema.editing import editing
from loader_admin.services.rules.schema.entity_types import check_against_other_types, store_entity_type
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.setup import Setup, naming_entries


@editing()
def apply_setup(setup: Setup, user: User | None = None) -> None:
    """Create or update all that it names, or raise `Invalid` and change nothing."""
    # Each stage comes after those that it can refer to.
    stages: list[tuple[str, list[Any], Callable[[Any], object]]] = [
        ("optionSets", setup.option_sets, save_option_set),
        ("entityTypes", setup.entity_types, partial(store_entity_type, tolerate_name=True)),
        ("entityTypes", setup.entity_types, check_against_other_types),
        ("adapters", setup.adapters, save_adapter),
        ("projects", setup.projects, save_project),
        ("assortments", setup.assortments, save_assortment),
        ("loaderConfigs", setup.loader_configs, partial(save_config, user=user)),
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


def dump_setup() -> dict[str, Any]:
    stored = {
        "adapters": list(models.Adapter.objects.values_list("definition", flat=True)),
        "loaderConfigs": list(models.LoaderConfig.objects.values_list("definition", flat=True)),
    }
    return current_schema().dump() | {key: definitions for key, definitions in stored.items() if definitions}
