"""Which loaders, adapters, exports and waiting reviews name a part of the schema."""

import polars as pl

from loader_admin import models
from loader_admin.infra.storage import FILES
from loader_admin.services.rules.schema.reading import current_schema
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.stored import texts_in, values_in
from pipeline.context.named import NamedParts
from pipeline.core.names import fold, quote
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Rules, Use, names_in
from pipeline.definitions.schema import Schema, assortment_scope, is_within, project_scope

SchemaPart = models.EntityType | models.Property | models.Option | models.OptionSet | models.Project | models.Assortment


def dependents_of(row: SchemaPart) -> list[str]:
    """In words, all that names the row and would stop working without it."""
    schema = current_schema()
    loaders = [LoaderDefinition.parse(config.definition) for config in models.LoaderConfig.objects.all()]
    adapters = [AdapterDefinition.parse(adapter.definition) for adapter in models.Adapter.objects.all()]
    exports = [ExportDefinition.parse(export.definition) for export in models.SavedExport.objects.all()]
    reviews = models.LoaderProcess.objects.filter(status=models.Status.AWAITING_REVIEW).only("kind", "changes")
    return [
        *(f"the loader {quote(loader.name)}" for loader in loaders if _names(loader, row, schema)),
        *(f"the adapter {quote(adapter.name)}" for adapter in adapters if _names(adapter, row, schema)),
        *(f"the export {quote(export.name)}" for export in exports if _names(export, row, schema)),
        *(f"the review of {str(review).lower()}" for review in reviews if _would_write(review, row)),
    ]


def _names(rules: Rules, row: SchemaPart, schema: Schema) -> bool:
    match row:
        case models.Project():
            return row.identifier in names_in(rules, Use.PROJECT)
        case models.Assortment():
            return row.identifier in names_in(rules, Use.ASSORTMENT)
        case models.EntityType():
            return any(is_within(fold(named.name), fold(row.path)) for named in NamedParts(rules, schema).types())
        case models.Property():
            return bool(NamedParts(rules, schema).to_property(row.entity_type.path, row.slug))
        case models.Option():
            return bool(NamedParts(rules, schema).to_option(row.option_set.slug, row.key))
    return False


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
