"""The `concatenate` rule."""

from collections.abc import Sequence

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes.normalizing import RULE_FAILED
from pipeline.core.issues import Report
from pipeline.core.names import quote
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Table, any_of
from pipeline.definitions.entity_types import LIST_TYPES
from pipeline.definitions.rules import TransformRule
from pipeline.steps.operands.readings import OperandReader, input_column


def concatenate(table: Table, name: str, rule: TransformRule, title: str, context: Context, report: Report) -> Column:
    """The column with the rule's fields joined, in each row that says anything about one of them."""
    sources = [input_column(table, part, name) for part in rule.fields]
    parts = [_without_errors_that_mean_empty(table[source], context) for source in sources]
    stated = any_of(~part.is_kind(Kind.ABSENT) for part in parts)
    column = table.columns.get(name) or Column.absent(table.height)
    column = column.overlay(stated, _joined(parts, rule.separator))
    # The other parts alone would pass for the whole text.
    column = column.put(any_of(part.is_kind(Kind.REFUSED) for part in parts), None, Kind.REFUSED)
    for part in reversed(parts):
        column = column.put(is_sheet_error(part.text), part.text, Kind.RAW)

    target = context.attributes.live(name)
    if target and target.type in LIST_TYPES:
        return column
    for source, part in zip(sources, parts, strict=True):
        if part.is_kind(Kind.LIST).any() and not OperandReader(table, context).expects_list(source):
            several = part.text.str.contains(MEMBER_SEPARATOR, literal=True).fill_null(False)
            message = (
                f"{title} cannot use {quote(part.header or source)}, which holds a list. "
                "Keep one value, or join them in an expression with .join(', ')."
            )
            report.add_rows(RULE_FAILED, table.rows.filter(several), message, column=column.header or name, name=name)
            column = column.put(several, None, Kind.REFUSED)
    return column


def _without_errors_that_mean_empty(part: Column, context: Context) -> Column:
    errors = is_sheet_error(part.text)
    return part.overlay(errors, context.values.without_placeholders(part)) if errors.any() else part


def _joined(parts: Sequence[Column], separator: str) -> Column:
    text = pl.select(pl.concat_str([pl.lit(part.shown()) for part in parts], separator=separator, ignore_nulls=True))
    joined = Column.of(text.to_series().replace("", None))
    # A number that has been read once must not be read again in the file's notation.
    was_read = any_of(part.is_kind(Kind.CANONICAL, Kind.TYPED, Kind.NUMBER) for part in parts)
    return joined.put(was_read, joined.text, Kind.CANONICAL)
