"""The cells that an edit changes in some rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from pipeline.core.table import Column, Table, is_one_of, uniform
from pipeline.inspect.preview.runs import Result
from pipeline.results.grid import Cell, Grid, Row


class Line(NamedTuple):
    """One column of the sample rows."""

    name: str
    header: str | None
    cells: list[Cell]
    is_dropped: bool


@dataclass(frozen=True)
class Sample:
    rows: list[Row]
    lines: list[Line]


class Difference:
    """Both results have the same rows. A column that one of them lacks is absent there."""

    def __init__(self, saved: Result, unsaved: Result) -> None:
        self.saved, self.unsaved, self.height = saved, unsaved, unsaved.table.height
        # Saved rules that stop the load give no cell at all. Unsaved ones give none to compare.
        before = unsaved.table if unsaved.stopping else Table(saved.table.rows) if saved.stopping else saved.table
        names = [*unsaved.table.columns, *(name for name in before.columns if name not in unsaved.table)]
        self.before, self.after = _with_all(before, names), _with_all(unsaved.table, names)

    @cached_property
    def masks(self) -> dict[str, pl.Series]:
        """Of the columns in which any cell changes."""
        masks = {name: self.before[name].text.ne_missing(column.text) for name, column in self.after.columns.items()}
        return {name: mask for name, mask in masks.items() if mask.any()}

    @cached_property
    def changed_rows(self) -> pl.Series:
        changed = uniform(0, self.height) != 0
        for mask in self.masks.values():
            changed = changed | mask
        return self.after.rows.filter(changed)

    @cached_property
    def broken_rows(self) -> pl.Series:
        return _without(self.unsaved.errors["row"], self.saved.errors["row"])

    @cached_property
    def mended_rows(self) -> pl.Series:
        return _without(self.saved.errors["row"], self.unsaved.errors["row"])

    def cells(self, name: str) -> pl.DataFrame:
        """Those that change in one column."""
        before, after = self.before[name].shown(), self.after[name].shown()
        cells = pl.DataFrame({"row": self.after.rows, "before": before, "after": after}).filter(self.masks[name])
        return cells.select("row", pl.lit(name).alias("column"), "before", "after")

    def sample(self, count: int) -> Sample:
        """Rows and columns that the edit touches are preferred."""
        touched = pl.concat([self.broken_rows.head(count // 2), self.changed_rows, self.mended_rows, self.after.rows])
        chosen = is_one_of(self.after.rows, touched.unique(maintain_order=True).head(count))
        same_names = {name: name for name in self.after.columns}
        faulty = set(self.unsaved.errors["row"])
        grid = Grid.of(self.after.filter(chosen), self.before.filter(chosen), self.unsaved.issues, faulty, same_names)
        lines = []
        for place, (name, column) in enumerate(self.after.columns.items()):
            cells = [row.cells[place] for row in grid.rows]
            for cell in cells:
                if cell.old and cell.old.text == cell.value.text:
                    cell.changed, cell.old = False, None
            lines.append(Line(name, column.header, cells, name not in self.unsaved.table))
        return Sample(grid.rows, sorted(lines, key=lambda line: not any(cell.state for cell in line.cells)))


def _with_all(table: Table, names: list[str]) -> Table:
    return Table(table.rows, {name: table.columns.get(name) or Column.absent(table.height) for name in names})


def _without(rows: pl.Series, others: pl.Series) -> pl.Series:
    return rows.filter(~is_one_of(rows, others))
