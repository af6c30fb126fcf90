"""Where a row and its cells go in the catalog: its id, type and assortment, and each column's property."""

from dataclasses import dataclass

import polars as pl

from pipeline.context.context import Context
from pipeline.core.names import fold
from pipeline.core.table import Table, is_one_of, map_distinct, repeated
from pipeline.definitions.entity_types import PropertyDefinition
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


@dataclass(frozen=True)
class Target:
    """A property in which a column is stored: the entity's own, or one of its memberships'."""

    root: str
    prop: PropertyDefinition
    # Its column after construction: the slug, unless another root reads the same slug differently.
    column: str

    def is_family_level(self, types: pl.Series, context: Context) -> pl.Series:
        """For each row, whether its type keeps this property on the family."""
        if self.prop.slug in context.config.on_family:
            return types.is_not_null()
        labels = context.vocabulary.labels
        paths = context.vocabulary.types
        on_family = [path for path in paths if (own := labels(path).live(self.prop.slug)) and own.level == "family"]
        return is_one_of(types, on_family)


def targets(table: Table, context: Context) -> list[Target]:
    """Each live property that one of the table's columns is stored in."""
    found = []
    first: dict[str, PropertyDefinition] = {}
    labels = context.vocabulary.labels(fixed_type(table, context))
    for root in (context.config.root, *context.vocabulary.member_types):
        properties = context.schema.properties_within(root)
        for slug in table.columns:
            prop = properties.get(slug)
            if prop and not prop.archived and labels.live(slug):
                shares_column = first.setdefault(slug, prop).storage == prop.storage
                found.append(Target(root, prop, slug if shares_column else f"{slug} ({root})"))
    return found
