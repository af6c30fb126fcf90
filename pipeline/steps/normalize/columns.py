"""The steps Column Mapping and Default Values."""

from collections import defaultdict

from pipeline.context.context import Context
from pipeline.context.mapping import ColumnMapping, column_mappings, properties, rule_target
from pipeline.core.codes import MAPPED_TWICE
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import listing, quote
from pipeline.core.table import Column, Kind, Mark, Table
from pipeline.core.trail import Owner, Place, Reason, Trail
from pipeline.definitions.entity_types import PropertyType
from pipeline.steps.normalize.literals import settled
from pipeline.steps.reasons.rules import named_alike, worded
from pipeline.steps.reasons.values import explain_reading

_FOR_ABSENT = "The file says nothing about it, so the default {} stands in. It never replaces a stored value."
_FOR_EMPTY = "The cell was empty, so it gets the default {}."


def map_columns(table: Table, context: Context, report: Report) -> Table:
    """Renames the supplier's columns to your properties, and drops the ignored ones."""
    mappings = column_mappings(table.columns, context)
    names = {header: mapping.name for header, mapping in mappings.items() if mapping.name is not None}
    headers_by_name = defaultdict(list)
    for header, name in names.items():
        headers_by_name[name].append(header)
    for name, headers in headers_by_name.items():
        if len(headers) > 1:
            message = f"The columns {listing([quote(header) for header in headers])} are each read as {name}."
            raise StopLoad(MAPPED_TWICE, f"{message} {MAPPED_TWICE.advice}", column=headers[-1])
    if report.trail:
        for header, mapping in mappings.items():
            _explain_mapping(report.trail, header, mapping)
    return _with_addresses(table.without(table.columns.keys() - names.keys()).renamed(names), context, report)


def _with_addresses(table: Table, context: Context, report: Report) -> Table:
    """A link in a web address's column becomes its address now, so that rules work on what will be stored."""
    if all(column.links is None for column in table.columns.values()):
        return table
    changed = {}
    for name, prop in properties(table, context, {PropertyType.URL}).items():
        changed[name] = table[name].addresses()
        explain_reading(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def _explain_mapping(trail: Trail, header: str, mapping: ColumnMapping) -> None:
    name, rule = mapping
    if name is None:
        trail.dropped[header] = Reason(f"The adapter ignores the column {quote(header)}.", rule)
    elif rule is None:
        trail.say(name, named_alike(header, name))
    else:
        subject = "This file's own mapping" if rule.owner == Owner.FEED else "The adapter"
        trail.say(name, f"{subject} maps the column {quote(header)} to {name}.", rule)


def fill_defaults(table: Table, context: Context, report: Report) -> Table:
    """Fills the cells that are still empty with the adapter's defaults."""
    for field, stated in context.rules.defaults.items():
        name = rule_target(field, table, context)
        value = settled(stated, name, context)
        if value in (None, ""):
            continue
        column = table.columns.get(name, Column.absent(table.height))
        absent, empty = column.is_kind(Kind.ABSENT), column.is_empty()
        filled = column.overlay(absent | empty, Column.constant(value, table.height))
        table = table.with_columns({name: filled.marked(absent, Mark.FALLBACK)})
        if report.trail and (absent[0] or empty[0]):
            text = (_FOR_ABSENT if absent[0] else _FOR_EMPTY).format(worded(stated))
            report.trail.say(name, text, Place(Owner.ADAPTER, ("defaults", field)))
    return table
