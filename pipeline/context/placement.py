"""Where the columns that place a row in the catalog come from: its id, its type and its assortment."""

import polars as pl

from pipeline.context.context import Context
from pipeline.core.names import fold
from pipeline.core.table import Table, map_distinct, repeated
from pipeline.definitions.references import Use, names_in
from pipeline.definitions.schema import TYPE_PATH


def mapping_source(table: Table, context: Context, target: str) -> str | None:
    """The column that a mapping copies, or None if it sets a constant."""
    source = context.config.federated_mappings[target]
    # The type `item` must not turn into a column called `Item`.
    if target == TYPE_PATH and source in context.schema.types and source not in table:
        return None
    return table.find(source)


def mapping_for(slug: str, context: Context) -> str | None:
    """The mapping's target that gives a built-in column, by its slug or its label."""
    targets = context.config.federated_mappings
    return slug if slug in targets else next((target for target in targets if fold(target) == fold(slug)), None)


def column_for(slug: str, table: Table) -> str | None:
    """The column that is, or will be renamed to, a built-in column."""
    return slug if slug in table else next((name for name in table.columns if fold(name) == fold(slug)), None)


def is_set_later(slug: str, context: Context) -> bool:
    """Whether a conditional column writes this built-in column."""
    return any(fold(column.to_property) == fold(slug) for column in context.config.conditional_columns)


def fixed_type(table: Table, context: Context) -> str | None:
    """The type of every row, where the config alone settles it. For use once the mappings are applied."""
    if is_set_later(TYPE_PATH, context):
        return None
    name = column_for(TYPE_PATH, table)
    if name is None:
        return context.vocabulary.type_named(context.fallback_type or "")
    target = mapping_for(TYPE_PATH, context)
    if target is None or table[name].header is not None:
        return None
    return context.vocabulary.type_named(context.config.federated_mappings[target])


def written_types(table: Table, context: Context) -> pl.Series:
    """Each row's type as the file or the adapter spells it."""
    name = column_for(TYPE_PATH, table)
    written = repeated(None, table.height) if name is None else table[name].shown()
    return written.fill_null(context.fallback_type) if context.fallback_type else written


def row_types(table: Table, context: Context) -> pl.Series:
    """Each row's type, or null where it has none that can be loaded."""
    return map_distinct(written_types(table, context), context.vocabulary.type_named)


def column_named(wanted: str, table: Table, context: Context) -> str | None:
    """The column that a setting names by its header, or by its property's slug or label."""
    slugs = context.vocabulary.labels().slugs_for(wanted)
    return table.find(wanted) or next((slug for slug in slugs if slug in table), None)


def steering_columns(table: Table, context: Context) -> set[str]:
    """Columns that decide a row's assortment and need not be properties."""
    return {found for name in names_in(context.config, Use.STEERING) if (found := table.find(name))}
