"""Reading a lookup for a column's cells."""

from collections.abc import Iterable

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import MISSING_INPUT
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import caseless, did_you_mean, quote
from pipeline.core.table import Column, Kind, Scalar, Table, literal_cell
from pipeline.definitions.lookup import LookupDefinition
from pipeline.expressions.lookups import report_missing_rows
from pipeline.steps.operands.amounts import property_of


def lookup_named(name: str, context: Context) -> LookupDefinition:
    found = context.schema.lookup(name)
    if found is None:
        hint = did_you_mean(name, [one.name for one in context.schema.lookups])
        raise StopLoad(MISSING_INPUT, f"A rule reads the lookup {quote(name)}, which does not exist.{hint}")
    return found


def rows_for(lookup: LookupDefinition, columns: Iterable[str], table: Table, context: Context) -> dict[str, Scalar]:
    """The rows by `caseless` key. One for an option of these columns also answers to that option's other names."""
    rows = dict(lookup.by_key)
    for prop in filter(None, (property_of(name, table, context) for name in columns)):
        if not prop.option_set:
            continue
        index = context.values.index(prop)
        named = [(option, key) for key in lookup.rows if (option := index.find(key))]
        # A row under an option's own name comes before one under the name of an option that was merged into it.
        for option, key in sorted(named, key=lambda pair: caseless(pair[1]) in map(caseless, pair[0].aliases)):
            for name in index.names_of(option):
                rows.setdefault(caseless(name), lookup.rows[key])
    return rows


def looked_up(
    table: Table, source: str, lookup: LookupDefinition, due: pl.Series, context: Context, report: Report
) -> Column:
    """The value for each of the source's cells. A `due` one without any is REFUSED, with a row error."""
    rows = rows_for(lookup, [source], table, context)
    keys = table[source].shown().fill_null("")
    cells = [(key, *literal_cell(rows.get(caseless(key), lookup.default))) for key in keys.unique()]
    known = pl.DataFrame(cells, {"key": pl.String, "text": pl.String, "kind": pl.UInt8}, orient="row")
    found = keys.to_frame("key").join(known, on="key", how="left", maintain_order="left")
    lacking = [key for key in known["key"] if caseless(key) not in rows and lookup.default is None]
    # The default is for a key that the table lacks, and not for one that could not be read.
    refused = due & (keys.is_in(lacking) | table[source].is_kind(Kind.REFUSED))
    report_missing_rows(
        report, table.rows.filter(refused), lookup.name, keys.filter(refused), table[source].header or source
    )
    return Column.of(found["text"], found["kind"]).put(refused, None, Kind.REFUSED)
