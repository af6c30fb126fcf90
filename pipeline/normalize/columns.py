"""Steps 3 and 10: which property a column is, and what stands in for a missing value."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pipeline.codes.normalizing import MAPPED_TWICE
from pipeline.context import Context
from pipeline.issues import Report, StopLoad
from pipeline.names import fold, listing, quote
from pipeline.normalize.literals import settled
from pipeline.table import Column, Kind, Mark, Table


def map_columns(table: Table, context: Context, report: Report) -> Table:
    names = new_names(table.columns, context)
    headers_by_name = defaultdict(list)
    for header, name in names.items():
        headers_by_name[name].append(header)
    for name, headers in headers_by_name.items():
        if len(headers) > 1:
            message = f"The columns {listing([quote(header) for header in headers])} are each read as {name}."
            raise StopLoad(MAPPED_TWICE, f"{message} {MAPPED_TWICE.advice}", column=headers[-1])
    return table.without(table.columns.keys() - names.keys()).renamed(names)


def new_names(headers: Iterable[str], context: Context) -> dict[str, str]:
    """What each header is called from step 3 on. An ignored one is left out."""
    headers = list(headers)
    by_feed = _targets(headers, context.feed_mappings, context)
    by_adapter = _targets(headers, context.rules.column_mappings, context)
    ignored = set(map(fold, context.rules.ignored_columns))
    names = {}
    for header in headers:
        if header in by_feed:
            names[header] = by_feed[header]
        elif fold(header) not in ignored:
            name = by_adapter.get(header) or _slug_or_same(header, context)
            # The feed's choice of a column for a property also overrides the adapter's.
            names[header] = header if name in by_feed.values() else name
    return names


def _targets(headers: list[str], mappings: Mapping[str, str], context: Context) -> dict[str, str]:
    folded = {fold(header): target for header, target in mappings.items() if header not in headers}
    targets = {header: mappings.get(header) or folded.get(fold(header)) for header in headers}
    return {header: _slug_or_same(target, context) for header, target in targets.items() if target}


def _slug_or_same(name: str, context: Context) -> str:
    known = context.attributes
    slugs = known.slugs_for(name) or [
        slug for slug, title in known.titles.items() if fold(name) in (fold(slug), fold(title))
    ]
    return slugs[0] if len(slugs) == 1 else name


def rule_target(name: str, table: Table, context: Context) -> str:
    """The column that a rule writes to, which need not exist yet."""
    return name if name in context.attributes.titles else table.find(name) or _slug_or_same(name, context)


def fill_defaults(table: Table, context: Context, report: Report) -> Table:
    for given, stated in context.rules.defaults.items():
        name = rule_target(given, table, context)
        value = settled(stated, name, context)
        if value in (None, ""):
            continue
        column = table.columns.get(name, Column.absent(table.height))
        lacking = column.is_kind(Kind.ABSENT)
        filled = column.overlay(lacking | column.is_empty(), Column.constant(value, table.height))
        table = table.with_columns({name: filled.marked(lacking, Mark.FALLBACK)})
    return table
