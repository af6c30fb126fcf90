"""Finds what an adapter leaves open in a feed, by running the real steps over the columns that can."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pipeline.context.context import Context
from pipeline.core.issues import ERROR
from pipeline.core.names import fold, quote
from pipeline.core.table import Table
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, names_in
from pipeline.engine.feed_rows import FeedRows, InMemoryRun
from pipeline.engine.steps import StepOutcome, run_stage
from pipeline.formats.nested.units import serving_columns
from pipeline.steps.normalize import NORMALIZATION
from pipeline.steps.normalize.columns import fill_defaults
from pipeline.suggest.headers import match_columns
from pipeline.suggest.inbox.items import Item, UnmappedColumn, ranked
from pipeline.suggest.inbox.lookups import missing_rows
from pipeline.suggest.inbox.values import RefusalTally, checked_columns

_MAPPING, _READING = NORMALIZATION
# No later step makes a value, so these show all that a load will be asked to take.
_STEPS = _READING.steps[: [step.run for step in _READING.steps].index(fill_defaults) + 1]
_STAGES = (_MAPPING, replace(_READING, steps=_STEPS))
_VALUES_TRIED = 30
_SAMPLES = 3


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
    tally = RefusalTally(context, feed.sheets)
    for table in feed.tables(_needed_headers(feed, mapping.after, context)):
        outcomes = run.run(table, _STAGES)
        if outcomes[-1].stops_load:
            return InboxFindings(ranked(columns), obstacle=_first_error(outcomes[-1]))
        tally.add(outcomes)
    return InboxFindings(ranked([*columns, *tally.items(), *missing_rows(feed, context)]), tally.is_cut_short)


def _needed_headers(feed: FeedRows, layout: Table, context: Context) -> set[str]:
    """The headers of the columns that are checked, that a rule uses or that the feed maps itself."""
    needed = {*checked_columns(layout, context), *map(layout.find, names_in(context.rules, Use.READ | Use.COMPUTED))}
    headers = {column.header or name for name, column in layout.columns.items() if name in needed}
    return headers | {header for header in feed.headers if fold(header) in map(fold, context.feed_mappings)}


def _first_error(outcome: StepOutcome) -> str:
    return outcome.issues.filter(severity=ERROR)["message"][0]


def unmapped_columns(
    feed: FeedRows, layout: Table, context: Context, loaders: Iterable[LoaderDefinition]
) -> list[UnmappedColumn]:
    """The columns that no property and none of `loaders` uses. `layout` is the table after Column Mapping."""
    headers = _unmapped_headers(layout, context, loaders)
    if not headers:
        return []
    filled = dict.fromkeys(headers, 0)
    samples: dict[str, list[str]] = {header: [] for header in headers}
    for table in feed.tables(headers):
        for header in headers:
            text = table[header].shown().drop_nulls()
            filled[header] += len(text)
            if len(samples[header]) < _VALUES_TRIED:
                first = text.unique(maintain_order=True).head(_VALUES_TRIED)
                samples[header] = list(dict.fromkeys([*samples[header], *first]))[:_VALUES_TRIED]

    labels = context.attributes
    taken = _taken(layout, context)
    choices = {
        slug: title for slug, title in labels.titles.items() if slug not in labels.properties or labels.live(slug)
    }
    suggestions = match_columns(samples, choices.keys() - taken.keys(), labels, context.schema)
    return [
        UnmappedColumn(
            text=header,
            rows=filled[header],
            samples=samples[header][:_SAMPLES],
            choices=choices,
            suggestion=suggestions.get(header),
            headers=feed.headers,
            taken=taken,
        )
        for header in headers
    ]


def _unmapped_headers(layout: Table, context: Context, loaders: Iterable[LoaderDefinition]) -> list[str]:
    wanted = names_in(context.rules, Use.READ | Use.COMPUTED)
    wanted += [name for config in loaders for name in names_in(config, Use.TAKEN_FROM_FILE)]
    used = set(map(layout.find, wanted))
    # The adapter has no say over a header that the feed maps itself, nor over one whose place such a header took.
    by_feed = set(map(fold, context.feed_mappings))
    by_adapter = set(map(fold, context.rules.column_mappings))
    used |= serving_columns([column.header or name for name, column in layout.columns.items()], context.shape)
    headers = []
    for name, column in layout.columns.items():
        if not column.header or name in used or context.vocabulary.labels().slugs_for(name):
            continue
        was_displaced = name == column.header and fold(name) in by_adapter
        if fold(column.header) not in by_feed and not was_displaced:
            headers.append(column.header)
    return headers


def _taken(layout: Table, context: Context) -> dict[str, str]:
    """The names that are fed already, each with the words for what feeds it."""
    slugs_for = context.attributes.slugs_for
    by_file = {name: f"the column {quote(column.header or name)}" for name, column in layout.columns.items()}
    # A mapping copies its column under any of its names, so one that names a property still needs that property fed.
    by_loader = {
        slug: "the loader"
        for target, source in context.config.federated_mappings.items()
        for slug in slugs_for(target)
        if slug not in slugs_for(source)
    }
    return by_loader | by_file
