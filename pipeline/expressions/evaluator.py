"""Runs conditions and values over a chunk of rows."""

import threading
from collections.abc import Sequence
from operator import methodcaller

import polars as pl

from pipeline.codes.expressions import EXPRESSION_COLUMN_MISSING, EXPRESSION_FAILED
from pipeline.expressions.cells import answers, batches, distinct_rows
from pipeline.expressions.placeholders import columns_named, is_expression
from pipeline.expressions.sandbox import Sandbox, check_syntax, subject
from pipeline.issues import Report, StopLoad, quoted
from pipeline.limits import Limits
from pipeline.names import did_you_mean, quote
from pipeline.table import Column, Kind, Scalar, Table, repeated


class Evaluator:
    """One for each load. Each thread gets an engine process, which starts with its first expression."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._of_thread = threading.local()

    @property
    def _sandbox(self) -> Sandbox:
        return vars(self._of_thread).setdefault("sandbox", Sandbox(self._limits))

    def choose(
        self,
        table: Table,
        current: Column | None,
        conditions: Sequence[tuple[str, Scalar]],
        default: Scalar,
        report: Report,
        name: str,
    ) -> Column:
        """The first truthy condition's value, else the default, else the cell as it is. A row that fails is REFUSED."""
        result = Column.absent(table.height) if current is None else current
        undecided = _every_row(table)
        for condition, value in conditions:
            verdict = self._evaluate(table, condition, undecided, report, name, as_condition=True)
            chosen, failed = verdict.text.eq_missing("true"), verdict.is_kind(Kind.REFUSED)
            result = result.overlay(failed, verdict).overlay(chosen, self._value(table, value, chosen, report, name))
            undecided = undecided & ~chosen & ~failed
        if default is None:
            return result
        return result.overlay(undecided, self._value(table, default, undecided, report, name))

    def test(self, table: Table, source: str, report: Report, name: str) -> pl.Series:
        """The rows where `source` is truthy. One where it fails gets an error and is not among them."""
        return self._evaluate(table, source, _every_row(table), report, name, as_condition=True).text.eq_missing("true")

    def _value(self, table: Table, value: Scalar, where: pl.Series, report: Report, name: str) -> Column:
        if is_expression(value):
            return self._evaluate(table, str(value), where, report, name, as_condition=False)
        return Column.constant(value, table.height)

    def _evaluate(
        self, table: Table, source: str, where: pl.Series, report: Report, name: str, *, as_condition: bool
    ) -> Column:
        """The answers in the selected rows. The others are empty."""
        try:
            check_syntax(source)
        except ValueError as error:
            raise StopLoad(EXPRESSION_FAILED, f"{subject(source, name)} cannot run. {error}", column=name) from None
        named = {wanted: _find(table, wanted, source, name) for wanted in columns_named(source)}
        blank = Column.constant(None, table.height)
        if not where.any():
            return blank
        self._sandbox.start()
        selected = [column.pick(methodcaller("filter", where)) for column in named.values()]
        firsts, places = distinct_rows(selected, int(where.sum()))
        inputs = [column.pick(methodcaller("gather", firsts)) for column in selected]
        texts, outcomes = self._sandbox.run(source, as_condition, batches(inputs, len(firsts)), name)
        spread = places.gather(where.cum_sum().clip(lower_bound=1) - 1)
        cells = blank.overlay(where, answers(texts, outcomes, inputs).pick(methodcaller("gather", spread)))
        failed = cells.is_kind(Kind.REFUSED)
        if failed.any():
            message = f"The expression {quote(source)} " + cells.text.filter(failed) + "." + _seen(named, failed)
            header = table[name].header if name in table else None
            report.add_rows(EXPRESSION_FAILED, table.rows.filter(failed), message, column=header or name, name=name)
        return cells.put(failed, None)


def _every_row(table: Table) -> pl.Series:
    return pl.repeat(True, table.height, eager=True)


def _find(table: Table, wanted: str, source: str, name: str) -> Column:
    found = table.find(wanted)
    if found is None:
        hint = did_you_mean(wanted, table.columns) or (
            " Check its spelling, and that it is not among the columns to remove."
            " If this is a JavaScript block or object, put a space after the {."
        )
        raise StopLoad(
            EXPRESSION_COLUMN_MISSING,
            f"{subject(source, name)} names the column {quote(wanted)}, which is missing.{hint}",
            column=wanted,
        )
    return table[found]


def _seen(named: dict[str, Column], where: pl.Series) -> pl.Series:
    """A sentence for each input, with its cell in the selected rows."""
    sentences = repeated("", int(where.sum()))
    for wanted, column in named.items():
        sentences = sentences + f" {{{wanted}}} is " + quoted(column.shown().filter(where)).fill_null("empty") + "."
    return sentences
