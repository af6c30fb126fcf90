"""Saving a rule for a loader's files, whether or not the loader has an adapter yet."""

from dataclasses import replace

from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.infra.access import Role, has_role
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.adapters import ADAPTERS
from loader_admin.services.rules.loaders import LOADERS, definition_of
from pipeline.context.context import Context
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import TYPE_PATH


def with_adapter(rules: Context) -> Context:
    """The rules with the adapter that their loader would be given, if it has none. It changes as little as can be."""
    if rules.adapter:
        return rules
    config = rules.config
    is_free = not models.Adapter.objects.filter(name=config.name).exists()
    adapter = AdapterDefinition(
        name=config.name if is_free else ADAPTERS.name_for_copy(config.name),
        type_path=rules.vocabulary.type_named(config.federated_mappings.get(TYPE_PATH, "")) or config.root,
        keep_html=True,
        text_case="keep",
    )
    return replace(rules, adapter=adapter)


def change_config(config: models.LoaderConfig, definition: LoaderDefinition, user: User) -> None:
    """Save the loader if it has changed, which only an administrator may do."""
    if definition.dump() == definition_of(config).dump():
        return
    if not has_role(user, Role.ADMIN):
        raise Refused("This changes the loader’s own settings, which only an administrator may do.")
    LOADERS.save(definition, user, config)


def change_adapter(
    config: models.LoaderConfig, before: AdapterDefinition, after: AdapterDefinition, user: User
) -> None:
    """Save a change to the adapter that `with_adapter` gave.

    A loader without an adapter gets one only for a rule that it cannot hold itself.
    """
    definition = definition_of(config)
    only_source_changed = after.model_copy(update={"source": before.source}).dump() == before.dump()
    if only_source_changed and not definition.adapter:
        change_config(config, definition.model_copy(update={"source": after.source.over(definition.source)}), user)
        return
    ADAPTERS.save(after, user)
    change_config(config, definition.model_copy(update={"adapter": after.name}), user)
