"""Takes one table through some steps."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

import polars as pl

from pipeline.context.context import Context
from pipeline.core.issues import ERROR, Report, StopLoad
from pipeline.core.table import Column, Table
from pipeline.steps.step import Step


@dataclass(frozen=True)
class Outcome:
    """One step's work on some rows. Each column of `before` is its own base."""

    name: str
    before: Table
    after: Table
    issues: pl.DataFrame
    seconds: float

    @property
    def stops_load(self) -> bool:
        return not self.issues.is_empty() and self.issues.filter(severity=ERROR)["row"].has_nulls()


def run_steps(table: Table, steps: Iterable[Step], context: Context) -> list[Outcome]:
    """Cut short after a step that `stops_load`."""
    outcomes = []
    for step in steps:
        started = time.perf_counter()
        before = Table(table.rows, {name: _own_base(name, column) for name, column in table.columns.items()})
        table, report = before, Report()
        try:
            table = step.run(before, context, report)
        except StopLoad as stop:
            report.add(stop.kind, stop.message, column=stop.column)
        outcomes.append(Outcome(step.name, before, table, report.frame(), time.perf_counter() - started))
        if outcomes[-1].stops_load:
            break
    return outcomes


def _own_base(name: str, column: Column) -> Column:
    return column if column.base == name else replace(column, base=name)
