"""What the real steps make of a file's columns under unsaved definitions."""

from dataclasses import dataclass, field
from functools import lru_cache

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import WITH_NOTATION
from pipeline.core.currencies import are_one_currency
from pipeline.core.issues import Report
from pipeline.core.table import ROW_NUMBER, Column, Table
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.engine.feed_rows import InMemoryRun
from pipeline.engine.presentation import presented
from pipeline.steps.normalize import NORMALIZATION
from pipeline.suggest.proposals.profile import EXAMPLES, FileProfile, Values
from pipeline.values.dates import DateParser
from pipeline.values.evidence import Evidence
from pipeline.values.measurements import BARE

_COLUMNS_KEPT = 64


@dataclass
class ColumnResult:
    """What a load would make of one column. `examples` are its profile's, and counts are of the whole file."""

    examples: list[object] = field(default_factory=list)
    unreadable: int = 0
    faults: list[str] = field(default_factory=list)
    unknown_options: list[str] = field(default_factory=list)
    has_bare_numbers: bool = False
    has_currency: bool = False  # its property does
    evidence: Evidence = field(default_factory=Evidence)

    def doubts(self) -> list[str]:
        """The source settings without which some cells could be read in two ways."""
        seen = self.evidence
        orders = map(DateParser(seen=frozenset(seen.date_orders)).order, seen.date_separators)
        is_needed = {
            "decimal_separator": bool(seen.doubtful_marks) and len(seen.decimal_marks) != 1,
            "date_order": not all(orders),
            "currency": not self.has_currency and not are_one_currency(seen.currencies),
        }
        return [setting for setting, needed in is_needed.items() if needed]


@lru_cache(_COLUMNS_KEPT)
def whole_column(file: FileProfile, header: str) -> Values:
    return file.values(header)


def column_results(file: FileProfile, context: Context) -> dict[str, ColumnResult]:
    """The result of each column that the context's adapter maps, by its header."""
    names = context.rules.column_mappings
    run = InMemoryRun(file.rows, context)
    context.values.notation.unit_row = file.rows.units
    examples = {header: _padded(file.columns[header].examples) for header in names}
    table = Table(pl.Series(range(EXAMPLES), dtype=ROW_NUMBER), examples)
    after = presented(run.run(table, NORMALIZATION)[-1].after, context, "labels")
    results = {}
    for header, name in names.items():
        prop = context.attributes.live(name)
        result = _read_whole(file, header, prop, context) if prop else ColumnResult()
        if name in after:
            result.examples = after[name].values()[: len(file.columns[header].examples)]
        results[header] = result
    return results


def _padded(column: Column) -> Column:
    missing = EXAMPLES - len(column)
    return Column.of(column.text.extend_constant(None, missing), column.kind.extend_constant(0, missing), column.header)


def _read_whole(file: FileProfile, header: str, prop: PropertyDefinition, context: Context) -> ColumnResult:
    if prop.type == PropertyType.TEXT and not file.columns[header].has_lists:
        return ColumnResult()
    values = whole_column(file, header)
    parsed = context.values.read(prop.slug, values.column, prop, Report())
    return ColumnResult(
        unreadable=values.rows(parsed.faults.is_not_null()),
        faults=parsed.faults.drop_nulls()[:1].to_list(),
        unknown_options=parsed.unknown["value"].unique(maintain_order=True).to_list(),
        has_bare_numbers=prop.type == PropertyType.MEASUREMENT and values.column.text.str.contains(BARE).any(),
        has_currency=bool(prop.currency),
        evidence=context.values.notation.columns.get(header, Evidence()) if prop.type in WITH_NOTATION else Evidence(),
    )
