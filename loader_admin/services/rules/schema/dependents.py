"""Which loaders, adapters and waiting reviews name a part of the schema."""

from collections.abc import Iterator

import polars as pl

from loader_admin import models
from loader_admin.infra.storage import FILES
from loader_admin.services.rules.schema.reading import current_schema
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.stored import texts_in, values_in
from pipeline.context.records import MEMBER_TYPES
from pipeline.context.vocabulary import Labels
from pipeline.core.names import fold, quote
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, names_in, references
from pipeline.definitions.schema import TYPE_PATH, Schema, assortment_scope, is_within, project_scope, root_of
from pipeline.values.choices import OptionIndex

SchemaPart = models.EntityType | models.Property | models.Option | models.OptionSet | models.Project | models.Assortment
Rules = LoaderDefinition | AdapterDefinition

_NAMING_A_COLUMN = Use.MAPPED_TO | Use.READ | Use.COMPUTED | Use.STEERING | Use.CONFIGURED


def dependents_of(row: SchemaPart) -> list[str]:
    """In words, all that names the row and would stop working without it."""
    schema = current_schema()
    loaders = [LoaderDefinition.parse(config.definition) for config in models.LoaderConfig.objects.all()]
    adapters = [AdapterDefinition.parse(adapter.definition) for adapter in models.Adapter.objects.all()]
    reviews = models.LoaderProcess.objects.filter(status=models.Status.AWAITING_REVIEW).only("kind", "changes")
    return [
        *(f"the loader {quote(loader.name)}" for loader in loaders if _names(loader, row, schema)),
        *(f"the adapter {quote(adapter.name)}" for adapter in adapters if _names(adapter, row, schema)),
        *(f"the review of {str(review).lower()}" for review in reviews if _would_write(review, row)),
    ]


def _names(rules: Rules, row: SchemaPart, schema: Schema) -> bool:
    match row:
        case models.Project():
            return row.identifier in names_in(rules, Use.PROJECT)
        case models.Assortment():
            return row.identifier in names_in(rules, Use.ASSORTMENT)
        case models.EntityType():
            return any(is_within(fold(path), fold(row.path)) for path in _types_in(rules))
        case models.Property():
            labels = _labels_of(rules, schema)
            # Behind an adapter, a loader's mappings take properties in place of headers.
            takes_slugs = isinstance(rules, LoaderDefinition) and rules.adapter
            named = names_in(rules, _NAMING_A_COLUMN | Use.MAPPED_FROM if takes_slugs else _NAMING_A_COLUMN)
            is_in_reach = root_of(row.entity_type.path) in _roots_of(rules)
            return is_in_reach and _reaches(rules, row) and any(row.slug in labels.slugs_for(name) for name in named)
        case models.Option():
            return row.key in _options_in(rules, row.option_set.slug, schema)
    return False


def _types_in(rules: Rules) -> list[str]:
    fixed = references(rules, Use.OPTION | Use.MAPPED_FROM)
    return [*names_in(rules, Use.TYPE), *(value.name for value in fixed if fold(value.target) == fold(TYPE_PATH))]


def _roots_of(rules: Rules) -> list[str]:
    own = rules.root if isinstance(rules, LoaderDefinition) else root_of(rules.type_path)
    return [own, *MEMBER_TYPES] if own == "item" else [own]


def _reaches(rules: Rules, prop: models.Property) -> bool:
    """Whether the rules may load rows of the property's type. Those that name no type may load any."""
    path = prop.entity_type.path
    types = [named for named in _types_in(rules) if root_of(named) == root_of(path)]
    return not types or any(is_within(named, path) or is_within(path, named) for named in types)


def _labels_of(rules: Rules, schema: Schema) -> Labels:
    return Labels([], [prop for root in _roots_of(rules) for prop in schema.properties_within(root).values()])


def _options_in(rules: Rules, option_set: str, schema: Schema) -> Iterator[str]:
    """The keys of the set's options that the rules have as fixed values, or test for."""
    labels = _labels_of(rules, schema)
    index = OptionIndex(next(each.options for each in schema.option_sets if each.slug == option_set))
    uses = Use.OPTION | Use.TESTED_FOR
    for value in references(rules, uses | Use.MAPPED_FROM if isinstance(rules, LoaderDefinition) else uses):
        is_of_set = any(labels.properties[slug].option_set == option_set for slug in labels.slugs_for(value.target))
        if is_of_set and (option := index.find(value.name)):
            yield option.key


def _would_write(review: models.LoaderProcess, row: SchemaPart) -> bool:
    parts = ChangeSet.open(FILES, review.changes).frames(["scope", "after_type", "after_data"])
    return any(_holds(records.drop_nulls(), row) for records in parts)


def _holds(records: pl.DataFrame, row: SchemaPart) -> bool:
    """Whether one of these changes leaves its record with the part."""
    match row:
        case models.Project():
            return project_scope(row.identifier) in records["scope"]
        case models.Assortment():
            return assortment_scope(row.identifier) in records["scope"]
        case models.EntityType():
            return not _of_type(records, row.path).is_empty()
        case models.Property():
            return not _values(records, row.entity_type.path, row.slug).is_empty()
        case models.Option():
            selects = row.option_set.properties.values_list("entity_type__path", "slug")
            chosen = (_values(records, *select).select(texts_in(pl.col("fragment"))) for select in selects)
            return any(row.key in keys.to_series().explode() for keys in chosen)
    return False


def _of_type(records: pl.DataFrame, path: str) -> pl.DataFrame:
    return records.filter((pl.col("after_type") + ":").str.starts_with(f"{path}:"))


def _values(records: pl.DataFrame, path: str, slug: str) -> pl.DataFrame:
    return values_in(_of_type(records, path)["after_data"], pl.Series([slug])).filter(slug=slug)
