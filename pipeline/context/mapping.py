"""Which column a header or a rule means, under an adapter's column mappings."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pipeline.context.context import Context
from pipeline.core.names import fold
from pipeline.core.table import Table
from pipeline.core.trail import Owner, Place


class ColumnMapping(NamedTuple):
    """What Column Mapping does with one header. `rule` is None where the header needs none."""

    name: str | None  # None for a column that is ignored
    rule: Place | None = None


def column_mappings(headers: Iterable[str], context: Context) -> dict[str, ColumnMapping]:
    """The feed's own mapping wins, then the adapter's list of ignored columns, then its mapping."""
    headers = list(headers)
    by_feed = _stated(headers, context.feed_mappings, Place(Owner.FEED, ()), context)
    by_adapter = _stated(headers, context.rules.column_mappings, Place(Owner.ADAPTER, ("column_mappings",)), context)
    ignored = {fold(header): index for index, header in enumerate(context.rules.ignored_columns)}
    taken_by_feed = {mapping.name for mapping in by_feed.values()}

    def mapping_of(header: str) -> ColumnMapping:
        if header in by_feed:
            return by_feed[header]
        if fold(header) in ignored:
            return ColumnMapping(None, Place(Owner.ADAPTER, ("ignored_columns", ignored[fold(header)])))
        mapping = by_adapter.get(header) or ColumnMapping(_slug_or_same(header, context))
        return ColumnMapping(header) if mapping.name in taken_by_feed else mapping

    return {header: mapping_of(header) for header in headers}


def new_names(headers: Iterable[str], context: Context) -> dict[str, str]:
    """What each header is called after Column Mapping. An ignored one is left out."""
    mappings = column_mappings(headers, context)
    return {header: mapping.name for header, mapping in mappings.items() if mapping.name is not None}


def _stated(headers: list[str], targets: Mapping[str, str], place: Place, context: Context) -> dict[str, ColumnMapping]:
    """The headers that are keys of `targets`: exactly, or else ignoring case and spacing."""
    spare_keys = {fold(key): key for key in targets if key not in headers}
    found = {}
    for header in headers:
        key = header if targets.get(header) else spare_keys.get(fold(header), "")
        if target := targets.get(key):
            found[header] = ColumnMapping(_slug_or_same(target, context), place.within(key))
    return found


def _slug_or_same(name: str, context: Context) -> str:
    """The slug of the one property that a name means, or else the name itself."""
    known = context.attributes
    slugs = known.slugs_for(name) or [
        slug for slug, title in known.titles.items() if fold(name) in (fold(slug), fold(title))
    ]
    return slugs[0] if len(slugs) == 1 else name


def rule_target(name: str, table: Table, context: Context) -> str:
    """The column that a rule writes to, which need not exist yet."""
    return name if name in context.attributes.titles else table.find(name) or _slug_or_same(name, context)
