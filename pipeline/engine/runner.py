"""Takes every chunk through the steps, stores each step's result, and decides when a load must stop."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, Protocol, runtime_checkable

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import CATALOGUE
from pipeline.core.files import writing_behind
from pipeline.core.issues import ERROR, Report, StopLoad
from pipeline.core.parts import load_named, marks_part, own_headers
from pipeline.core.sheets import Sheets
from pipeline.core.table import Table
from pipeline.engine.chunks import Crew
from pipeline.engine.steps import worth_reporting
from pipeline.results.issue_list import IssueList, error_rows
from pipeline.results.writer import ResultWriter
from pipeline.steps.step import Stage


class RowSource(Protocol):
    """A file being read, or a service's replies. `columns` is final once the chunks are."""

    @property
    def columns(self) -> list[str]: ...

    @property
    def progress(self) -> float: ...

    def chunks(self) -> Iterator[tuple[Table, Report]]: ...


@runtime_checkable
class SheetSource(Protocol):
    """A `RowSource` whose rows may be those of several sheets. It knows which once it has begun to read."""

    sheets: Sheets


class Watcher:
    """Follows a run. To cancel it, raise from any method."""

    def progress(self, activity: str, fraction: float) -> None:
        pass

    def parsed(self, settings: dict[str, Any], headers: list[str]) -> None:
        pass

    def found_part(self, load: int | None) -> None:
        """The file is a mended part: of this load's rows, if it still says so."""

    def saved(self, results: ResultWriter, manifest: str) -> None:
        pass


class LoadFailed(Exception):
    """The load stops, and its results say why. `issue` is the first of its errors."""

    def __init__(self, issue: dict) -> None:
        super().__init__(issue["message"])
        self.issue = issue
        self.area = CATALOGUE[issue["code"]].area


class Runner:
    """One load's way through the steps. It keeps the numbers of the rows that errors have skipped."""

    def __init__(
        self, context: Context, results: ResultWriter, watcher: Watcher | None = None, crew: Crew | None = None
    ) -> None:
        self.context = context
        self.results = results
        self.watcher = watcher or Watcher()
        self._crew = crew or Crew()
        self.stops_on_row_error = context.config.on_row_error == "stop"
        # Results may hold the steps of an earlier attempt.
        self.skipped = error_rows(results, 0, len(results.steps))
        # Those of them whose cells may be in the wrong columns.
        self.misread = error_rows(results, 0, results.steps[-1].origin + 1 if results.steps else 0)
        self._mended_load: int | None = None
        # Whether an earlier stage's errors stop the load. It goes on as far as Compare, only to find the others.
        self.must_fail = False

    @property
    def last_step(self) -> int:
        return len(self.results.steps) - 1

    def bring_rows(self, name: str, source: RowSource) -> None:
        """Run a step that brings in rows: Parse or the Preprocessor."""
        step = self.results.begin(name, brings_rows=True)
        with self.phase(step), writing_behind() as write:
            seen: dict[str, None] = {}
            try:
                for given, report in source.chunks():
                    table = self._without_reasons(given)
                    if table.height:
                        self.results.add_rows(step, table, write)
                    seen.update(dict.fromkeys(table.columns))
                    self.record(step, report.frame())
                    self.watcher.progress(name, source.progress)
                seen = dict.fromkeys(own_headers(source.columns))
            finally:
                self.results.name_columns(step, list(seen))
                if isinstance(source, SheetSource):
                    self.results.steps[step].sheets = list(source.sheets.names)
        self.misread = self.skipped

    def take_as_part(self, load: int | None = None) -> None:
        """Note that the file is a mended part. The first `load` that it names is the one that it was taken from."""
        self.context.is_part = True
        self._mended_load = self._mended_load or load
        self.watcher.found_part(self._mended_load)

    def run_stage(self, stage: Stage) -> None:
        """Take every chunk through a stage, and record each step's changes and issues."""
        previous = self.last_step
        count = len(self.results.steps[previous].chunks)
        self.watcher.progress(stage.title, 0)
        with (
            self._stopping(),
            self._sharing_time(previous + 1),
            closing(self._crew.work(self.results, stage, self.context)) as chunks,
        ):
            for done, outcomes in enumerate(chunks, start=1):
                for step, outcome in enumerate(outcomes, start=previous + 1):
                    if done == 1:
                        self.results.begin(outcome.name)
                    self.results.steps[step].seconds += outcome.seconds
                    self.results.add_changes(step, outcome.chunk, outcome.table)
                    self.record(step, outcome.issues)
                if done < count:
                    self.watcher.progress(stage.title, done / count)
            self.context.values.notation.end_survey()

    @contextmanager
    def phase(self, step: int) -> Iterator[None]:
        """Times a step that sees the whole file at once, and records what stops it."""
        with self._stopping():
            started = time.perf_counter()
            try:
                yield
            except StopLoad as stop:
                report = Report()
                report.add(stop.kind, stop.message, row=stop.row, column=stop.column, remedy=stop.remedy)
                self.results.add_general(step, report.frame())
                raise self._failure(report.frame()) from None
            finally:
                self.results.steps[step].seconds += time.perf_counter() - started

    def record(self, step: int, issues: pl.DataFrame) -> None:
        """Store a step's issues and skip the rows with errors."""
        if issues.is_empty():
            return
        issues = worth_reporting(issues, self.skipped, self.misread)
        errors = issues.filter(severity=ERROR)
        self.results.add_issues(step, errors if self.must_fail else issues)
        if errors["row"].has_nulls():
            raise self._failure(errors)
        self.skipped = pl.concat([self.skipped, errors["row"]]).unique()

    def require_sound_rows(self) -> None:
        """Fail a load that has skipped every row, or that may skip none."""
        has_none_left = len(self.skipped) >= max(1, self.results.height(self.last_step))
        if self._has_stopping_errors() or has_none_left:
            raise LoadFailed(self._first_error())

    def _has_stopping_errors(self) -> bool:
        return self.stops_on_row_error and len(self.skipped) > 0

    def _without_reasons(self, table: Table) -> Table:
        """The rows without the column that marks a part, which no step or service is to see."""
        marks = list(filter(marks_part, table.columns))
        for name in marks:
            self.take_as_part(load_named(table[name].text))
        return table.without(marks)

    @contextmanager
    def _sharing_time(self, first_step: int) -> Iterator[None]:
        """Scale the steps' seconds to the time that really passed, since chunks overlap."""
        started = time.perf_counter()
        try:
            yield
        finally:
            passed = time.perf_counter() - started
            steps = self.results.steps[first_step:]
            worked = sum(step.seconds for step in steps)
            for step in steps:
                step.seconds *= passed / worked

    @contextmanager
    def _stopping(self) -> Iterator[None]:
        """Saves the results of the steps inside it, also if they stop the load."""
        self.must_fail = self._has_stopping_errors()
        try:
            yield
        except LoadFailed:
            self._save()
            if self.must_fail:
                raise LoadFailed(self._first_error()) from None
            raise
        self._save()

    def _failure(self, errors: pl.DataFrame) -> LoadFailed:
        issue = errors.row(0, named=True)
        return LoadFailed(issue | {"sheet": self.results.sheets.of(issue["row"])})

    def _first_error(self) -> dict:
        return IssueList(self.results, severity=ERROR)[0:1][0]

    def _save(self) -> None:
        self.results.evidence = self.context.values.notation.dump()
        self.watcher.saved(self.results, self.results.save())
