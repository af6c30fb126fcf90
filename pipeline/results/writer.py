"""Storing step results as a load runs."""

import uuid
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import polars as pl

from pipeline.core.codes import LEFT_AS_TYPED
from pipeline.core.files import PACKED, Files, Write, write_frame
from pipeline.core.issues import ERROR
from pipeline.core.table import Table, any_of
from pipeline.core.threads import AT_ONCE
from pipeline.results.grid import changed_cells, predecessors
from pipeline.results.manifest import (
    LINKS,
    NO_LINKS,
    PARTS,
    ROW_COLUMN,
    ChunkEntry,
    ColumnEntry,
    IssueFile,
    Span,
    StepEntry,
    StepsManifest,
)
from pipeline.results.reader import Results


@dataclass
class StoredChunk:
    """A chunk whose file is written, and the columns that it has."""

    columns: list[ColumnEntry]
    entry: ChunkEntry


class ResultWriter(Results):
    """Results that a running load adds to."""

    def __init__(self, files: Files, folder: str, steps: list[StepEntry] | None = None) -> None:
        """`steps` are those of an earlier attempt to go on from."""
        super().__init__(files, steps or [], {})
        self.folder = folder
        self._general: dict[int, list[pl.DataFrame]] = defaultdict(list)
        # The first chunks as the latest step left them, which spares a small file from being read back at all.
        self._latest: dict[int, tuple[ChunkEntry, Table]] = {}

    def table(self, step: int, chunk: int, names: Collection[str] | None = None) -> Table:
        entry = self.steps[step]
        record, table = self._latest.get(chunk, (None, None))
        wanted = [column.name for column in entry.columns if names is None or column.name in names]
        if table and record is entry.chunks[chunk] and list(table.columns) == wanted:
            return table
        return super().table(step, chunk, names)

    def begin(self, name: str, *, brings_rows: bool = False) -> int:
        """Add a step, and return its position."""
        step = len(self.steps)
        origin = step if brings_rows or not self.steps else self.steps[-1].origin
        self.steps.append(StepEntry(name, origin))
        return step

    def add_rows(self, step: int, table: Table, write: Write = write_frame) -> None:
        """Store a chunk of a step that brings in rows. `name_columns` follows the last one."""
        self.steps[step].spans.append(Span(table.rows[0], table.rows[-1], table.height))
        linked = (name for name, column in table.columns.items() if column.links is not None)
        self.steps[step].linked = list(dict.fromkeys([*self.steps[step].linked, *linked]))
        self._add(step, self._store(Table(table.rows), table, {ROW_COLUMN: table.rows}, write), table)

    def name_columns(self, step: int, headers: list[str]) -> None:
        self.steps[step].columns = [ColumnEntry(header, header, [], None) for header in headers]

    def store_changes(self, before: Table, after: Table) -> StoredChunk:
        """Write what a step did to a chunk, on any thread. Each column of `before` is its own base."""
        record = self._store(before, after, {}, write_frame)
        masks = []
        for name, old_name in predecessors(before.columns, after.columns).items():
            mask = changed_cells(None if old_name is None else before[old_name], after[name])
            if mask is not None and mask.any():
                record.changed[name] = int(mask.sum())
                masks.append(mask)
        record.rows_changed = int(any_of(masks).sum()) if masks else 0
        named = after.columns.items()
        return StoredChunk([ColumnEntry(name, one.header, list(one.aliases), one.base) for name, one in named], record)

    def add_changes(self, step: int, chunk: StoredChunk, table: Table | None = None) -> None:
        """List a step's next chunk. With its `table`, the next stage need not read it back."""
        if not self.steps[step].chunks:
            self.steps[step].columns = chunk.columns
        self._add(step, chunk.entry, table)

    def _add(self, step: int, record: ChunkEntry, table: Table | None) -> None:
        if table and (chunk := len(self.steps[step].chunks)) < AT_ONCE:
            self._latest[chunk] = (record, table)
        self.steps[step].chunks.append(record)

    def keep_rows(self, step: int) -> None:
        """Give a step that only reports the rows of the step before it."""
        if step:
            entry, earlier = self.steps[step], self.steps[step - 1]
            entry.columns = [replace(column, base=column.name) for column in earlier.columns]
            entry.chunks = [ChunkEntry() for _ in earlier.chunks]

    def add_issues(self, step: int, issues: pl.DataFrame) -> None:
        """Store issues in row order, once for each chunk. One on a row that no chunk holds counts as general."""
        if issues.is_empty():
            return
        rest = issues
        for record, span in zip(self.steps[step].chunks, self.spans(step), strict=True):
            inside = rest["row"].is_between(span.first_row, span.last_row).fill_null(False)
            if inside.any():
                record.issues = self._store_issues(rest.filter(inside))
                rest = rest.filter(~inside)
        if not rest.is_empty():
            self.add_general(step, rest)

    def add_general(self, step: int, issues: pl.DataFrame) -> None:
        self._general[step].append(issues)

    def save(self) -> str:
        """Write a manifest of all that is stored so far, and return its name."""
        for step, frames in self._general.items():
            entry = self.steps[step]
            general = pl.concat([self.issues(entry.general), *frames]).unique()
            # Sorted, so that the order does not depend on which chunk reported what.
            position = {column.header or column.name: index for index, column in enumerate(entry.columns)}
            by_column = pl.col("column").replace_strict(position, default=-1, return_dtype=pl.Int32)
            entry.general = self._store_issues(general.sort("row", by_column, "code", "message"))
        self._general.clear()
        name = self._new_name(f"json{PACKED}")
        StepsManifest(steps=self.steps, evidence=self.evidence).write(self.files, name)
        return name

    def _store(self, before: Table, after: Table, fields: dict[str, pl.Series], write: Write) -> ChunkEntry:
        """Write the parts of columns that differ from their base. A kind or mark that all cells share is no field."""
        record = ChunkEntry()
        for name, column in after.columns.items():
            base = None if column.base is None else before.columns.get(column.base)
            for part in PARTS:
                series: pl.Series = getattr(column, part)
                if base is not None and (series is getattr(base, part) or series.equals(getattr(base, part))):
                    continue
                if part != "text" and series.min() == series.max():
                    record.stored.setdefault(name, {})[part] = series[0]
                else:
                    field = f"{part}{len(fields)}"
                    fields[field] = series
                    record.stored.setdefault(name, {})[part] = field
            if column.links is not (None if base is None else base.links):
                record.stored.setdefault(name, {})[LINKS] = _stored_links(column.links, fields)
        if fields:
            record.file = self._new_name("parquet")
            write(self.files, record.file, pl.DataFrame(fields))
        return record

    def _store_issues(self, issues: pl.DataFrame) -> IssueFile:
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        for code, column, count in issues.group_by("code", "column", maintain_order=True).len().iter_rows():
            counts[code][column or ""] = count
        errors = int((issues["severity"] == ERROR).sum())
        interim = [code for code in counts if code == LEFT_AS_TYPED.code]
        found = IssueFile(self._new_name("parquet"), errors, issues.height - errors, dict(counts), interim)
        write_frame(self.files, found.file, issues)
        return found

    def _new_name(self, extension: str) -> str:
        return f"{self.folder}/{uuid.uuid4().hex[:16]}.{extension}"


def _stored_links(links: pl.Series | None, fields: dict[str, pl.Series]) -> str | int:
    """Add a column's links to the fields, and say where they are."""
    if links is None:
        return NO_LINKS
    field = f"{LINKS}{len(fields)}"
    fields[field] = links
    return field
