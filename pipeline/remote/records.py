"""Rows as RFC 4180 records, and back."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import new_names, placing_columns
from pipeline.core.codes import BAD_REPLY
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.core.names import quote
from pipeline.core.table import Column, Kind, Table
from pipeline.definitions.entity_types import TEXT_TYPES

# No cell holds one, so it can stand between them.
_NUL = "\x00"
_DECIMAL_NUMBER = r"^(-?\d+)\.(\d+(?:%| \D+)?)$"


class Wire:
    """How cells are written for a loader's service, and how its records are split."""

    def __init__(self, header: Sequence[str], context: Context) -> None:
        assert context.config.preprocessor
        self._delimiter = context.config.preprocessor.delimiter_character
        self._limits = context.limits
        # What a service works out from a number is read in the file's notation, so the number must go out in it.
        has_commas = context.source.decimal_separator == ","
        self._with_commas = set(header) - _stored_as_text(header, context) if has_commas else set()

    def texts(self, name: str, column: Column) -> pl.Series:
        """A column's cells as the service gets them."""
        text = column.shown().fill_null("")
        if name not in self._with_commas:
            return text
        return text.str.replace(_DECIMAL_NUMBER, "${1},${2}").zip_with(column.is_kind(Kind.TYPED), text)

    def records(self, table: Table) -> pl.Series:
        cells = []
        for name, column in table.columns.items():
            text = self.texts(name, column)
            if (special := text.str.contains_any([self._delimiter, '"', "\r", "\n"])).any():
                text = ('"' + text.str.replace_all('"', '""', literal=True) + '"').zip_with(special, text)
            cells.append(pl.lit(text))
        return pl.select(pl.concat_str(cells, separator=self._delimiter)).to_series()

    def split(self, records: pl.Series, width: int) -> list[pl.Series]:
        return split_records(records, width, self._delimiter, self._limits)


def split_records(records: pl.Series, width: int, delimiter: str, limits: Limits) -> list[pl.Series]:
    """The texts of each column. Raises `StopLoad` for a record that is not `width` cells of CSV."""
    records = records.str.replace_all(_NUL, "", literal=True)
    cells = records.str.replace_all(delimiter, _NUL, literal=True)
    if not (quoted := records.str.contains('["\r\n]').arg_true()).is_empty():
        csv.field_size_limit(max(csv.field_size_limit(), limits.cell_bytes))
        cells = cells.scatter(quoted, pl.Series(_parse(records.gather(quoted), delimiter), dtype=pl.String))
    widths = cells.str.count_matches(_NUL, literal=True) + 1
    for index in (widths != width).arg_true().head(1):
        fault = f"has {widths[index]:,} {'value' if widths[index] == 1 else 'values'}, but the header has {width:,}"
        hint = " If the service uses another delimiter, set the preprocessor's (delimiter)." * (widths[index] == 1)
        raise StopLoad(BAD_REPLY, f"The width of row {index + 1:,} of the reply is wrong: it {fault}.{hint}")
    return cells.str.splitn(_NUL, width).struct.unnest().get_columns() if width else []


def _stored_as_text(header: Sequence[str], context: Context) -> set[str]:
    """The columns that become an id, a name or a text. To these, 100.25 and 100,25 are different values."""
    names = new_names(list(header), context) if context.adapter else {name: name for name in header}
    table = Table.from_text([], dict.fromkeys(header, ())).without(set(header) - names.keys()).renamed(names)
    labels = context.vocabulary.labels()

    def holds_text(target: str) -> bool:
        properties = map(labels.live, labels.slugs_for(target))
        return any(prop is None or prop.type in TEXT_TYPES for prop in properties)

    mappings = context.config.federated_mappings
    mapped = {table.find(source) for target, source in mappings.items() if holds_text(target)}
    texts = mapped | placing_columns(table, context, in_expressions=True) | set(filter(holds_text, table.columns))
    return {original for original, name in names.items() if name in texts}


def _parse(records: pl.Series, delimiter: str) -> Iterator[str]:
    # With one record after the last, a quote that never closes shows as a jump in the line number.
    reader = csv.reader(chain(records, [""]), delimiter=delimiter, skipinitialspace=delimiter != " ")
    for number, record in enumerate(records, start=1):
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        if cells is None or reader.line_num != number:
            fault = "an unclosed quote, a line break outside quotes, or a cell past the size limit"
            raise StopLoad(BAD_REPLY, f"The returned row {quote(record)} is not one CSV record: it has {fault}.")
        yield _NUL.join(cells)
