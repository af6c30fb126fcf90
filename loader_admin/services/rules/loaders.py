"""Saving loaders, and checking what they name."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.db.models import Model

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.events.timers import set_expectation, set_schedule
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.schema.editing import editing, find
from loader_admin.services.rules.versioning import NamedStore
from pipeline.context.records import Priorities
from pipeline.context.vocabulary import Labels, Vocabulary
from pipeline.core.names import did_you_mean, fold, listing, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import NUMERIC_TYPES
from pipeline.definitions.loader import PRIORITY_KEYS, ROOTS, LoaderDefinition
from pipeline.definitions.preprocessor import check_endpoint
from pipeline.definitions.references import Use, names_in, references
from pipeline.definitions.schema import NAME, Schema
from pipeline.definitions.secrets import HasSecrets


class LoaderStore(NamedStore[models.LoaderConfig, LoaderDefinition]):
    """Loaders refer to their adapter by key, and keep their secrets out of their versions."""

    model = models.LoaderConfig
    definition_type = LoaderDefinition
    called = "a loader"
    not_copied = ("fetch", "expectEvery")

    def resolve(self, definition: LoaderDefinition) -> dict[str, Model | None]:
        if definition.preprocessor:
            try:
                check_endpoint(definition.preprocessor.endpoint, settings.PREPROCESSOR_HOSTS)
            except ValueError as refusal:
                raise Invalid.at(str(refusal), "preprocessor", "endpoint") from None
        adapter = find(models.Adapter.objects, "name", definition.adapter, "adapter") if definition.adapter else None
        for project in references(definition, Use.PROJECT):
            find(models.Project.objects, "identifier", project.name, *project.path)
        for assortment in references(definition, Use.ASSORTMENT):
            find(models.Assortment.objects, "identifier", assortment.name, *assortment.path)
        return {"adapter": adapter}

    def holders_of_secrets(self, definition: LoaderDefinition) -> dict[str, HasSecrets | None]:
        return {"secrets": definition.preprocessor, "fetch_secrets": definition.fetch}

    def follow_up(self, row: models.LoaderConfig, definition: LoaderDefinition) -> None:
        fetch = definition.fetch
        set_schedule(fetch.schedule if fetch else None, fetch.time_zone if fetch else None, config=row)
        set_expectation(row, definition.expect_every)

    @editing()
    def delete(self, row: models.LoaderConfig) -> None:
        users = [
            f"the {one._meta.verbose_name} {quote(one.name)}" for one in (*row.exports.all(), *row.recipients.all())
        ]
        if users:
            raise Refused(f"{quote(row.name)} cannot be deleted while it is named by {listing(users)}.")
        super().delete(row)


LOADERS = LoaderStore()


def definition_of(config: models.LoaderConfig) -> LoaderDefinition:
    return LoaderDefinition.parse(config.definition)


def loader_names() -> dict[int, str]:
    return dict(models.LoaderConfig.objects.values_list("pk", "name"))


def stored_priorities() -> dict[int, dict[str, Any]]:
    """Each loader's settings that rank its values, read without judging its other rules."""
    stored = models.LoaderConfig.objects.values_list("pk", "stored")
    return {pk: {key: rules[key] for key in ("loadType", *PRIORITY_KEYS) if key in rules} for pk, rules in stored}


def priorities_of(loaders: Mapping[int, dict[str, Any]], schema: Schema) -> dict[int, Priorities]:
    """The priorities in these dumped loaders, with slugs in place of labels."""
    found = {}
    for pk, rules in loaders.items():
        by_slug = {}
        if named := rules.get("propertyPriorities"):
            labels = Labels([NAME], schema.properties_within(ROOTS[rules["loadType"][0]]).values())
            by_slug = {slug: priority for name, priority in named.items() for slug in labels.slugs_for(name)}
        found[pk] = Priorities(rules.get("priority", 0), by_slug)
    return found


def check_new_properties(config: models.LoaderConfig, edited: LoaderDefinition) -> None:
    """Refuse a setting for several suppliers that newly names no property. Only editors ask, as for guards."""
    settings_of_sources = ("propertyPriorities", "matchOn", "whenMissing")
    saved = set(names_in(definition_of(config), Use.CONFIGURED)) if config.pk else set()
    labels = Labels([], current_schema().properties_within(edited.root).values())
    for named in references(edited, Use.CONFIGURED):
        is_known = labels.slugs_for(named.name) or (named.path[0], fold(named.name)) == ("propertyPriorities", NAME)
        if named.path[0] in settings_of_sources and named.name not in saved and not is_known:
            hint = did_you_mean(named.name, labels.properties) or " Choose one that is, or remove the row."
            raise Invalid.at(f"{quote(named.name)} is not a property of what this loader loads.{hint}", *named.path)


def check_new_guards(config: models.LoaderConfig, edited: LoaderDefinition) -> None:
    """Refuse a new change guard that names no number.

    Only editors ask: a set-up file may be applied before its properties exist.
    """
    saved = config.definition.get("guards", {}).get("maxChangePercent", {})
    labels = Vocabulary(current_schema(), edited).labels()
    numbers = [slug for slug, prop in labels.properties.items() if prop.type in NUMERIC_TYPES]
    for index, name in enumerate(edited.guards.max_change_percent):
        if name not in saved and set(labels.slugs_for(name)).isdisjoint(numbers):
            message = f"{quote(name)} is not a number or a measurement of what this loader loads."
            hint = did_you_mean(name, numbers) or " Choose one that is, or remove the limit."
            raise Invalid.at(message + hint, "guards", "maxChangePercent", index)
