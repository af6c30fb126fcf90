"""The rule that takes one part of a cell, such as the width of `40 x 30 x 20 cm`."""

from pipeline.context.context import Context
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import Column, Kind, map_distinct
from pipeline.definitions.rules import TransformRule
from pipeline.values.parts import part_of


def split_column(source: Column, name: str, rule: TransformRule, context: Context) -> Column:
    """One part of each of the source's cells, for the column `name`. It keeps the header, which may name the unit."""
    prop = context.attributes.live(name)
    kind = prop.type if prop else None
    source = context.values.without_placeholders(source)
    parts = map_distinct(source.text, lambda text: part_of(text, rule.separator, rule.part or 1, kind))
    column = source.put(source.is_filled() & ~is_sheet_error(source.text), parts)
    is_cut = column.text.ne_missing(source.text)
    return column.put(is_cut & column.is_kind(Kind.NUMBER, Kind.BOOLEAN), column.text, Kind.CANONICAL).tidied()
