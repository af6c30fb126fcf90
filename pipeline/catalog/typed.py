"""Values that come from no file, such as a correction's, read by the parsers that read cells."""

import polars as pl

from pipeline.catalog.stored import fragment
from pipeline.context.records import Catalog
from pipeline.core.issues import Report, quoted
from pipeline.core.names import quote
from pipeline.core.table import Column, is_one_of, map_distinct, only, repeated
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.schema import Schema, scope_of
from pipeline.definitions.source import Source
from pipeline.values.cells import OR_EMPTY_VALUES
from pipeline.values.constraints import with_broken_rules
from pipeline.values.reader import ValueReader

_ONE_READING = "Write it so that it has one reading, as in 1234.5 or 2026-05-04."


class TypedReader:
    """Reads texts as properties' values. A number without a unit is in its property's."""

    def __init__(self, schema: Schema, catalog: Catalog) -> None:
        self._schema = schema
        self._catalog = catalog
        self._values = ValueReader(Source(), schema)

    def survey(self, column: Column, prop: PropertyDefinition) -> None:
        """Note what the texts show of their notation, for those that are read later."""
        self._values.survey(prop.slug, column, prop)

    def read(self, column: Column, prop: PropertyDefinition) -> pl.DataFrame:
        """Each text's `fragment`, or its `fault`. An empty one has neither."""
        self.survey(column, prop)
        parsed = with_broken_rules(self._values.read(prop.slug, column, prop, Report()), prop)
        # No setting applies here, so a fault's advice to change one would mislead.
        of_notation = [
            fault for fault, remedy in parsed.remedies.items() if remedy.setting in ("dateOrder", "decimalSeparator")
        ]
        faults = parsed.faults.replace({fault: f"{fault.partition('. ')[0]}. {_ONE_READING}" for fault in of_notation})
        faults = faults.str.replace(OR_EMPTY_VALUES, "", literal=True)
        faults = faults.fill_null(self._unknown_options(parsed.unknown, prop, len(column)))
        if prop.target:
            faults = faults.fill_null(self._unknown_targets(parsed.column.text, prop.target))
        values = only(parsed.column.text, faults.is_null())
        return pl.select(fragment=fragment(pl.lit(values), prop), fault=faults)

    def _unknown_options(self, unknown: pl.DataFrame, prop: PropertyDefinition, height: int) -> pl.Series:
        index = self._values.index(prop)
        first = unknown.unique("index", keep="first").sort("index")
        faults = map_distinct(
            first["value"], lambda text: f"{quote(text)} is not an option of {prop.title}.{index.why_unknown(text)}"
        )
        return repeated(None, height).scatter(first["index"], faults)

    def _unknown_targets(self, ids: pl.Series, target: str) -> pl.Series:
        types = self._schema.types_within(target)
        found = [self._catalog.fetch(scope, ids.unique()) for scope in sorted(set(map(scope_of, types)))]
        existing = pl.concat([ids.clear(), *(each.filter(pl.col("type").is_in(types))["id"] for each in found)])
        return quoted(only(ids, ~is_one_of(ids, existing))) + f" is not the id of any {target}."
