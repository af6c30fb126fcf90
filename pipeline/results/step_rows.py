"""A step's rows under the filters of its page. Only the chunks that hold the rows in view are read whole."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, reduce

import polars as pl

from pipeline.core.files import read_frame
from pipeline.core.table import ROW_NUMBER, Table, is_one_of
from pipeline.definitions.schema import ID_COLUMNS
from pipeline.results.grid import Grid, Heading, Row, changed_cells, heading, placed, predecessors
from pipeline.results.issue_list import chunk_errors
from pipeline.results.manifest import StepEntry
from pipeline.results.reader import Results, page_parts

CHANGED, ISSUES = "changed", "issues"
_NO_ROWS = pl.Series(dtype=ROW_NUMBER)


def column_sources(results: Results, step: int) -> dict[str, str | None]:
    """What each column was called before the step, or None for one that the step made."""
    entry = results.steps[step]
    if entry.origin == step:
        return {column.name: column.name for column in entry.columns}
    before = {column.name for column in results.steps[step - 1].columns}
    return predecessors(before, {column.name: column for column in entry.columns})


def removed_columns(results: Results, step: int) -> list[str]:
    if results.steps[step].origin == step or not results.steps[step].columns:
        return []
    kept = set(column_sources(results, step).values())
    return [column.name for column in results.steps[step - 1].columns if column.name not in kept]


def changed_columns(results: Results, step: int) -> list[tuple[str, int]]:
    """How many cells changed in each column, the most first."""
    counts: Counter[str] = Counter()
    for chunk in results.steps[step].chunks:
        counts.update(chunk.changed)
    return counts.most_common()


def find_column(results: Results, step: int, name: str) -> str | None:
    """What this step calls the column that it or another step calls `name`."""
    own = results.steps[step].columns
    namesakes = (column for entry in results.steps for column in entry.columns if column.name == name)
    names = [name, *(other for column in namesakes for other in (*column.aliases, column.header) if other)]
    matches = (
        *(column.name for column in own if column.name == name),
        *(column.name for column in own if name in (*column.aliases, column.header)),
        *(column.name for column in own if column.name in names),
    )
    return next(iter(matches), None)


@dataclass(frozen=True)
class StepRows:
    """The rows of a step that pass its page's filters, for a paginator. `column` must be one of the step's."""

    results: Results
    step: int
    show: str = ""  # CHANGED, ISSUES, or every row
    column: str | None = None
    row: int | None = None
    ids: Collection[str] = ()

    def __len__(self) -> int:
        return sum(self._counts)

    def __getitem__(self, window: slice) -> list[Row]:
        return [row for part in page_parts(window, self._counts) for row in self._read(*part)]

    @property
    def headings(self) -> list[Heading]:
        return [heading(name, source) for name, source in self._sources.items()]

    @property
    def _entry(self) -> StepEntry:
        return self.results.steps[self.step]

    @cached_property
    def _sources(self) -> dict[str, str | None]:
        """The columns in view, and what each was called before. One column alone keeps the ids beside it."""
        sources = column_sources(self.results, self.step).items()
        return {name: source for name, source in sources if self._asks(name) or name in ID_COLUMNS}

    @cached_property
    def _counts(self) -> list[int]:
        return [self._count(chunk, span.height) for chunk, span in enumerate(self.results.spans(self.step))]

    def _count(self, chunk: int, height: int) -> int:
        record = self._entry.chunks[chunk]
        if self.show == CHANGED:
            height = record.changed.get(self.column, 0) if self.column else record.rows_changed
        rows = self._chosen[chunk]
        if rows is None or not height:
            return height
        if self.show == CHANGED and len(rows):
            return self._tables(chunk)[0].height
        return len(rows)

    @cached_property
    def _chosen(self) -> list[pl.Series | None]:
        """For each chunk, the rows that pass the filters which the manifest cannot count. None is all of them."""
        return [self._chosen_in(chunk) for chunk in range(len(self._entry.chunks))]

    def _chosen_in(self, chunk: int) -> pl.Series | None:
        passing = []
        if self.row is not None:
            if self.results.chunk_of(self.step, self.row) != chunk:
                return _NO_ROWS
            rows = self.results.table(self.step, chunk, ()).rows
            passing.append(rows.filter(rows == self.row))
        if self.show == ISSUES:
            passing.append(self._rows_with_issues(chunk))
        if self.ids:
            passing.append(self._rows_with_id(chunk))
        return reduce(lambda rows, others: rows.filter(is_one_of(rows, others)), passing) if passing else None

    def _rows_with_issues(self, chunk: int) -> pl.Series:
        found = self._entry.chunks[chunk].issues
        if not found:
            return _NO_ROWS
        issues = read_frame(self.results.files, found.file, ["row", "name", "column"] if self.column else ["row"])
        if self.column:
            headers = {column.name: column.header for column in self._entry.columns}
            issues = placed(issues, headers).filter(place=self.column)
        return issues["row"].unique()

    def _rows_with_id(self, chunk: int) -> pl.Series:
        """The rows that had one of the ids in the end, so that an id also finds its row before it was mapped."""
        steps = self.results.steps
        reached = (
            at for at, entry in enumerate(steps) if entry.origin == self._entry.origin and chunk < len(entry.chunks)
        )
        table = self.results.table(max(reached), chunk, ID_COLUMNS)
        found = [table.rows.filter(is_one_of(column.text, self.ids)) for column in table.columns.values()]
        return pl.concat([_NO_ROWS, *found]).unique()

    def _tables(self, chunk: int) -> tuple[Table, Table]:
        """A chunk's rows that pass the filters: after the step, and before it in the columns that changed."""
        after = self.results.table(self.step, chunk, self._sources)
        changed = {name: self._sources[name] for name in self._entry.chunks[chunk].changed if name in self._sources}
        old_names = set(filter(None, changed.values()))
        before = self.results.table(self.step - 1, chunk, old_names) if old_names else Table(after.rows)
        keep = None
        if (rows := self._chosen[chunk]) is not None:
            keep = is_one_of(after.rows, rows)
        if self.show == CHANGED:
            pairs = [(before.columns.get(old or ""), after[name]) for name, old in changed.items() if self._asks(name)]
            is_changed = pl.select(pl.any_horizontal(pl.lit(changed_cells(*pair)) for pair in pairs)).to_series()
            keep = is_changed if keep is None else keep & is_changed
        return (after, before) if keep is None else (after.filter(keep), before.filter(keep))

    def _asks(self, name: str) -> bool:
        return self.column in (None, name)

    def _read(self, chunk: int, offset: int, length: int) -> list[Row]:
        after, before = (table.slice(offset, length) for table in self._tables(chunk))
        in_view = pl.col("row").is_in(after.rows.implode())
        errors = chunk_errors(self.results, self.step, chunk).filter(in_view)
        own = self.results.issues(self._entry.chunks[chunk].issues).filter(in_view)
        # A skipped row goes on saying why.
        issues = pl.concat([errors, own]).unique(maintain_order=True)
        return Grid.of(after, before, issues, set(errors["row"]), self._sources).rows
