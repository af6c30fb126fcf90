"""Normalized cells as views and exports show them. What a load stores is not affected."""

from collections.abc import Callable

from pipeline.context.context import Context
from pipeline.context.mapping import properties
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Table, map_distinct
from pipeline.definitions.entity_types import SELECT_TYPES, OptionDefinition, PropertyType

OPTION_FORMS: dict[str, Callable[[OptionDefinition], str]] = {
    "labels": lambda option: option.title,
    "keys": lambda option: option.key,
    "codes": lambda option: option.code or option.key,
}


def presented(table: Table, context: Context, options: str) -> Table:
    """The table with options in one of `OPTION_FORMS`, and dates in the adapter's format."""
    changed = {}
    for name, prop in properties(table, context, SELECT_TYPES).items():
        words = {option.key: OPTION_FORMS[options](option) for option in context.schema.options(prop)}
        changed[name] = _worded(table[name], words)
    for name in properties(table, context, {PropertyType.DATE}):
        column = table[name]
        dates = column.text.str.to_date("%Y-%m-%d", strict=False)
        is_read = column.is_kind(Kind.CANONICAL) & dates.is_not_null()
        changed[name] = column.put(is_read, dates.dt.strftime(context.rules.strftime))
    return table.with_columns(changed)


def _worded(column: Column, words: dict[str, str]) -> Column:
    def word(keys: str) -> str:
        return MEMBER_SEPARATOR.join(words.get(key, key) for key in keys.split(MEMBER_SEPARATOR))

    return column.put(column.is_kind(Kind.CANONICAL, Kind.LIST), map_distinct(column.text, word))
