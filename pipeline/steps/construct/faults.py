import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes.loading import REFUSED_CELL, UNREADABLE_VALUE
from pipeline.core.issues import Report
from pipeline.core.table import Column, Kind, Table


def refuse(table: Table, name: str, read: Column, faults: pl.Series, context: Context, report: Report) -> Column:
    """`read` without its unreadable cells, each of which is a row error or, under `skipCell`, a warning."""
    if faults.null_count() == len(faults):
        return read
    unreadable = faults.is_not_null()
    if context.config.on_row_error == "skipCell":
        report.add_cells(REFUSED_CELL, table, name, unreadable, faults + " This cell is not stored.")
    else:
        report.add_cells(UNREADABLE_VALUE, table, name, unreadable, faults)
    return read.put(unreadable, None, Kind.REFUSED)
