import polars as pl

from pipeline.codes.loading import REFUSED_CELL, UNREADABLE_VALUE
from pipeline.context import Context
from pipeline.issues import Report
from pipeline.table import Column, Kind, Table


def refuse(table: Table, name: str, read: Column, faults: pl.Series, context: Context, report: Report) -> Column:
    """`read` without its unreadable cells, each of which is a row error or, under `skipCell`, a warning."""
    unreadable = faults.is_not_null()
    kind = REFUSED_CELL if context.config.on_row_error == "skipCell" else UNREADABLE_VALUE
    report.add_cells(kind, table, name, unreadable, faults)
    return read.put(unreadable, None, Kind.REFUSED)
