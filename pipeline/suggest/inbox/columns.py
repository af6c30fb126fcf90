"""The columns that nothing takes."""

from collections.abc import Iterable

import polars as pl

from pipeline.context.context import Context
from pipeline.core.names import fold, quote
from pipeline.core.table import Table
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, names_in
from pipeline.engine.feed_rows import FeedRows
from pipeline.suggest.headers.properties import match_columns
from pipeline.suggest.inbox.items import UnmappedColumn

_VALUES_TRIED = 30
_SAMPLES = 3


def unmapped_columns(
    feed: FeedRows, layout: Table, context: Context, loaders: Iterable[LoaderDefinition]
) -> list[UnmappedColumn]:
    """`layout` has the columns as step 3 leaves them. None that any of `loaders` uses is offered for ignoring."""
    headers = _unmapped_headers(layout, context, loaders)
    if not headers:
        return []
    filled = dict.fromkeys(headers, 0)
    values = {header: pl.Series(dtype=pl.String) for header in headers}
    for table in feed.tables(headers):
        for header in headers:
            text = table[header].shown().drop_nulls()
            filled[header] += len(text)
            if len(values[header]) < _VALUES_TRIED:
                values[header] = pl.concat([values[header], text]).unique(maintain_order=True).head(_VALUES_TRIED)

    labels, taken = context.attributes, _taken(layout, context)
    choices = {
        slug: title for slug, title in labels.titles.items() if slug not in labels.properties or labels.live(slug)
    }
    samples = {header: found.to_list() for header, found in values.items()}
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
    by_feed, by_adapter = set(map(fold, context.feed_mappings)), set(map(fold, context.rules.column_mappings))
    return [
        header
        for name, column in layout.columns.items()
        if (header := column.header)
        and name not in used
        and not context.vocabulary.labels().slugs_for(name)
        and fold(header) not in by_feed
        and not (name == header and fold(header) in by_adapter)
    ]


def _taken(layout: Table, context: Context) -> dict[str, str]:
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
