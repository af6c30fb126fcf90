"""Reading stored step results back into tables."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, Self

import polars as pl

from pipeline.core.files import Files, read_frame, read_manifest
from pipeline.core.issues import ISSUE_SCHEMA
from pipeline.core.table import Column, Kind, Mark, Table, repeated, uniform
from pipeline.results.manifest import FORMAT, PARTS, ROW_COLUMN, ColumnEntry, IssueFile, Span, StepEntry

# Where a part of a column is: a field of a file, one value for every cell, or nowhere (all null).
Place = tuple[str, str] | int | None
_ABSENT: dict[str, Place] = {"text": None, "kind": int(Kind.ABSENT), "marks": int(Mark.NONE)}


class Results:
    """Steps and chunks are addressed by their position."""

    def __init__(self, files: Files, steps: list[StepEntry], evidence: dict[str, Any]) -> None:
        self.files = files
        self.steps = steps
        # What the whole file showed about its decimal marks and date order.
        self.evidence = evidence

    @classmethod
    def open(cls, files: Files, manifest: str) -> Self:
        content = read_manifest(files, manifest, FORMAT)
        return cls(files, [StepEntry.load(step) for step in content["steps"]], content["evidence"])

    def spans(self, step: int) -> list[Span]:
        """The chunks that the step got through, which is not all of them if it stopped the load."""
        entry = self.steps[step]
        return self.steps[entry.origin].spans[: len(entry.chunks)]

    def height(self, step: int) -> int:
        return sum(span.height for span in self.spans(step))

    def chunk_of(self, step: int, row: int) -> int | None:
        spans = self.spans(step)
        chunk = bisect_left(spans, row, key=lambda span: span.last_row)
        return chunk if chunk < len(spans) and spans[chunk].first_row <= row else None

    def locate(self, step: int, row: int) -> tuple[int, int] | None:
        """The chunk that holds a row of the file, and the row's position in it."""
        chunk = self.chunk_of(step, row)
        if chunk is None:
            return None
        index = self.table(step, chunk, ()).rows.index_of(row)
        return None if index is None else (chunk, index)

    def table(self, step: int, chunk: int, names: Collection[str] | None = None) -> Table:
        """A chunk's rows after a step, with all its columns or only the named ones."""
        entries = [entry for entry in self.steps[step].columns if names is None or entry.name in names]
        places = self._places(step, chunk, entries)
        rows_place = (self.steps[self.steps[step].origin].chunks[chunk].file or "", ROW_COLUMN)
        fields: dict[str, set[str]] = defaultdict(set)
        for place in (rows_place, *places.values()):
            if isinstance(place, tuple):
                fields[place[0]].add(place[1])
        frames = {file: self._frame(file, sorted(wanted)) for file, wanted in fields.items()}
        rows = frames[rows_place[0]][ROW_COLUMN]
        series: dict[Place, pl.Series] = {}
        for place in set(places.values()):
            if isinstance(place, tuple):
                series[place] = frames[place[0]][place[1]]
            else:
                series[place] = repeated(None, len(rows)) if place is None else uniform(place, len(rows))
        columns = {}
        for entry in entries:
            text, kind, marks = (series[places[entry.name, part]] for part in PARTS)
            columns[entry.name] = Column(text, kind, marks, entry.header, tuple(entry.aliases), entry.base)
        return Table(rows, columns)

    def tables(self, step: int, names: Collection[str] | None = None) -> Iterator[Table]:
        return (self.table(step, chunk, names) for chunk in range(len(self.steps[step].chunks)))

    def issues(self, found: IssueFile | None) -> pl.DataFrame:
        """The issues in a file. A field that an earlier release did not store is null."""
        if found is None:
            return ISSUE_SCHEMA.to_frame()
        return pl.concat([ISSUE_SCHEMA.to_frame(), read_frame(self.files, found.file)], how="diagonal")

    def _frame(self, file: str, fields: list[str]) -> pl.DataFrame:
        return read_frame(self.files, file, fields).rechunk()

    def _places(self, step: int, chunk: int, entries: list[ColumnEntry]) -> dict[tuple[str, str], Place]:
        """Follow each part of each column back to the step that last wrote it."""
        places = {(entry.name, part): _ABSENT[part] for entry in entries for part in PARTS}
        sought = {key: key[0] for key in places}
        for earlier in reversed(self.steps[self.steps[step].origin : step + 1]):
            record = earlier.chunks[chunk]
            bases = {column.name: column.base for column in earlier.columns}
            further = {}
            for key, name in sought.items():
                stored = record.stored.get(name, {}).get(key[1])
                if stored is not None:
                    places[key] = stored if isinstance(stored, int) else (record.file or "", stored)
                elif (base := bases.get(name)) is not None:
                    further[key] = base
            sought = further
        return places
