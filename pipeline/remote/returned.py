"""A reply's cells. One that comes back as it was sent is the file's own cell again, with its kind and marks."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from operator import methodcaller

import polars as pl

from pipeline.core.table import Column, Kind, Mark, Table, is_one_of
from pipeline.formats.clean import clean_text
from pipeline.remote.records import Wire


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
