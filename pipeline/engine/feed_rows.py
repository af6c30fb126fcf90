"""A feed's rows, read back from the step that brought them in, and the steps run on some of them in memory."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import WITH_NOTATION
from pipeline.core.issues import ERROR
from pipeline.core.table import ROW_NUMBER, Column, Table, concatenated
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.engine.steps import StepOutcome, run_stage, worth_reporting
from pipeline.remote.protocol import PREPROCESSOR
from pipeline.results.reader import Results, page_parts
from pipeline.steps.normalize import CLEANUP
from pipeline.steps.step import Stage
from pipeline.values.evidence import Evidence
from pipeline.values.notation import WHOLE_FILE, with_unit
from pipeline.values.reader import PLAIN_NUMBER, ValueReader

_NO_ROWS = pl.Series(dtype=ROW_NUMBER)


class FeedRows:
    """The rows of a Parse or Preprocessor step. It remembers what each whole column shows about its notation."""

    def __init__(self, results: Results, step: int) -> None:
        self.results = results
        self.step = step
        self.headers = [column.name for column in results.steps[step].columns]
        self.spans = results.spans(step)
        self.height = results.height(step)
        self.is_preprocessed = any(entry.name == PREPROCESSOR for entry in results.steps[: step + 1])
        self.evidence: dict[Hashable, dict[str, Any]] = {}
        self.sheets = results.sheets_at(step)
        # By header, what the file's row of units says, as it is written there: `g`, `EUR` or `pcs`.
        self.units: dict[str, str] = results.evidence.get(WHOLE_FILE, {}).get("unit_row", {})

    def full_header(self, header: str) -> str:
        """The header with its unit from the row of units, as in `Weight (g)`."""
        return with_unit(header, self.units)

    def has_links(self, header: str) -> bool:
        """Whether any of the column's cells is a link, whose address `Column.addresses` gives."""
        return header in self.results.steps[self.step].linked

    def tables(self, headers: Collection[str] | None = None) -> Iterator[Table]:
        return self.results.tables(self.step, headers)

    def page(self, offset: int, length: int) -> Table:
        """Consecutive rows, of however many chunks."""
        parts = page_parts(slice(offset, offset + length), (span.height for span in self.spans))
        return concatenated([self.results.table(self.step, chunk).slice(start, most) for chunk, start, most in parts])

    def position(self, number: int) -> int | None:
        """How many rows come before the one of this number."""
        found = self.results.locate(self.step, number)
        if found is None:
            return None
        chunk, index = found
        return index + sum(span.height for span in self.spans[:chunk])


class InMemoryRun:
    """Gives any rows of a feed the result that a load of the whole feed would. It stores nothing."""

    def __init__(self, feed: FeedRows, context: Context) -> None:
        self.context = context
        context.values = _WholeColumnReader(feed, context)

    def run(self, table: Table, stages: Iterable[Stage], skipped: pl.Series = _NO_ROWS) -> list[StepOutcome]:
        """Each step's outcome, up to one that stops the load. `skipped` are the rows that Parse found fault with."""
        outcomes = []
        misread = skipped
        for stage in stages:
            for outcome in run_stage(table, stage, self.context):
                issues = worth_reporting(outcome.issues, skipped, misread)
                outcomes.append(replace(outcome, issues=issues))
                skipped = pl.concat([skipped, issues.filter(severity=ERROR)["row"]])
            if outcomes[-1].stops_load:
                break
            table = outcomes[-1].after
        return outcomes


class _WholeColumnReader(ValueReader):
    """Surveys the feed's whole column in place of the few cells that it is shown."""

    def __init__(self, feed: FeedRows, context: Context) -> None:
        words = context.booleans
        super().__init__(context.source, context.schema, words.truthy, words.falsy, context.memory)
        self.notation.delimiter = feed.results.evidence.get(WHOLE_FILE, {}).get("delimiter")
        self.notation.unit_row = feed.units
        self._feed = feed
        self._context = replace(context)  # a copy, so that no cycle keeps the JavaScript engine alive

    def survey(self, name: str, column: Column, prop: PropertyDefinition, mapped: Collection[str] = ()) -> None:
        header = column.header
        if header is None or header not in self._feed.headers:
            super().survey(name, column, prop, mapped)
        elif prop.type in WITH_NOTATION:
            self.notation.load({header: self._evidence(header, prop, mapped)})

    def _evidence(self, header: str, prop: PropertyDefinition, mapped: Collection[str]) -> dict[str, Any]:
        context = self._context
        keeps_html = context.adapter and context.adapter.keep_html
        is_stored = prop.slug != PLAIN_NUMBER.slug
        key = (header, prop.type, is_stored, frozenset(mapped), keeps_html, *context.source.empty_values)
        if key not in self._feed.evidence:
            reader = ValueReader(context.source, context.schema)
            for table in self._feed.tables([header]):
                cleaned = run_stage(table, CLEANUP, context)[-1].after if context.adapter else table
                reader.survey(header, cleaned[header], prop, mapped)
            self._feed.evidence[key] = reader.notation.columns.get(header, Evidence()).dump()
        return self._feed.evidence[key]
