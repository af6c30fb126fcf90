"""Rows as RFC 4180 records, and a reply's records as cells."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from operator import methodcaller

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import new_names, placing_columns
from pipeline.core.codes import BAD_REPLY
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.core.names import quote
from pipeline.core.table import Column, Kind, Mark, Table, is_one_of
from pipeline.definitions.entity_types import TEXT_TYPES
from pipeline.formats.clean import clean_text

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


def column_origins(sent: Sequence[str], returned: Sequence[str]) -> dict[str, str]:
    """The sent column that each returned one stands for: that of its name, or the one whose place it took."""
    renamed = {new: old for old, new in zip(sent, returned, strict=False) if old not in returned and new not in sent}
    return {name: name for name in returned if name in sent} | renamed


class Returned:
    """One batch's reply, beside the rows that were sent."""

    def __init__(self, texts: Mapping[str, pl.Series], sent: Table, origins: Mapping[str, str], wire: Wire) -> None:
        self._texts = texts
        self._originals = {name: sent[origin] for name, origin in origins.items()}
        self._sent = {name: wire.texts(origin, sent[origin]) for name, origin in origins.items()}

    def columns(self) -> dict[str, Column]:
        return {name: self._column(name) for name in self._texts}

    @cached_property
    def untouched(self) -> list[str]:
        """The columns that hold nothing but what was sent in them."""
        return [name for name, sent in self._sent.items() if self._holds_only(name, sent)]

    def _holds_only(self, name: str, sent: pl.Series) -> bool:
        return self._texts[name].equals(sent) or is_one_of(self._texts[name], sent).all()

    def _column(self, name: str) -> Column:
        text = self._texts[name]
        if name not in self._sent:
            return Column.of(clean_text(text))
        original, sent = self._originals[name], self._sent[name]
        if text.equals(sent):
            return original
        column = Column.of(clean_text(text))
        if _is_plain(original, sent):
            return column
        places = _places_by_text(text, sent, original)
        if self.untouched:
            is_as_sent = sent.gather(self._places_by_row).eq_missing(text)
            places = self._places_by_row.zip_with(is_as_sent, places)
        return column.overlay(places.is_not_null(), original.pick(methodcaller("gather", places)))

    @cached_property
    def _places_by_row(self) -> pl.Series:
        """Where each returned row stood among those sent, by its untouched cells. Equal rows keep their order."""

        def keyed(texts: Mapping[str, pl.Series]) -> pl.DataFrame:
            keys = pl.DataFrame({str(place): texts[name] for place, name in enumerate(self.untouched)})
            return keys.with_columns(repeat=pl.int_range(pl.len()).over(keys.columns))

        returned = keyed(self._texts)
        sent = keyed(self._sent).with_row_index("place")
        return returned.join(sent, on=returned.columns, how="left", maintain_order="left")["place"]


def _is_plain(original: Column, sent: pl.Series) -> bool:
    """Whether reading the sent texts anew gives the very same cells."""
    is_bare = original.is_kind(Kind.RAW) & (original.marks == int(Mark.NONE))
    return is_bare.all() and clean_text(sent).equals(original.text)


def _places_by_text(returned: pl.Series, sent: pl.Series, original: Column) -> pl.Series:
    """Where a cell with each returned text was sent. Null if none was, or if different cells were written alike."""
    cells = pl.DataFrame({"sent": sent, "text": original.text, "kind": original.kind, "marks": original.marks})
    distinct = cells.with_row_index("place").drop_nulls("text").unique(cells.columns)
    certain = distinct.unique("sent", keep="none")
    return returned.to_frame("sent").join(certain, on="sent", how="left", maintain_order="left")["place"]
