"""Which property of which type each column is stored in."""

from dataclasses import dataclass

import polars as pl

from pipeline.context.context import Context
from pipeline.context.placement import fixed_type
from pipeline.core.table import Table, is_one_of
from pipeline.definitions.entity_types import PropertyDefinition


@dataclass(frozen=True)
class Target:
    """A property in which a column is stored: the entity's own, or one of its memberships'."""

    root: str
    prop: PropertyDefinition
    # Its column after construction: the slug, unless another root reads the same slug differently.
    column: str

    def is_family_level(self, types: pl.Series, context: Context) -> pl.Series:
        """For each row, whether its type keeps this property on the family."""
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
