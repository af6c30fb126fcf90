"""Counts over many entities: how complete they are, how often each option is chosen, and which break a rule."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from loader_admin.services.catalog.entities import Selection, totals
from loader_admin.services.catalog.finding import Criteria, stated_by
from pipeline.catalog.columns import column_of
from pipeline.catalog.stored import texts_in
from pipeline.definitions.clauses import COMPLETENESS, Clause
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.option_trees import PlacedOption
from pipeline.definitions.schema import Schema


class Completeness(NamedTuple):
    """Of some products: how many should have each wanted property, and how many of those lack it."""

    products: int
    asked: dict[str, int]
    lacking: dict[str, int]

    @property
    def percent(self) -> int | None:
        asked = sum(self.asked.values())
        return 100 * (asked - sum(self.lacking.values())) // asked if asked else None


class CompletenessTally:
    """One pass over a type's entities, from which any supplier's figure follows."""

    def __init__(self, schema: Schema, type_path: str) -> None:
        selection = Selection(schema, type_path)
        self.fields = fields = selection.fields
        counts = {"products": (~pl.col("is_family")).sum()}
        for slug in fields.wanted:
            counts[f"asked {slug}"] = fields.is_asked_for(slug).sum()
            counts[f"lacking {slug}"] = (fields.is_asked_for(slug) & pl.col(column_of(slug)).is_null()).sum()
        self._groups = selection.rows(COMPLETENESS).group_by("creator", "sources").agg(**counts).collect()

    def of(self, loader: int | None = None) -> Completeness:
        groups = self._groups if loader is None else self._groups.filter(stated_by(loader))
        sums = groups.drop("creator", "sources").sum().row(0, named=True)
        asked = {slug: sums[f"asked {slug}"] for slug in self.fields.wanted if sums[f"asked {slug}"]}
        return Completeness(sums["products"], asked, {slug: sums[f"lacking {slug}"] for slug in asked})


def option_counts(selection: Selection, prop: PropertyDefinition) -> Counter[str]:
    """How many of the entities each option's filter would find, those of its descendants among them."""
    values = pl.col(column_of(prop.slug))
    counted = selection.rows(prop.slug).group_by(values).len().drop_nulls().collect()
    above = {one.key: one.above for one in selection.schema.options(prop) if isinstance(one, PlacedOption)}
    counts: Counter[str] = Counter()
    chosen = texts_in(values) if prop.option_set else pl.concat_list(values)
    for keys, count in counted.select(chosen.alias("keys"), "len").iter_rows():
        counts.update(dict.fromkeys({*keys, *(one.key for key in keys for one in above.get(key, ()))}, count))
    return counts


def newly_broken(before: Schema, after: Schema) -> Iterator[tuple[PropertyDefinition, Selection]]:
    """Each property with a new rule, with the stored entities that break one of its rules, if there are any."""
    counts = totals(after)
    for path, kind in after.types.items():
        for prop in kind.properties if counts.get(path) else ():
            was = before.properties(path).get(prop.slug)
            if was and not prop.rules.items() <= was.rules.items():
                selection = Selection(after, path, criteria=Criteria(clauses=(Clause(prop.slug, "invalid"),)))
                if selection.total():
                    yield prop, selection
