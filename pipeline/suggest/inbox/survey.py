"""Runs the real steps over the columns of a feed that can leave something open."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pipeline.context.context import Context
from pipeline.core.issues import ERROR, Report, StopLoad
from pipeline.core.names import fold
from pipeline.core.table import Table
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, names_in
from pipeline.engine.feed_rows import FeedRows
from pipeline.engine.in_memory import InMemoryRun
from pipeline.steps.normalize import NORMALIZATION
from pipeline.steps.normalize.columns import fill_defaults, map_columns
from pipeline.suggest.inbox.columns import unmapped_columns
from pipeline.suggest.inbox.items import Item, ranked
from pipeline.suggest.inbox.values import Tally, checked_columns

_CLEANING, _READING = NORMALIZATION
# No later step makes a value, so these show all that a load will be asked to take.
_STEPS = _READING.steps[: [step.run for step in _READING.steps].index(fill_defaults) + 1]
_STAGES = (_CLEANING, replace(_READING, steps=_STEPS))


@dataclass(frozen=True)
class Findings:
    items: list[Item] = field(default_factory=list)
    is_cut_short: bool = False  # a column has more refused values than are listed
    obstacle: str | None = None  # what kept the feed's values from being checked


def survey(feed: FeedRows, context: Context, loaders: Iterable[LoaderDefinition]) -> Findings:
    """`loaders` are all those that share the adapter."""
    try:
        layout = map_columns(Table.from_text([], {header: [] for header in feed.headers}), context, Report())
    except StopLoad as stop:
        return Findings(obstacle=stop.message)
    columns = unmapped_columns(feed, layout, context, loaders)
    needed = {*checked_columns(layout, context), *map(layout.find, names_in(context.rules, Use.READ | Use.COMPUTED))}
    headers = {column.header or name for name, column in layout.columns.items() if name in needed}
    headers |= {header for header in feed.headers if fold(header) in map(fold, context.feed_mappings)}
    preview, tally = InMemoryRun(feed, context), Tally(context)
    for table in feed.tables(headers):
        outcomes = preview.run(table, _STAGES)
        if outcomes[-1].stops_load:
            return Findings(ranked(columns), obstacle=outcomes[-1].issues.filter(severity=ERROR)["message"][0])
        tally.add(outcomes)
    return Findings(ranked([*columns, *tally.items()]), tally.is_cut_short)
