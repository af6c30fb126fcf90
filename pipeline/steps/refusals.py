"""What becomes of a cell that cannot be read, or that names no option."""

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import REFUSED_CELL, UNKNOWN_OPTION, UNREADABLE_VALUE
from pipeline.core.issues import Report
from pipeline.core.names import quote
from pipeline.core.table import Column, Kind, Table, map_distinct
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.steps.lists import selector_advice
from pipeline.values.cells import SEVERAL_VALUES, Parsed


def read_approved(table: Table, name: str, prop: PropertyDefinition, context: Context, report: Report) -> Parsed:
    """A column in canonical form. Each value that is not among its property's options is refused with a warning."""
    column = table[name].addresses() if prop.type == PropertyType.URL else table[name]
    parsed = context.values.read(name, column, prop, report)
    if not parsed.unknown.is_empty():

        def explain(value: str) -> str:
            hint = context.values.index(prop).why_unknown(value) or f" {UNKNOWN_OPTION.advice}"
            return f"{quote(value)} is not an option of {prop.title} and is not stored.{hint}"

        values: pl.Series = parsed.unknown["value"]
        rows = table.rows.gather(parsed.unknown["index"])
        messages = map_distinct(values, explain)
        report.add_rows(UNKNOWN_OPTION, rows, messages, column=column.header or name, name=name, value=values)
    return parsed


def refuse(table: Table, name: str, parsed: Parsed, context: Context, report: Report) -> Column:
    """The column without its unreadable cells, each of which is a row error or, under `skipCell`, a warning."""
    faults = parsed.faults
    if faults.null_count() == len(faults):
        return parsed.column
    unreadable, remedies = faults.is_not_null(), parsed.cell_remedies()
    is_list = faults.str.ends_with(SEVERAL_VALUES).fill_null(False)
    if is_list.any() and (advice := selector_advice(table, name, context)):
        faults = (faults + f" {advice}").zip_with(is_list, faults)
    if context.config.on_row_error == "skipCell":
        report.add_cells(REFUSED_CELL, table, name, unreadable, faults + " This cell is not stored.", remedies)
    else:
        report.add_cells(UNREADABLE_VALUE, table, name, unreadable, faults, remedies)
    return parsed.column.put(unreadable, None, Kind.REFUSED)
