"""A feed's rows beside what an adapter makes of them, worked out when they are asked for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import new_names
from pipeline.core.issues import ERROR
from pipeline.core.sheets import Sheets
from pipeline.core.table import Table
from pipeline.engine.feed_rows import FeedRows, InMemoryRun
from pipeline.engine.presentation import presented
from pipeline.engine.steps import StepOutcome
from pipeline.results.grid import Cell, Grid, Row
from pipeline.steps.normalize import NORMALIZATION
from pipeline.steps.step import Stage


class ColumnPair(NamedTuple):
    """A column's header and its normalized name. An ignored one has no name, and one that a rule made no header."""

    header: str | None
    name: str | None

    @property
    def title(self) -> str:
        return self.header or self.name or ""


class LiveLine(NamedTuple):
    """One row of the feed's page."""

    row: Row
    cells: list[tuple[Cell | None, Cell | None]]  # raw and normalized


@dataclass(frozen=True)
class LiveRows:
    """Some of a feed's rows, as they were read and as they are normalized."""

    raw: Table
    normalized: Table | None  # None without an adapter, and when a rule stops the load
    issues: pl.DataFrame
    pairs: list[ColumnPair]
    sheets: Sheets

    @property
    def general(self) -> list[dict[str, Any]]:
        """The issues with the whole file, errors first."""
        found = self.issues.filter(pl.col("row").is_null()).unique("message", maintain_order=True)
        return found.sort("severity", maintain_order=True).to_dicts()

    @property
    def stopping(self) -> list[dict[str, Any]]:
        """The errors for which a load of the feed would stop."""
        return [issue for issue in self.general if issue["severity"] == ERROR]

    def records(self) -> list[dict[str, Any]]:
        """Each row as JSON shows it."""
        stopping = self.stopping
        own = self.sheets.named(self.issues).rows_by_key("row", named=True, include_key=True)
        normalized = self.normalized.records() if self.normalized else [None] * self.raw.height
        return [
            self.sheets.place(number) | {"raw": raw, "normalized": cells, "issues": [*stopping, *own.get(number, ())]}
            for number, raw, cells in zip(self.raw.rows, self.raw.records(), normalized, strict=True)
        ]

    def lines(self, pairs: list[ColumnPair]) -> list[LiveLine]:
        with_errors = set(self.issues.filter(severity=ERROR)["row"])
        sources = {name: header for header, name in self.pairs if name}
        raw = Grid.of(self.raw, self.raw, self.issues, with_errors, {name: name for name in self.raw.columns}).rows
        if self.normalized is None:
            return [LiveLine(row, _beside(row, None, pairs)) for row in raw]
        rows = Grid.of(self.normalized, self.raw, self.issues, with_errors, sources).rows
        return [LiveLine(row, _beside(before, row, pairs)) for before, row in zip(raw, rows, strict=True)]


def _beside(raw: Row, normalized: Row | None, pairs: list[ColumnPair]) -> list[tuple[Cell | None, Cell | None]]:
    before: dict[str | None, Cell] = {cell.column: cell for cell in raw.cells}
    after: dict[str | None, Cell] = {cell.column: cell for cell in normalized.cells} if normalized else {}
    return [(before.get(header), after.get(name)) for header, name in pairs]


class LiveFeed:
    """A feed under one set of rules. `options` is one of `OPTION_FORMS`."""

    def __init__(self, rows: FeedRows, context: Context, options: str = "labels") -> None:
        self.rows = rows
        self.context = context
        self.options = options
        self._in_memory = InMemoryRun(rows, context)

    def page(self, offset: int, length: int) -> LiveRows:
        return self._normalize(self.rows.page(offset, length))

    def chunks(self) -> Iterator[LiveRows]:
        return map(self._normalize, self.rows.tables())

    def run(self, raw: Table, stages: Iterable[Stage]) -> tuple[list[StepOutcome], pl.DataFrame]:
        """The outcomes, and all the issues of these rows, with those of reading them."""
        issues = self.rows.results.issues_between(self.rows.step, raw.rows[0], raw.rows[-1])
        outcomes = self._in_memory.run(raw, stages, skipped=issues.filter(severity=ERROR)["row"])
        return outcomes, pl.concat([issues, *(outcome.issues for outcome in outcomes)])

    def _normalize(self, raw: Table) -> LiveRows:
        outcomes, issues = self.run(raw, NORMALIZATION if self.context.adapter else ())
        if outcomes and not outcomes[-1].stops_load:
            table = presented(outcomes[-1].after, self.context, self.options)
            return LiveRows(raw, table, issues, self._pairs(table), self.rows.sheets)
        return LiveRows(raw, None, issues, [ColumnPair(header, None) for header in raw.columns], self.rows.sheets)

    def _pairs(self, normalized: Table) -> list[ColumnPair]:
        names = new_names(self.rows.headers, self.context)
        made = [ColumnPair(None, name) for name in normalized.columns if name not in names.values()]
        return [*(ColumnPair(header, names.get(header)) for header in self.rows.headers), *made]
