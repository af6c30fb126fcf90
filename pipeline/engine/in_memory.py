"""Runs the steps on some of a feed's rows and stores nothing: for the live feed, previews, the inbox and proposals."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import WITH_NOTATION
from pipeline.core.issues import ERROR
from pipeline.core.table import ROW_NUMBER, Column, Table, is_one_of
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.engine.feed_rows import FeedRows
from pipeline.engine.steps import Outcome, run_stage
from pipeline.steps.step import Stage
from pipeline.values.notation import WHOLE_FILE
from pipeline.values.reader import ValueReader


class InMemoryRun:
    """Gives any rows of a feed the result that a load of the whole feed would."""

    def __init__(self, feed: FeedRows, context: Context) -> None:
        self.context = context
        context.values = _WholeColumnReader(feed, context)

    def run(self, table: Table, stages: Iterable[Stage]) -> list[Outcome]:
        """Each step's outcome, up to one that stops the load. As in a load, a row with an error gets no more issues."""
        outcomes = []
        skipped = pl.Series(dtype=ROW_NUMBER)
        for stage in stages:
            for outcome in run_stage(table, stage, self.context):
                issues = outcome.issues.filter(~is_one_of(outcome.issues["row"], skipped))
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
        self._feed = feed
        self._context = replace(context)  # a copy, so that no cycle keeps the JavaScript engine alive

    def survey(self, name: str, column: Column, prop: PropertyDefinition, mapped: Collection[str] = ()) -> None:
        header = column.header
        if header is None or header not in self._feed.headers:
            super().survey(name, column, prop, mapped)
        elif prop.type in WITH_NOTATION:
            self.notation.load({header: self._feed.evidence(header, prop, mapped, self._context)})
