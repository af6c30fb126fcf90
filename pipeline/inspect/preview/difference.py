"""The cells that an edit changes in some rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from pipeline.core.table import Column, Table, any_of, is_one_of
from pipeline.inspect.preview.results import PreviewResult
from pipeline.results.grid import Cell, Grid, Row


class SampleColumn(NamedTuple):
    """One column of the sample rows."""

    name: str
    header: str | None
    cells: list[Cell]
    is_dropped: bool


@dataclass(frozen=True)
class Sample:
    """A few rows of a preview, which its panel draws a column to a line."""

    rows: list[Row]
    columns: list[SampleColumn]


class Difference:
    """The same rows under the saved rules and under the unsaved ones. A column that one side lacks is absent there."""

    def __init__(self, saved: PreviewResult, unsaved: PreviewResult) -> None:
        self.saved = saved
        self.unsaved = unsaved
        self.height = unsaved.table.height
        before = _to_compare_with(saved, unsaved)
        names = list({**unsaved.table.columns, **before.columns})
        self.before = _with_all(before, names)
        self.after = _with_all(unsaved.table, names)

    @cached_property
    def masks(self) -> dict[str, pl.Series]:
        """The cells that change, for each column in which any does."""
        masks = {name: self.before[name].text.ne_missing(column.text) for name, column in self.after.columns.items()}
        return {name: mask for name, mask in masks.items() if mask.any()}

    @cached_property
    def changed_rows(self) -> pl.Series:
        rows = self.after.rows
        return rows.filter(any_of(self.masks.values())) if self.masks else rows.clear()

    @cached_property
    def broken_rows(self) -> pl.Series:
        """The rows that have an error only under the unsaved rules."""
        return _without(self.unsaved.errors["row"], self.saved.errors["row"])

    @cached_property
    def mended_rows(self) -> pl.Series:
        return _without(self.saved.errors["row"], self.unsaved.errors["row"])

    def cells(self, name: str) -> pl.DataFrame:
        """The row, column, old and new text of each cell that changes in one column."""
        before, after = self.before[name].shown(), self.after[name].shown()
        cells = pl.DataFrame({"row": self.after.rows, "before": before, "after": after}).filter(self.masks[name])
        return cells.select("row", pl.lit(name).alias("column"), "before", "after")

    def sample(self, count: int) -> Sample:
        """Some rows to show. Those that the edit touches are preferred, and its columns come first."""
        touched = pl.concat([self.broken_rows.head(count // 2), self.changed_rows, self.mended_rows, self.after.rows])
        chosen = is_one_of(self.after.rows, touched.unique(maintain_order=True).head(count))
        same_names = {name: name for name in self.after.columns}
        faulty = set(self.unsaved.errors["row"])
        grid = Grid.of(self.after.filter(chosen), self.before.filter(chosen), self.unsaved.issues, faulty, same_names)
        columns = []
        for place, (name, column) in enumerate(self.after.columns.items()):
            cells = [row.cells[place] for row in grid.rows]
            for cell in cells:
                if cell.old and cell.old.text == cell.value.text:
                    cell.changed, cell.old = False, None
            columns.append(SampleColumn(name, column.header, cells, name not in self.unsaved.table))
        return Sample(grid.rows, sorted(columns, key=lambda column: not any(cell.state for cell in column.cells)))


def _to_compare_with(saved: PreviewResult, unsaved: PreviewResult) -> Table:
    if unsaved.stopping:
        return unsaved.table  # nothing would be loaded, so nothing counts as changed
    if saved.stopping:
        return Table(saved.table.rows)  # nothing was loaded, so every cell is new
    return saved.table


def _with_all(table: Table, names: list[str]) -> Table:
    return Table(table.rows, {name: table.columns.get(name) or Column.absent(table.height) for name in names})


def _without(rows: pl.Series, others: pl.Series) -> pl.Series:
    return rows.filter(~is_one_of(rows, others))
