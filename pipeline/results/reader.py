"""Reading stored step results back into tables."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, Self

import polars as pl

from pipeline.core.files import Files, read_frame
from pipeline.core.issues import ISSUE_SCHEMA
from pipeline.core.sheets import Sheets, sheet_of_row
from pipeline.core.table import Column, Kind, Mark, Table, repeated, uniform
from pipeline.results.manifest import (
    LINKS,
    NO_LINKS,
    PARTS,
    ROW_COLUMN,
    ColumnEntry,
    IssueFile,
    Span,
    StepEntry,
    StepsManifest,
)

# Where a part of a column is: a field of a file, one value for every cell, or nowhere (all null).
Location = tuple[str, str] | int | None
_ABSENT: dict[str, Location] = {"text": None, "kind": int(Kind.ABSENT), "marks": int(Mark.NONE), LINKS: NO_LINKS}


def page_parts(window: slice, sizes: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """Where a page lies in consecutive pieces of these sizes: each one's position, with an offset and a length."""
    passed = 0
    for position, size in enumerate(sizes):
        offset = max(0, (window.start or 0) - passed)
        end = min(size, window.stop - passed)
        if offset < end:
            yield position, offset, end - offset
        passed += size


class Results:
    """A load's step results. Steps and chunks are addressed by their position."""

    def __init__(self, files: Files, steps: list[StepEntry], evidence: dict[str, Any]) -> None:
        self.files = files
        self.steps = steps
        # What the whole file showed about its decimal marks and date order.
        self.evidence = evidence

    @classmethod
    def open(cls, files: Files, manifest: str) -> Self:
        content = StepsManifest.read(files, manifest)
        return cls(files, content.steps, content.evidence)

    @property
    def sheets(self) -> Sheets:
        return Sheets([name for step in self.steps for name in step.sheets])

    def sheets_at(self, step: int) -> Sheets:
        """Those of a step's rows. A preprocessor may have returned other rows, which are of no sheet."""
        spans = self.steps[self.steps[step].origin].spans
        return Sheets() if spans and sheet_of_row(spans[0].first_row) is None else self.sheets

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
        locations = self._locations(step, chunk, entries)
        rows_location = (self.steps[self.steps[step].origin].chunks[chunk].file or "", ROW_COLUMN)
        series = self._read({rows_location, *locations.values()}, self._height_of(step, chunk))
        columns = {}
        for entry in entries:
            text, kind, marks = (series[locations[entry.name, part]] for part in PARTS)
            links = None if (linked := locations[entry.name, LINKS]) == NO_LINKS else series[linked]
            columns[entry.name] = Column(text, kind, marks, entry.header, tuple(entry.aliases), entry.base, links)
        return Table(series[rows_location], columns)

    def tables(self, step: int, names: Collection[str] | None = None) -> Iterator[Table]:
        return (self.table(step, chunk, names) for chunk in range(len(self.steps[step].chunks)))

    def issues(self, found: IssueFile | None) -> pl.DataFrame:
        """The issues in a file. A field that an earlier release did not store is null."""
        if found is None:
            return ISSUE_SCHEMA.to_frame()
        return pl.concat([ISSUE_SCHEMA.to_frame(), read_frame(self.files, found.file)], how="diagonal")

    def issues_between(self, step: int, first_row: int, last_row: int) -> pl.DataFrame:
        """A step's issues with the whole file, and with the rows in a range."""
        entry = self.steps[step]
        chunks = zip(entry.chunks, self.spans(step), strict=True)
        files = [chunk.issues for chunk, span in chunks if span.overlaps(first_row, last_row)]
        found = pl.concat(map(self.issues, [entry.general, *files]))
        return found.filter(pl.col("row").is_between(first_row, last_row).fill_null(True))

    def _height_of(self, step: int, chunk: int) -> int:
        return self.steps[self.steps[step].origin].spans[chunk].height

    def _read(self, locations: set[Location], height: int) -> dict[Location, pl.Series]:
        """The series at each location. Each file is opened once."""
        series: dict[Location, pl.Series] = {}
        fields_by_file = defaultdict(list)
        for location in locations:
            if isinstance(location, tuple):
                fields_by_file[location[0]].append(location[1])
            else:
                series[location] = repeated(None, height) if location is None else uniform(location, height)
        for file, fields in fields_by_file.items():
            frame = self._frame(file, sorted(fields))
            series |= {(file, field): frame[field] for field in fields}
        return series

    def _frame(self, file: str, fields: list[str]) -> pl.DataFrame:
        return read_frame(self.files, file, fields).rechunk()

    def _locations(self, step: int, chunk: int, entries: list[ColumnEntry]) -> dict[tuple[str, str], Location]:
        """Follow each part of each column back to the step that last wrote it."""
        locations = {(entry.name, part): absent for entry in entries for part, absent in _ABSENT.items()}
        has_links = self.steps[self.steps[step].origin].linked
        sought = {key: key[0] for key in locations if has_links or key[1] != LINKS}
        for earlier in reversed(self.steps[self.steps[step].origin : step + 1]):
            record = earlier.chunks[chunk]
            bases = {column.name: column.base for column in earlier.columns}
            further = {}
            for key, name in sought.items():
                stored = record.stored.get(name, {}).get(key[1])
                if stored is not None:
                    locations[key] = stored if isinstance(stored, int) else (record.file or "", stored)
                elif (base := bases.get(name)) is not None:
                    further[key] = base
            sought = further
        return locations
