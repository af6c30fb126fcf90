"""Which column a header or a rule means under an adapter, and which columns are its properties."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from pipeline.context.context import Context
from pipeline.core.names import fold
from pipeline.core.table import Table
from pipeline.core.trail import Owner, Place
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.references import Use, references
from pipeline.definitions.schema import ID_COLUMNS, TYPE_PATH

# The types whose cells are read by what the rest of their column shows.
WITH_NOTATION = frozenset({*NUMERIC_TYPES, PropertyType.DATE})
_PLACING = {fold(slug) for slug in (*ID_COLUMNS, TYPE_PATH)}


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
    loosely = {slug for slug, called in known.names if fold(name) in (fold(slug), fold(called))}
    slugs = known.slugs_for(name) or list(loosely)
    return slugs[0] if len(slugs) == 1 else name


def rule_target(name: str, table: Table, context: Context) -> str:
    """The column that a rule writes to, which need not exist yet."""
    return name if name in context.attributes.titles else table.find(name) or _slug_or_same(name, context)


def placing_columns(table: Table, context: Context, *, in_expressions: bool = False) -> set[str]:
    """The columns that an id or a type is copied from or, if asked, built from. Conditions do not count."""
    uses = Use.MAPPED_FROM | (Use.INGREDIENT if in_expressions else Use.COPIED)
    sources = [source.name for source in references(context.config, uses) if fold(source.target) in _PLACING]
    return {found for source in sources if (found := table.find(source))}


def properties(table: Table, context: Context, types: Collection[PropertyType]) -> dict[str, PropertyDefinition]:
    """The columns that are properties of these types, except those that give an id or a type and keep their form."""
    placing = placing_columns(table, context)
    found = {name: context.attributes.live(name) for name in table.columns if name not in placing}
    return {name: prop for name, prop in found.items() if prop and prop.type in types}
