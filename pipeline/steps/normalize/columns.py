"""Steps 3 and 10: which property a column is, and what stands in for a missing value."""

from collections import defaultdict

from pipeline.context.context import Context
from pipeline.context.mapping import new_names, rule_target
from pipeline.core.codes.normalizing import MAPPED_TWICE
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import listing, quote
from pipeline.core.table import Column, Kind, Mark, Table
from pipeline.steps.normalize.literals import settled


def map_columns(table: Table, context: Context, report: Report) -> Table:
    names = new_names(table.columns, context)
    headers_by_name = defaultdict(list)
    for header, name in names.items():
        headers_by_name[name].append(header)
    for name, headers in headers_by_name.items():
        if len(headers) > 1:
            message = f"The columns {listing([quote(header) for header in headers])} are each read as {name}."
            raise StopLoad(MAPPED_TWICE, f"{message} {MAPPED_TWICE.advice}", column=headers[-1])
    return table.without(table.columns.keys() - names.keys()).renamed(names)


def fill_defaults(table: Table, context: Context, report: Report) -> Table:
    for given, stated in context.rules.defaults.items():
        name = rule_target(given, table, context)
        value = settled(stated, name, context)
        if value in (None, ""):
            continue
        column = table.columns.get(name, Column.absent(table.height))
        lacking = column.is_kind(Kind.ABSENT)
        filled = column.overlay(lacking | column.is_empty(), Column.constant(value, table.height))
        table = table.with_columns({name: filled.marked(lacking, Mark.FALLBACK)})
    return table
