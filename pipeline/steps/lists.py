"""What to say of a list where one value is needed: a selector that would pick one."""

import polars as pl

from pipeline.context.context import Context
from pipeline.core.selectors import with_first_entry
from pipeline.core.table import MEMBER_SEPARATOR, Column, Table

_NAMING_ENDINGS = ("name", "type", "key", "lang", "currency")


def has_several(column: Column) -> pl.Series:
    return column.text.str.contains(MEMBER_SEPARATOR, literal=True).fill_null(False)


def selector_advice(table: Table, name: str, context: Context) -> str:
    """A sentence that shows a selector for a column. Empty for one that does not come from the file."""
    header = table[name].header
    if header is None:
        return ""
    # Without the list's path the position goes last, which picks the same.
    path = context.lists.get(header, header)
    advice = f"To pick one, map a selector such as {with_first_entry(header, path)}"
    fields = [other.removeprefix(f"{path}.") for other in context.lists if other.startswith(f"{path}.")]
    naming = (field for ending in _NAMING_ENDINGS for field in fields if field.lower().endswith(ending))
    if field := next((field for field in naming if f"{path}.{field}" != header), None):
        return f"{advice} or {path}[{field}=…]{header.removeprefix(path)}."
    return f"{advice}."
