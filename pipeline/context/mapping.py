"""Which column a header or a rule means, under an adapter's column mappings."""

from collections.abc import Iterable, Mapping

from pipeline.context.context import Context
from pipeline.core.names import fold
from pipeline.core.table import Table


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
