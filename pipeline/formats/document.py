"""What JSON and XML share: records of named values, whose columns appear as the file goes on."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Set
from contextlib import suppress
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import polars as pl

from pipeline.core.codes import BROKEN_FILE, NO_DATA, NO_MATCH
from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import MIB, Limits, size_text
from pipeline.core.names import fold, listing
from pipeline.core.parts import marks_part
from pipeline.core.selectors import outer_name
from pipeline.core.table import MEMBER_SEPARATOR, ROW_NUMBER, Column, Table
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_text
from pipeline.formats.header import id_names
from pipeline.formats.nested.cells import ABSENT, Value, cell_of
from pipeline.formats.nested.entries import EveryPath, ListEntry, Lists, enclosing_paths
from pipeline.formats.nested.rows import RowMaker
from pipeline.formats.nested.shape import shape_of
from pipeline.formats.nested.units import with_units
from pipeline.formats.reading import Peek, Reading, Row, cell_too_large, over_limit, too_many_columns
from pipeline.formats.text import TextFile, choose_encoding, declared_encoding

# Its number from 1, its values, its size in the file, and the entries of its lists if any are wanted.
Record = tuple[int, dict[str, Value], int, Lists | None]
_ENTRY_BYTES = 64


class DocumentReading(Reading):
    """A file of records. A format hands over each record's values by column."""

    size_limit = "document_bytes"

    def __init__(self, path: Path, source: Source, known: Collection[str], limits: Limits) -> None:
        super().__init__(path, source, known, limits)
        self._file = TextFile(path, choose_encoding(path, source.encoding or declared_encoding(path), self._general))
        self.used["encoding"] = self._file.encoding
        self._shape = shape_of(known)
        self._lists: set[str] = set()  # the paths of arrays and of repeated elements

    def pieces(self) -> Iterator[str]:
        """The file's text from its start."""
        return self._file.pieces(min(MIB, self.limits.chunk_bytes))

    @abstractmethod
    def _records(self, report: Report, paths: Set[str]) -> Iterator[Record]:
        """`report` takes general warnings. `paths` are the lists, folded, whose entries are wanted."""

    def _as_in_file(self, path: str) -> str:
        """The column that a rule means by a path, where the format has several ways to write one."""
        return path

    def records(self) -> Iterator[tuple[ListEntry, int]]:
        """Each record with the entries of all its lists, and its size, for a proposal."""
        for _, values, size, lists in self._records(Report(), EveryPath()):
            yield ListEntry("", values, lists or {}), size

    def lists_by_column(self) -> dict[str, str]:
        """Once the file is read: for each column whose values lie in a list, the innermost such list."""
        around = ((name, path) for name in self.columns for path in (*enclosing_paths(name), name))
        return {name: path for name, path in around if path in self._lists}

    def peek(self, rows: int) -> Peek:
        first = list(islice(self._rows(Report()), rows))
        names = list(dict.fromkeys(name for _, values, *_ in first for name in values))
        fields = {fold(outer_name(name)) for name in names}
        names += [name for name in self._unmatched(names) if fold(outer_name(name)) in fields]
        grid: list[Row] = [(0, names)]
        for number, values, *_ in first:
            texts = [cell_of(values.get(name))[0] or "" for name in names]
            grid.append(
                (number, [text.replace(MEMBER_SEPARATOR, ", ").encode(errors="replace").decode() for text in texts])
            )
        return Peek(grid, self.used)

    def _rows(self, report: Report) -> Iterator[Record]:
        maker = RowMaker(id_names(self._known), self._shape.selectors, self._as_in_file)
        records = self._records(report, maker.paths)
        return self._made_rows(records, maker) if maker.paths else records

    def _made_rows(self, records: Iterator[Record], maker: RowMaker) -> Iterator[Record]:
        """The rows are numbered in turn where a record gives several."""
        added_rows = added_size = 0
        for number, own_values, size, lists in records:
            record = ListEntry("", own_values, lists or {})
            entries = max([1, *(len(record.lists.get(path, ())) for path in maker.id_paths)])
            for place, (values, repeated_size) in enumerate(maker.rows(record)):
                # A small file can stand for a huge table, so the rows still to come are counted in.
                if added_size + repeated_size * max(0, entries - place - 1) > self.limits.csv_bytes:
                    what = "With each record's values repeated on the rows of its entries, the file is larger"
                    raise over_limit(what, size_text(self.limits.csv_bytes), row=number + added_rows)
                if place:
                    added_rows += 1
                    added_size += repeated_size
                yield number + added_rows, values, size // entries + repeated_size, None

    def _unmatched(self, columns: Collection[str]) -> list[str]:
        """The selectors that picked nothing. Each is a column of absent cells, unless another stands in its place."""
        present = set(map(fold, columns))
        alternatives = dict(self._shape.alternatives)
        unmatched = []
        for name in self._shape.selectors:
            if fold(name) not in present and present.isdisjoint(alternatives.get(fold(name), ())):
                present.add(fold(name))
                unmatched.append(name)
        return unmatched

    def _read(self) -> Iterator[tuple[Table, Report]]:
        general = Report()
        names: dict[str, Value] = {}
        batch: list[Record] = []
        size = most_rows = 0
        for row in self._rows(general):
            number, values, row_size, _ = row
            if not any(cell_of(value)[0] for value in values.values()):
                continue
            names |= values
            if has_new_names := len(names) > len(self.columns):
                if len(names) > self.limits.columns:
                    raise too_many_columns(self.limits, number)
                most_rows = self.limits.rows_per_chunk(len(names))
            if batch and (len(batch) >= most_rows or size + row_size > self.limits.chunk_bytes):
                yield self._table(batch), Report()
                batch, size = [], 0
            if has_new_names:
                self.columns = list(names)
            batch.append(row)
            size += row_size
        if batch:
            unmatched = self._unmatched(self.columns)
            if unmatched and not any(map(marks_part, self.columns)):
                general.add(NO_MATCH, f"No record has a match for {listing(unmatched)}. {NO_MATCH.advice}")
            yield self._table(batch), general
            self.columns += unmatched

    def _table(self, batch: list[Record]) -> Table:
        rows = pl.Series(values=[number for number, _, _, _ in batch], dtype=ROW_NUMBER)
        columns = {}
        # Row by row, since a pass over all the records for each column keeps missing the processor's cache.
        absent = repeat(ABSENT)
        cells = list(chain.from_iterable(map(record.get, self.columns, absent) for _, record, _, _ in batch))
        width = len(self.columns)
        texts = _as_texts(cells)
        for place, name in enumerate(self.columns):
            if texts is None:
                column = columns[name] = _column(name, cells[place::width], rows)
            else:
                column = columns[name] = Column.of(texts.gather_every(width, place), header=name)
            too_large = column.text.str.len_bytes() > self.limits.cell_bytes
            if too_large.any():
                raise cell_too_large(self.limits, rows.filter(too_large)[0], name)
        return with_units(Table(rows, columns), self._shape)

    def _no_data(self) -> StopLoad:
        finding = "has no data rows" if any(map(str.strip, self.pieces())) else "is empty, so it has no data rows"
        return StopLoad(NO_DATA, f"The file {finding}. Check that it holds at least one record with values.")


def too_deep(limits: Limits, row: int | None) -> StopLoad:
    return over_limit("The file nests deeper", f"{limits.document_depth} levels", "Export it flatter.", row=row)


def record_too_large(limits: Limits, row: int | None) -> StopLoad:
    return over_limit("A record is larger", size_text(limits.record_bytes), "Leave its largest values out.", row=row)


def check_entries(count: int, limits: Limits, row: int | None) -> None:
    """An entry takes far more room in memory than in the file."""
    if count > (most := limits.record_bytes // _ENTRY_BYTES):
        raise over_limit("A record's lists are longer", f"{most:,} entries", "Export it in smaller records.", row=row)


def check_nested_name(name: str, limits: Limits, row: int | None) -> None:
    """Every column below it repeats the name, so a long one would make a small file fill the memory."""
    if len(name) > limits.nested_name_length:
        raise over_limit("A nested name is longer", f"{limits.nested_name_length:,} characters", "Shorten it.", row=row)


def has_half_character(text: str | None) -> bool:
    return any("\ud800" <= character <= "\udfff" for character in text or "")


def half_character(row: int, column: str | None = None) -> StopLoad:
    message = "A text holds half a character (a lone \\ud800 to \\udfff escape). Remove or complete it."
    return StopLoad(BROKEN_FILE, message, row=row, column=column)


def _as_texts(values: list[Any]) -> pl.Series | None:
    """The values as cells, if all of them are sound texts."""
    if set(map(type, values)) == {str}:
        with suppress(UnicodeError, TypeError):
            return clean_text(pl.Series(values=values, dtype=pl.String))
    return None


def _column(name: str, values: list[Any], rows: pl.Series) -> Column:
    if (sound := _as_texts(values)) is not None:
        return Column.of(sound, header=name)
    texts, kinds = zip(*map(cell_of, values), strict=True)
    try:
        return Column.of(pl.Series(values=texts, dtype=pl.String), pl.Series(values=kinds, dtype=pl.UInt8), name)
    except (UnicodeError, TypeError):
        place = next(place for place, text in enumerate(texts) if has_half_character(text))
        raise half_character(rows[place], name) from None
