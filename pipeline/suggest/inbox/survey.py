"""Finds what an adapter leaves open in a feed, by running the real steps over the columns that can."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pipeline.context.context import Context
from pipeline.core.issues import ERROR
from pipeline.core.names import fold
from pipeline.core.table import Table
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, names_in
from pipeline.engine.feed_rows import FeedRows, InMemoryRun
from pipeline.engine.steps import StepOutcome, run_stage
from pipeline.steps.normalize import NORMALIZATION
from pipeline.steps.normalize.columns import fill_defaults
from pipeline.suggest.inbox.columns import unmapped_columns
from pipeline.suggest.inbox.items import Item, ranked
from pipeline.suggest.inbox.values import RefusalTally, checked_columns

_MAPPING, _READING = NORMALIZATION
# No later step makes a value, so these show all that a load will be asked to take.
_STEPS = _READING.steps[: [step.run for step in _READING.steps].index(fill_defaults) + 1]
_STAGES = (_MAPPING, replace(_READING, steps=_STEPS))


@dataclass(frozen=True)
class InboxFindings:
    """The open questions in one feed."""

    items: list[Item] = field(default_factory=list)
    is_cut_short: bool = False  # a column has more refused values than are listed
    obstacle: str | None = None  # what kept the feed's values from being checked


def survey(feed: FeedRows, context: Context, loaders: Iterable[LoaderDefinition]) -> InboxFindings:
    """The open questions in a feed. `loaders` are all those that share the adapter."""
    no_rows = Table.from_text([], {header: [] for header in feed.headers})
    mapping = run_stage(no_rows, replace(_MAPPING, survey=None), context)[-1]
    if mapping.stops_load:
        return InboxFindings(obstacle=_first_error(mapping))
    columns = unmapped_columns(feed, mapping.after, context, loaders)
    run = InMemoryRun(feed, context)
    tally = RefusalTally(context)
    for table in feed.tables(_needed_headers(feed, mapping.after, context)):
        outcomes = run.run(table, _STAGES)
        if outcomes[-1].stops_load:
            return InboxFindings(ranked(columns), obstacle=_first_error(outcomes[-1]))
        tally.add(outcomes)
    return InboxFindings(ranked([*columns, *tally.items()]), tally.is_cut_short)


def _needed_headers(feed: FeedRows, layout: Table, context: Context) -> set[str]:
    """The headers of the columns that are checked, that a rule uses or that the feed maps itself."""
    needed = {*checked_columns(layout, context), *map(layout.find, names_in(context.rules, Use.READ | Use.COMPUTED))}
    headers = {column.header or name for name, column in layout.columns.items() if name in needed}
    return headers | {header for header in feed.headers if fold(header) in map(fold, context.feed_mappings)}


def _first_error(outcome: StepOutcome) -> str:
    return outcome.issues.filter(severity=ERROR)["message"][0]
