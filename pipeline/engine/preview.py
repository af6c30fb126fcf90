"""The real steps on some of a feed's rows, in memory: for live views, previews and traces."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from pipeline.context.context import Context
from pipeline.core.issues import ERROR, Report
from pipeline.core.table import ROW_NUMBER, Column, Table, is_one_of
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyDefinition, PropertyType
from pipeline.engine.steps import Outcome, run_steps
from pipeline.remote.service import PREPROCESSOR
from pipeline.results.reader import Results
from pipeline.steps.normalize.cleanup import clean_whitespace, strip_html
from pipeline.steps.step import Stage
from pipeline.values.evidence import Evidence
from pipeline.values.notation import WHOLE_FILE
from pipeline.values.reader import PLAIN_NUMBER, ValueReader


class FeedRows:
    """A feed's rows as a step brought them in. It remembers what each whole column shows about its notation."""

    def __init__(self, results: Results, step: int) -> None:
        self.results = results
        self.step = step
        self.headers = [column.name for column in results.steps[step].columns]
        self.height = results.height(step)
        self.is_preprocessed = any(entry.name == PREPROCESSOR for entry in results.steps[: step + 1])
        self._evidence: dict[tuple[Any, ...], dict[str, Any]] = {}

    def tables(self, headers: Collection[str] | None = None) -> Iterator[Table]:
        return self.results.tables(self.step, headers)

    def page(self, offset: int, length: int) -> Iterator[Table]:
        """One piece from each chunk that the page lies in."""
        for chunk, span in enumerate(self.results.spans(self.step)):
            if offset < span.height and offset + length > 0:
                yield self.results.table(self.step, chunk).slice(max(offset, 0), length + min(offset, 0))
            offset -= span.height

    def row(self, number: int) -> Table | None:
        chunk = self.results.chunk_of(self.step, number)
        table = None if chunk is None else self.results.table(self.step, chunk)
        return table.filter(table.rows == number) if table and number in table.rows else None

    def position(self, number: int) -> int | None:
        """How many rows come before the one of this number."""
        chunk = self.results.chunk_of(self.step, number)
        index = None if chunk is None else self.results.table(self.step, chunk, ()).rows.index_of(number)
        return None if index is None else index + sum(span.height for span in self.results.spans(self.step)[:chunk])

    def issues(self, table: Table) -> pl.DataFrame:
        """What was found on reading these consecutive rows, and the file as a whole."""
        entry, first, last = self.results.steps[self.step], table.rows[0], table.rows[-1]
        chunks = zip(entry.chunks, entry.spans, strict=True)
        files = [chunk.issues for chunk, span in chunks if span.first_row <= last and span.last_row >= first]
        found = pl.concat(map(self.results.issues, [entry.general, *files]))
        return found.filter(pl.col("row").is_between(first, last).fill_null(True))

    def evidence(
        self, header: str, prop: PropertyDefinition, mapped: Collection[str], context: Context
    ) -> dict[str, Any]:
        keeps_html = context.adapter and context.adapter.keep_html
        is_stored = prop.slug != PLAIN_NUMBER.slug
        key = (header, prop.type, is_stored, frozenset(mapped), keeps_html, *context.source.empty_values)
        if key not in self._evidence:
            reader = ValueReader(context.source, context.schema)
            for table in self.tables([header]):
                for clean in (clean_whitespace, strip_html) if context.adapter else ():
                    table = clean(table, context, Report())
                reader.survey(header, table[header], prop, mapped)
            self._evidence[key] = reader.notation.columns.get(header, Evidence()).dump()
        return self._evidence[key]


class _WholeColumnReader(ValueReader):
    """Surveys the feed's whole column in place of the few cells that it is shown."""

    def __init__(self, feed: FeedRows, context: Context) -> None:
        words = context.booleans
        super().__init__(context.source, context.schema, words.truthy, words.falsy, context.memory)
        self.notation.delimiter = feed.results.evidence.get(WHOLE_FILE, {}).get("delimiter")
        self._feed = feed
        self._context = replace(context)  # a copy, so that no cycle keeps the JavaScript engine alive

    def survey(self, name: str, column: Column, prop: PropertyDefinition, mapped: Collection[str] = ()) -> None:
        header = column.header
        if header is None or header not in self._feed.headers:
            super().survey(name, column, prop, mapped)
        elif prop.type in (*NUMERIC_TYPES, PropertyType.DATE):
            dumped = self._feed.evidence(header, prop, mapped, self._context)
            self.notation.load({header: dumped})


class Preview:
    """Gives any rows of a feed the result that a load of the whole feed would."""

    def __init__(self, feed: FeedRows, context: Context) -> None:
        self.context = context
        context.values = _WholeColumnReader(feed, context)

    def run(self, table: Table, stages: Iterable[Stage]) -> list[Outcome]:
        """Row errors do not end it. It is cut short after a step that `stops_load`."""
        outcomes = []
        skipped = pl.Series(dtype=ROW_NUMBER)
        for stage in stages:
            for outcome in run_steps(table, stage.steps, self.context):
                issues = outcome.issues.filter(~is_one_of(outcome.issues["row"], skipped))
                outcomes.append(replace(outcome, issues=issues))
                skipped = pl.concat([skipped, issues.filter(severity=ERROR)["row"]])
            if outcomes[-1].stops_load:
                break
            table = outcomes[-1].after
            if stage.survey:
                stage.survey(table, self.context)
        return outcomes
