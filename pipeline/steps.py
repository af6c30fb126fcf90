"""Steps, and taking one table through them. Loads and previews differ only in what they do with the outcomes."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import polars as pl

from pipeline.context import Context
from pipeline.issues import ERROR, Report, StopLoad
from pipeline.table import Column, Table


@dataclass(frozen=True)
class Step:
    """The columns that `run` returns may depend on its table's column names, but never on the cells.

    Two chunks may be in it at once, on different threads.
    """

    name: str
    run: Callable[[Table, Context, Report], Table]


@dataclass(frozen=True)
class Stage:
    """Steps that a chunk goes through in one go. Every chunk finishes a stage before the next stage begins."""

    title: str
    steps: tuple[Step, ...]
    # Sees each chunk after the steps, to gather what the next stage must know about the whole file.
    survey: Callable[[Table, Context], None] | None = None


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
