"""Steps 4 to 7, 11 and 12, which go by a property's type and use the parsers that construction uses."""

from contextlib import suppress
from dataclasses import replace

import polars as pl

from pipeline.context.attributes import WITH_NOTATION, properties
from pipeline.context.context import Context
from pipeline.core.codes.normalizing import LEFT_AS_TYPED
from pipeline.core.issues import Report, StopLoad
from pipeline.core.table import Table, is_one_of
from pipeline.definitions.entity_types import LIST_TYPES, NUMERIC_TYPES, SELECT_TYPES, PropertyType
from pipeline.steps.normalize.rules import read_by_rules, survey_operands
from pipeline.steps.normalize.value_mapping import keys_as_typed, mapped_cells
from pipeline.steps.options import read_approved
from pipeline.values.cells import Parsed, spelled_as

UNITS = "Unit Extraction"
MEASUREMENTS = "Measurement Normalization"
DATES = "Date Normalization"
BOOLEANS = "Boolean Normalization"


def survey(table: Table, context: Context) -> None:
    with suppress(StopLoad):  # step 9 reports it
        survey_operands(table, context)
    surveyed = read_by_rules(table, context) | properties(table, context, WITH_NOTATION)
    for name, prop in surveyed.items():
        context.values.survey(name, table[name], prop, keys_as_typed(table, name, context))


def extract_units(table: Table, context: Context, report: Report) -> Table:
    """Plain numbers take their canonical form here too, so that rules and expressions see one notation."""
    changed = {}
    for name, prop in properties(table, context, NUMERIC_TYPES).items():
        waiting = _left_for_mapping(table, name, context)
        parsed = context.values.extract_units(name, table[name].put(waiting, None), prop, report)
        _warn(table, name, parsed, UNITS, context, report)
        changed[name] = parsed.column.overlay(waiting, table[name])
    return table.with_columns(changed)


def convert_measurements(table: Table, context: Context, report: Report) -> Table:
    changed = {}
    for name, prop in properties(table, context, {PropertyType.MEASUREMENT}).items():
        waiting = _left_for_mapping(table, name, context)
        parsed = context.values.read(name, table[name].put(waiting, None), prop, report)
        if parsed.faults.is_not_null().any():
            already_warned = context.values.extract_units(name, table[name], prop, Report()).faults.is_not_null()
            unwarned = replace(parsed, faults=parsed.faults.set(already_warned, None))
            _warn(table, name, unwarned, MEASUREMENTS, context, report)
        changed[name] = parsed.column.overlay(waiting, table[name])
    return table.with_columns(changed)


def normalize_dates(table: Table, context: Context, report: Report) -> Table:
    return _read(table, PropertyType.DATE, DATES, context, report)


def normalize_booleans(table: Table, context: Context, report: Report) -> Table:
    return _read(table, PropertyType.BOOLEAN, BOOLEANS, context, report)


def split_lists(table: Table, context: Context, report: Report) -> Table:
    lists = properties(table, context, LIST_TYPES)
    return table.with_columns({name: context.values.split(table[name], prop) for name, prop in lists.items()})


def keep_approved(table: Table, context: Context, report: Report) -> Table:
    selects = properties(table, context, SELECT_TYPES).items()
    return table.with_columns(
        {name: read_approved(table, name, prop, context, report).column for name, prop in selects}
    )


def _read(table: Table, kind: PropertyType, step: str, context: Context, report: Report) -> Table:
    changed = {}
    for name, prop in properties(table, context, {kind}).items():
        parsed = context.values.read(name, table[name], prop, report)
        _warn(table, name, parsed, step, context, report)
        changed[name] = parsed.column
    return table.with_columns(changed)


def _left_for_mapping(table: Table, name: str, context: Context) -> pl.Series:
    text, keys = table[name].text, keys_as_typed(table, name, context)
    return spelled_as(text, keys) if keys else is_one_of(text, [])


def _warn(table: Table, name: str, parsed: Parsed, step: str, context: Context, report: Report) -> None:
    """Not about a value that step 8 is going to map."""
    if (unreadable := parsed.faults.is_not_null()).any():
        unreadable = unreadable & ~mapped_cells(table, name, context)
        messages = parsed.faults + f" {step} left it as typed."
        report.add_cells(LEFT_AS_TYPED, table, name, unreadable, messages, parsed.cell_remedies())
