"""Runs conditions and values over a chunk of rows."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import methodcaller
from typing import Any, Protocol

import polars as pl

from pipeline.core.codes import EXPRESSION_COLUMN_MISSING, EXPRESSION_FAILED
from pipeline.core.issues import Report, StopLoad, quoted
from pipeline.core.limits import Limits
from pipeline.core.names import did_you_mean, listing, quote
from pipeline.core.sheet_errors import is_sheet_error, sheet_error_faults
from pipeline.core.table import Column, Kind, Scalar, Table, any_of, is_one_of, only, repeated
from pipeline.expressions.cells import answers, as_values, batches, distinct_rows
from pipeline.expressions.lookups import NO_ROW, lookups_named, report_missing_rows
from pipeline.expressions.placeholders import Script, is_expression, translate
from pipeline.expressions.sandbox import Sandbox, check_syntax, subject
from pipeline.expressions.tokens import ReadAs


class CellReader(Protocol):
    """Knows the file's notation and the schema."""

    def read(self, name: str, column: Column, reading: ReadAs, words: Collection[str]) -> list[Any]: ...

    def for_value(self, target: str, names: Sequence[str], script: Script) -> "CellReader": ...

    def lookup(self, name: str, columns: Sequence[str]) -> dict[str, Any]: ...

    def handed_on(self, name: str, column: Column) -> Column: ...

    def expects_list(self, name: str) -> bool: ...

    def why_absent(self, name: str, otherwise: str) -> str: ...

    def holds_numbers(self, name: str) -> bool: ...

    def without_placeholders(self, column: Column) -> Column: ...


@dataclass(frozen=True)
class Task:
    """The rows for which one rule works out the column `name`."""

    table: Table
    reader: CellReader
    report: Report
    name: str


class Evaluator:
    """One for each load. It has an engine process for each thread that uses it at once."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._idle: deque[Sandbox] = deque()

    def warm_up(self, engines: int) -> None:
        """Let so many engines start while other work is done."""
        while len(self._idle) < engines:
            self._idle.append(Sandbox(self._limits))
            self._idle[-1].start()

    @contextmanager
    def _sandbox(self) -> Iterator[Sandbox]:
        try:
            sandbox = self._idle.pop()
        except IndexError:
            sandbox = Sandbox(self._limits)
        try:
            yield sandbox
        finally:
            self._idle.append(sandbox)

    def choose(
        self, task: Task, current: Column | None, conditions: Sequence[tuple[str, Scalar]], default: Scalar
    ) -> Column:
        """The first truthy condition's value, else the default, else the cell as it is. A row that fails is REFUSED."""
        result = Column.absent(task.table.height) if current is None else current
        undecided = _every_row(task.table)
        for condition, value in conditions:
            verdict = self._evaluate(task, condition, undecided, as_condition=True)
            chosen, failed = verdict.text.eq_missing("true"), verdict.is_kind(Kind.REFUSED)
            result = self.fill(task, result.overlay(failed, verdict), chosen, value)
            undecided = undecided & ~chosen & ~failed
        return result if default is None else self.fill(task, result, undecided, default)

    def test(self, task: Task, source: str) -> pl.Series:
        """The rows where `source` is truthy. One where it fails gets an error and is not among them."""
        return self._evaluate(task, source, _every_row(task.table), as_condition=True).text.eq_missing("true")

    def fill(self, task: Task, column: Column, where: pl.Series, value: Scalar) -> Column:
        """`column` with a literal, or an expression's answers, in the selected rows."""
        if is_expression(value):
            return column.overlay(where, self._evaluate(task, str(value), where, as_condition=False))
        return column.overlay(where, Column.constant(value, task.table.height))

    def _evaluate(self, task: Task, source: str, where: pl.Series, *, as_condition: bool) -> Column:
        """The answers in the selected rows. The others are empty."""
        table, name = task.table, task.name
        try:
            check_syntax(source)
        except ValueError as error:
            raise StopLoad(EXPRESSION_FAILED, f"{subject(source, name)} cannot run. {error}", column=name) from None
        names = {wanted: _find(task, wanted, source) for wanted in translate(source).columns}
        blank = Column.constant(None, table.height)
        if not where.any():
            return blank
        selected = [table[found].pick(methodcaller("filter", where)) for found in names.values()]
        firsts, places = distinct_rows(selected, int(where.sum()))
        inputs = [column.pick(methodcaller("gather", firsts)) for column in selected]
        distinct = self._run(task, source, list(names.values()), inputs, len(firsts), as_condition)
        spread = places.gather(where.cum_sum().clip(lower_bound=1) - 1)
        cells = blank.overlay(where, distinct.pick(methodcaller("gather", spread)))
        failed = cells.is_kind(Kind.REFUSED) & cells.is_filled()
        if failed.any():
            _report_failures(task, source, names, only(cells.text, failed))
        if task.report.trail:
            account = task.report.trail.accounts[name]
            account.inputs += names.values()
            if as_condition:
                account.verdicts[source] = None if cells.kind[0] == Kind.REFUSED else cells.text[0] == "true"
        return cells.put(failed, None)

    def _run(
        self, task: Task, source: str, names: list[str], inputs: list[Column], height: int, as_condition: bool
    ) -> Column:
        """The answers for distinct rows. One that failed is REFUSED, with the reason as its text."""
        script = translate(source)
        inputs = [_with_errors_that_count(column, source, task.reader) for column in inputs]
        parameters = [as_values(column, _stopping(column, source, as_condition)) for column in inputs]
        has_numbers = any(column.is_kind(Kind.NUMBER).any() for column in inputs)
        reader = task.reader if as_condition else task.reader.for_value(task.name, names, script)
        priced = []
        for cell, reading in script.readings:
            values: list[Any] = [None] * height
            if reading == ReadAs.PRICED:
                if (column := reader.handed_on(names[cell], inputs[cell])) is not inputs[cell]:
                    priced.append(column)
                    values = only(column.text, column.text.ne_missing(inputs[cell].text)).to_list()
            elif has_numbers or reading != ReadAs.NUMBER_IF_COMPARED:
                values = reader.read(names[cell], inputs[cell], reading, script.words)
            parameters.append(values)
        single = [] if as_condition else _with_stray_lists(names, inputs, task.reader)
        lookups = [task.reader.lookup(name, names) for name in lookups_named(source)]
        with self._sandbox() as sandbox:
            texts, outcomes = sandbox.run(
                source, as_condition, batches(inputs, parameters, height), single, task.name, lookups
            )
        cells = _with_stops(answers(texts, outcomes, [*inputs, *priced], script.writes_numbers), inputs, as_condition)
        for places, is_taken_for_number in script.joins.items():
            if is_taken_for_number or (not as_condition and task.reader.holds_numbers(task.name)):
                cells = _with_false_sums_refused(cells, {script.columns[place]: inputs[place] for place in places})
        return cells


def _report_failures(task: Task, source: str, names: dict[str, str], reasons: pl.Series) -> None:
    table, name = task.table, task.name
    header = (table[name].header if name in table else None) or name
    lacks_row = reasons.str.starts_with(NO_ROW).fill_null(False)
    named = reasons.filter(lacks_row).str.strip_prefix(NO_ROW).str.json_decode(pl.List(pl.String))
    wanted = pl.DataFrame({"row": table.rows.filter(lacks_row), "lookup": named.list.first(), "key": named.list.last()})
    for (lookup,), keys in wanted.group_by("lookup", maintain_order=True):
        report_missing_rows(task.report, keys["row"], lookup, keys["key"], header)
    failed = reasons.is_not_null() & ~lacks_row
    seen = _seen({written: table[found] for written, found in names.items()}, failed)
    message = f"The expression {quote(source)} " + reasons.filter(failed) + "." + seen
    task.report.add_rows(EXPRESSION_FAILED, table.rows.filter(failed), message, column=header, name=name)


def _with_false_sums_refused(cells: Column, joined: dict[str, Column]) -> Column:
    """Refuse the answers in which `+` has made 102 of the texts 10 and 2."""
    have_digits = ~any_of(~column.text.str.contains(r"\d").fill_null(False) for column in joined.values())
    is_joined = any_of(~column.is_kind(Kind.NUMBER) for column in joined.values())
    wanted = listing([f"Number({{{name}}})" for name in joined])
    reason = f"would join numbers as texts instead of adding them. To add them, write {wanted}"
    return cells.put(have_digits & is_joined, reason, Kind.REFUSED)


def _unhandled_errors(column: Column, source: str) -> pl.Series:
    """The spreadsheet errors that the expression does not spell out."""
    errors = is_sheet_error(column.text)
    if not errors.any():
        return errors
    spelled = source.replace("\\", "").casefold()
    handled = [text for text in column.text.filter(errors).unique() if text.casefold() in spelled]
    return errors & ~is_one_of(column.text, handled)


def _with_errors_that_count(column: Column, source: str, reader: CellReader) -> Column:
    """An error that is listed under `emptyValues` is an empty cell."""
    errors = _unhandled_errors(column, source)
    return column.overlay(errors, reader.without_placeholders(column)) if errors.any() else column


def _stopping(column: Column, source: str, as_condition: bool) -> pl.Series:
    """The cells from which no answer can be made. To a condition, a refused cell is empty."""
    errors = _unhandled_errors(column, source)
    return errors if as_condition else errors | column.is_kind(Kind.REFUSED)


def _with_stops(cells: Column, inputs: Sequence[Column], as_condition: bool) -> Column:
    """A value is the error, the refused cell or the empty factor that stopped it. An error fails a condition."""
    stopped = cells.is_kind(Kind.ABSENT)
    places = cells.text
    for place, column in enumerate(inputs if stopped.any() else ()):
        here = stopped & places.eq_missing(str(place))
        if as_condition:
            reasons = "cannot use a cell: " + sheet_error_faults(column.text).str.strip_suffix(".")
            cells = cells.put(here, reasons, Kind.REFUSED).put(here & reasons.is_null(), "false", Kind.BOOLEAN)
        else:
            cells = cells.put(here, column.text, column.kind)
    return cells


def _with_stray_lists(names: Sequence[str], inputs: Sequence[Column], reader: CellReader) -> list[int]:
    return [
        place
        for place, (name, column) in enumerate(zip(names, inputs, strict=True))
        if column.is_kind(Kind.LIST).any() and not reader.expects_list(name)
    ]


def _every_row(table: Table) -> pl.Series:
    return pl.repeat(True, table.height, eager=True)


def _find(task: Task, wanted: str, source: str) -> str:
    found = task.table.find(wanted)
    if found is None:
        hint = did_you_mean(wanted, task.table.columns) or (
            " Check its spelling, and that it is not among the columns to remove."
            " If this is a JavaScript block or object, put a space after the {."
        )
        why = task.reader.why_absent(wanted, f"which is missing.{hint}")
        message = f"{subject(source, task.name)} names the column {quote(wanted)}, {why}"
        raise StopLoad(EXPRESSION_COLUMN_MISSING, message, column=wanted)
    return found


def _seen(named: dict[str, Column], where: pl.Series) -> pl.Series:
    """A sentence for each input, with its cell in the selected rows."""
    sentences = repeated("", int(where.sum()))
    for wanted, column in named.items():
        sentences = sentences + f" {{{wanted}}} is " + quoted(column.shown().filter(where)).fill_null("empty") + "."
    return sentences
