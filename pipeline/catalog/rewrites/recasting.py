"""Stored values of one property, read as another kind of value by the parsers that read cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import polars as pl

from pipeline.catalog.change_set import as_before
from pipeline.catalog.rewrites.base import FAILURE_SCHEMA
from pipeline.catalog.statements.entries import entries_of, split_by
from pipeline.catalog.statements.text import CONTESTED, statements_of
from pipeline.catalog.stored import CLEAR, as_text, texts_in
from pipeline.catalog.typed import TypedReader
from pipeline.context.records import Catalog
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind
from pipeline.definitions.entity_types import (
    LIST_TYPES,
    NUMERIC_TYPES,
    SELECT_TYPES,
    TEXT_TYPES,
    PropertyDefinition,
    PropertyType,
)
from pipeline.definitions.schema import Schema

# Of a property's entries, those that have a value to convert.
HAS_VALUE = (pl.col("fragment") != CLEAR) & (pl.col("kind") != CONTESTED)


def stored_entries(catalog: Catalog, schema: Schema, root: str, slug: str) -> Iterator[pl.DataFrame]:
    """Every source's entries for a property, a batch at a time."""
    for records in catalog.holding(schema.types_within(root), [slug]):
        yield entries_of(statements_of(as_before(records)), pl.Series([slug]))


@dataclass
class Recaster:
    """From the property `old` of the schema `before` to `new` of `after`. Each loader has its own notation."""

    old: PropertyDefinition
    new: PropertyDefinition
    before: Schema
    after: Schema
    catalog: Catalog
    _readers: dict[int, TypedReader] = field(init=False)

    def __post_init__(self) -> None:
        self._readers = defaultdict(lambda: TypedReader(self.after, self.catalog))

    def survey(self, batches: Iterable[pl.DataFrame]) -> None:
        """Note how the texts among these entries write their numbers or dates, if they are to be read as such."""
        has_notation = (*NUMERIC_TYPES, PropertyType.DATE)
        for entries in batches if self.new.type in has_notation and self.old.type not in has_notation else ():
            for (loader,), own in entries.filter(HAS_VALUE).partition_by("loader", as_dict=True).items():
                self._readers[loader].survey(self.cells(own["fragment"].unique()), self.new)

    def recast(self, entries: pl.DataFrame, types: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The property's entries in their new form, and the failures. `types` has each record's."""
        values, blank = split_by(entries, HAS_VALUE)
        found, failures = [blank], [FAILURE_SCHEMA.to_frame()]
        typed = values.with_columns(type=types.gather(values["index"]))
        for (loader, path), part in typed.partition_by("loader", "type", as_dict=True, include_key=True).items():
            # A subtype may have a precision of its own.
            own = self.after.properties(path).get(self.new.slug, self.new)
            if (own.storage, own.precision) == (self.old.storage, None):
                found.append(part.drop("type"))
                continue
            distinct = part["fragment"].unique()
            read = self._readers[loader].read(self.cells(distinct), own.without_rules()).rename({"fragment": "recast"})
            part = part.join(read.with_columns(distinct), on="fragment")
            found.append(part.drop_nulls("recast").with_columns(fragment="recast").select(entries.columns))
            failures.append(part.drop_nulls("fault").select(FAILURE_SCHEMA.names()))
        return pl.concat(found), pl.concat(failures)

    def cells(self, fragments: pl.Series) -> Column:
        """The values as a file's cells would give them."""
        old, new = self.old, self.new
        if old.type in (*SELECT_TYPES, *LIST_TYPES):
            members = pl.select(texts_in(pl.lit(fragments))).to_series()
            if old.type in SELECT_TYPES and new.option_set != old.option_set:
                labels = {option.key: option.title for option in self.before.options(old)}
                members = members.list.eval(pl.element().replace(labels))
            if new.type in TEXT_TYPES:
                return Column.of(members.list.join(", "))
            is_list = (members.list.len() > 1) | (new.type in LIST_TYPES)
            return Column.of(members.list.join(MEMBER_SEPARATOR), is_list.cast(pl.UInt8) * int(Kind.LIST))
        text = pl.select(as_text(pl.lit(fragments))).to_series()
        if old.unit and new.type == PropertyType.NUMBER:
            text = text.str.strip_suffix(f" {old.unit}")
        if old.type in NUMERIC_TYPES and new.type in NUMERIC_TYPES:
            return Column.of(text, Kind.CANONICAL if old.unit and new.unit else Kind.NUMBER)
        return Column.of(text)
