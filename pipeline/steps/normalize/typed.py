"""The normalization steps that go by a property's type. They use the same parsers as Construct Entities."""

from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import properties
from pipeline.core.codes import LEFT_AS_TYPED
from pipeline.core.issues import Report
from pipeline.core.table import Table, is_one_of
from pipeline.definitions.entity_types import LIST_TYPES, NUMERIC_TYPES, SELECT_TYPES, PropertyType
from pipeline.steps.normalize.value_mapping import keys_as_typed, mapped_cells
from pipeline.steps.reasons.values import explain_reading, explain_split
from pipeline.steps.refusals import read_approved
from pipeline.values.cells import Parsed, spelled_as

UNITS = "Unit Extraction"
MEASUREMENTS = "Measurement Normalization"
DATES = "Date Normalization"
BOOLEANS = "Boolean Normalization"


def extract_units(table: Table, context: Context, report: Report) -> Table:
    """Reads each number, and splits each measurement into its number and its unit.

    Plain numbers take their canonical form this early so that rules and expressions see one notation.
    """
    changed = {}
    for name, prop in properties(table, context, NUMERIC_TYPES).items():
        waiting = _left_for_mapping(table, name, context)
        parsed = context.values.extract_units(name, table[name].put(waiting, None), prop, report)
        _warn_of_unreadable(table, name, parsed, UNITS, context, report)
        changed[name] = parsed.column.overlay(waiting, table[name])
        explain_reading(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def convert_measurements(table: Table, context: Context, report: Report) -> Table:
    """Converts each measurement to its property's unit."""
    changed = {}
    for name, prop in properties(table, context, {PropertyType.MEASUREMENT}).items():
        waiting = _left_for_mapping(table, name, context)
        parsed = context.values.read(name, table[name].put(waiting, None), prop, report)
        if parsed.faults.is_not_null().any():
            already_warned = context.values.extract_units(name, table[name], prop, Report()).faults.is_not_null()
            unwarned = replace(parsed, faults=parsed.faults.set(already_warned, None))
            _warn_of_unreadable(table, name, unwarned, MEASUREMENTS, context, report)
        changed[name] = parsed.column.overlay(waiting, table[name])
        explain_reading(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def normalize_dates(table: Table, context: Context, report: Report) -> Table:
    """Reads dates, however they are written, as year, month and day."""
    return _read(table, PropertyType.DATE, DATES, context, report)


def normalize_booleans(table: Table, context: Context, report: Report) -> Table:
    """Turns words such as yes, ja and off into yes-or-no values."""
    return _read(table, PropertyType.BOOLEAN, BOOLEANS, context, report)


def split_lists(table: Table, context: Context, report: Report) -> Table:
    """Splits each cell that holds several values into a list."""
    changed = {}
    for name, prop in properties(table, context, LIST_TYPES).items():
        changed[name] = context.values.split(table[name], prop)
        explain_split(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def keep_approved(table: Table, context: Context, report: Report) -> Table:
    """Keeps the values that are among a property's options, and warns of the rest."""
    changed = {}
    for name, prop in properties(table, context, SELECT_TYPES).items():
        changed[name] = read_approved(table, name, prop, context, report).column
        explain_reading(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def _read(table: Table, property_type: PropertyType, step: str, context: Context, report: Report) -> Table:
    changed = {}
    for name, prop in properties(table, context, {property_type}).items():
        parsed = context.values.read(name, table[name], prop, report)
        _warn_of_unreadable(table, name, parsed, step, context, report)
        changed[name] = parsed.column
        explain_reading(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def _left_for_mapping(table: Table, name: str, context: Context) -> pl.Series:
    """The cells that Value Mapping must see as they were typed."""
    keys = keys_as_typed(table, name, context)
    return spelled_as(table[name].text, keys) if keys else is_one_of(table[name].text, [])


def _warn_of_unreadable(table: Table, name: str, parsed: Parsed, step: str, context: Context, report: Report) -> None:
    """A value that Value Mapping is going to replace draws no warning."""
    unreadable = parsed.faults.is_not_null()
    if unreadable.any():
        unmapped = ~mapped_cells(table, name, context)
        messages = parsed.faults + f" {step} left it as typed."
        report.add_cells(LEFT_AS_TYPED, table, name, unreadable & unmapped, messages, parsed.cell_remedies())
