"""The one function that runs steps. Loads, previews, the inbox, proposals and traces differ in what they give it."""

import time
from dataclasses import dataclass, replace

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import UNREADABLE_VALUE
from pipeline.core.issues import ERROR, Report, StopLoad
from pipeline.core.table import Column, Table, is_one_of
from pipeline.core.trail import Trail
from pipeline.steps.step import Stage, Step


@dataclass(frozen=True)
class StepOutcome:
    """One step's work on some rows."""

    name: str
    before: Table  # each of its columns is its own base
    after: Table
    issues: pl.DataFrame
    seconds: float
    trail: Trail | None

    @property
    def stops_load(self) -> bool:
        """Whether there is an error with the file as a whole."""
        return not self.issues.is_empty() and self.issues.filter(severity=ERROR)["row"].has_nulls()


def run_stage(table: Table, stage: Stage, context: Context, *, explain: bool = False) -> list[StepOutcome]:
    """Take a table through a stage's steps and its survey, or up to a step that stops the load.

    With `explain`, the table must be one row, and each outcome has a trail that says which rule did what.
    """
    outcomes = []
    for step in stage.steps:
        outcome = _run_step(table, step, context, Report(Trail() if explain else None))
        outcomes.append(outcome)
        if outcome.stops_load:
            return outcomes
        table = outcome.after
    if stage.survey:
        stage.survey(table, context)
    return outcomes


def worth_reporting(issues: pl.DataFrame, skipped: pl.Series, misread: pl.Series) -> pl.DataFrame:
    """The issues without those of skipped rows, which may only follow from their errors.

    An unreadable value never does, unless the row is `misread` and its cells may be in the wrong columns.
    """
    stands_alone = (issues["code"] == UNREADABLE_VALUE.code) & ~is_one_of(issues["row"], misread)
    return issues.filter(stands_alone | ~is_one_of(issues["row"], skipped))


def _run_step(table: Table, step: Step, context: Context, report: Report) -> StepOutcome:
    started = time.perf_counter()
    before = Table(table.rows, {name: _own_base(name, column) for name, column in table.columns.items()})
    try:
        after = step.run(before, context, report)
    except StopLoad as stop:
        after = before
        report.add(stop.kind, stop.message, column=stop.column, remedy=stop.remedy)
    return StepOutcome(step.name, before, after, report.frame(), time.perf_counter() - started, report.trail)


def _own_base(name: str, column: Column) -> Column:
    return column if column.base == name else replace(column, base=name)
