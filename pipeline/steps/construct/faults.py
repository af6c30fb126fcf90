"""What becomes of a cell that cannot be read."""

from pipeline.context.context import Context
from pipeline.core.codes.loading import REFUSED_CELL, UNREADABLE_VALUE
from pipeline.core.issues import Report
from pipeline.core.table import Column, Kind, Table
from pipeline.values.cells import Parsed


def refuse(table: Table, name: str, parsed: Parsed, context: Context, report: Report) -> Column:
    """The column without its unreadable cells, each of which is a row error or, under `skipCell`, a warning."""
    faults = parsed.faults
    if faults.null_count() == len(faults):
        return parsed.column
    unreadable, remedies = faults.is_not_null(), parsed.cell_remedies()
    if context.config.on_row_error == "skipCell":
        report.add_cells(REFUSED_CELL, table, name, unreadable, faults + " This cell is not stored.", remedies)
    else:
        report.add_cells(UNREADABLE_VALUE, table, name, unreadable, faults, remedies)
    return parsed.column.put(unreadable, None, Kind.REFUSED)
