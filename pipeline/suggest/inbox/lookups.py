"""The keys for which a load of a feed would find no row in a lookup."""

from collections.abc import Iterator

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import LOOKUP_MISSING
from pipeline.definitions.references import Use, names_in
from pipeline.engine.feed_rows import FeedRows, InMemoryRun
from pipeline.engine.stages import stages
from pipeline.suggest.inbox.items import MissingRow
from pipeline.suggest.inbox.values import MOST_LISTED


def missing_rows(feed: FeedRows, context: Context) -> Iterator[MissingRow]:
    """Those of the adapter's rules and of the loader's."""
    named = [*names_in(context.rules, Use.LOOKUP), *names_in(context.config, Use.LOOKUP)]
    if not any(lookup and lookup.default is None for lookup in map(context.schema.lookup, named)):
        return
    run = InMemoryRun(feed, context)
    outcomes = (outcome for table in feed.tables() for outcome in run.run(table, stages(context)[:-1]))
    issues = pl.concat(outcome.issues.filter(pl.col("value") != "", code=LOOKUP_MISSING.code) for outcome in outcomes)
    counts = (
        issues.drop_nulls("setting")
        .group_by("setting_value", "value")
        .agg(pl.min("row"), rows=pl.col("row").n_unique())
    )
    for lookup, key, row, rows in counts.sort("rows", "row", descending=[True, False]).head(MOST_LISTED).iter_rows():
        yield MissingRow(text=key, rows=rows, lookup=lookup, first_row=feed.sheets.label(row))
