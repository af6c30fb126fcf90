"""Proposes how to read a JSON or XML file that has no loader: its id, its family's, and the columns to offer."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from pipeline.context.context import Context
from pipeline.core.limits import MIB, Limits
from pipeline.core.names import fold, free_name
from pipeline.core.units import find_unit
from pipeline.definitions.source import Source
from pipeline.formats.document import DocumentReading
from pipeline.formats.files import is_document, read_file
from pipeline.formats.nested.cells import Value, texts_of
from pipeline.formats.nested.entries import ListEntry, enclosing_paths
from pipeline.formats.nested.rows import RowMaker
from pipeline.formats.nested.shape import Shape, ShapingNames
from pipeline.formats.nested.units import serving_columns, unit_columns, unit_meant
from pipeline.formats.reading import too_many_columns
from pipeline.suggest.proposals import words
from pipeline.suggest.records.ids import propose_ids
from pipeline.suggest.records.named_values import named_values
from pipeline.suggest.records.names import short_name

_MOST_RECORDS = 3_000
_MOST_BYTES = 8 * MIB
_MOST_ENTRIES = 120_000
_MOST_ROWS = 10_000


@dataclass(frozen=True)
class NestedProposal:
    """How to read a nested file. Every name is one that a mapping can take."""

    id: str | None
    family: str | None  # only where the id lies in a list of variants
    selectors: dict[str, str]  # each with its label
    replaced: list[str]  # the plain columns whose values the selectors give, and those that hold none
    columns: list[str] = field(default_factory=list)  # all that the first records have, with the selectors
    measurements: list[str] = field(default_factory=list)  # the columns beside which the file names a unit

    def label(self, column: str) -> str:
        """What a person would call a column, and what headers are matched on."""
        return self.selectors.get(column) or short_name(column, self.id.rpartition(".")[0] if self.id else "")

    def offered(self, headers: list[str]) -> list[str]:
        """Those of a reading's headers that are worth a property: no replaced columns, and no units of others."""
        left_out = {*self.replaced, *serving_columns(headers, self._shape)} - self.selectors.keys()
        return [header for header in headers if header not in left_out]

    def applied(self, context: Context) -> Context:
        """These rules, under which the file is read with the proposed rows and columns though nothing maps them."""
        ids = list(filter(None, (self.id, self.family)))
        return replace(context, proposed=ShapingNames.of(self.columns, ids, self._shape))

    @property
    def _shape(self) -> Shape:
        return Shape(tuple(self.selectors), frozenset(map(fold, self.measurements)))


def propose_nested(path: Path, filename: str, source: Source, limits: Limits) -> NestedProposal | None:
    """A proposal from a file's first records, or None unless it is JSON or XML. Raises `StopLoad`."""
    if not is_document(path, filename, source):
        return None
    reading = read_file(path, filename, source, (), limits)
    if not isinstance(reading, DocumentReading):
        return None
    records = list(_first_records(reading))
    own_id, family = propose_ids(records)
    found = named_values(records, own_id)
    selectors: dict[str, str] = {}
    for selector, label in found.selectors.items():
        selectors[selector] = free_name(label, set(selectors.values()))
    maker = RowMaker([own_id] if own_id else [], selectors, str)
    first_texts: dict[str, str] = {}
    for cells, _ in islice((row for record in records for row in maker.rows(record)), _MOST_ROWS):
        first_texts |= {name: _text_of(value) for name, value in cells.items() if not first_texts.get(name)}
    measurements = [name for name in _with_units(first_texts) if name not in found.replaced]
    # An empty list or a null has a column of its own, beside those of what it would hold.
    holders = {path for name in first_texts for path in enclosing_paths(name)}
    hollow = [name for name, text in first_texts.items() if name in holders and not text]
    replaced = list(dict.fromkeys([*found.replaced, *hollow]))
    return NestedProposal(own_id, family, selectors, replaced, list(first_texts), measurements)


def _text_of(value: Value) -> str:
    return next(iter(texts_of(value)), "")


def _with_units(first_texts: dict[str, str]) -> Iterator[str]:
    """The columns beside which a unit of measurement stands. That of a price is what the price is for."""
    units = {fold(name) for name, text in first_texts.items() if find_unit(unit_meant(text))}
    for name in first_texts:
        if not units.isdisjoint(unit_columns(name)) and not words.MONEY.within(name):
            yield name


def _first_records(reading: DocumentReading) -> Iterator[ListEntry]:
    size = entries = 0
    columns: set[str] = set()
    for number, (record, own_size) in enumerate(reading.records(), 1):
        columns.update(record.values)
        if len(columns) > reading.limits.columns:
            raise too_many_columns(reading.limits, number)
        yield record
        size += own_size
        entries += sum(map(len, record.lists.values()))
        if number >= _MOST_RECORDS or size >= _MOST_BYTES or entries >= _MOST_ENTRIES:
            return
