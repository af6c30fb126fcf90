"""A feed under unsaved rules, beside the same feed under the saved ones."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import polars as pl

from pipeline.core.issues import ERROR, located
from pipeline.core.sheets import Sheets
from pipeline.core.table import Column, Kind, Table, any_of, is_one_of
from pipeline.core.threads import map_ahead
from pipeline.engine.stages import stages
from pipeline.formats.writing import write_table
from pipeline.inspect.live_feed import LiveFeed
from pipeline.results.grid import Cell, CellValue, Grid, Row

EXAMPLES = 5


@dataclass(frozen=True)
class PreviewResult:
    """Some rows after the last step, and their issues. Where an issue stops the load, as far as they got."""

    table: Table
    issues: pl.DataFrame
    sheets: Sheets

    @property
    def stopping(self) -> list[str]:
        """The messages of the errors that would stop the load."""
        general = self.issues.filter(pl.col("row").is_null(), severity=ERROR)
        return general["message"].unique(maintain_order=True).to_list()

    @property
    def errors(self) -> pl.DataFrame:
        """The first error of each row."""
        return self.issues.filter(severity=ERROR).drop_nulls("row").unique("row", keep="first").sort("row")

    def error_texts(self, rows: pl.Series) -> Iterator[str]:
        errors = self.errors
        for issue in errors.filter(is_one_of(errors["row"], rows)).iter_rows(named=True):
            yield located(issue["message"], issue["row"], issue["column"], self.sheets.of(issue["row"]))


class AdapterPreview(LiveFeed):
    """A feed up to its normalized cells, as the feed's page shows them."""

    def result(self, offset: int, length: int) -> PreviewResult:
        rows = self.page(offset, length)
        return PreviewResult(rows.normalized or rows.raw, rows.issues, rows.sheets)


class LoaderPreview(AdapterPreview):
    """A feed up to the values that would be stored, with the conditional columns that only help to make them."""

    def result(self, offset: int, length: int) -> PreviewResult:
        outcomes, issues = self.run(self.rows.page(offset, length), stages(self.context))
        last = outcomes[-1]
        if last.stops_load:
            return PreviewResult(last.before, issues, self.rows.sheets)
        written = (last.before.find(definition.to_property) for definition in self.context.config.conditional_columns)
        helpers = {name: last.before[name] for name in written if name and name not in last.after}
        return PreviewResult(last.after.with_columns(helpers), issues, self.rows.sheets)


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
    sheets: Sheets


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
        columns.sort(key=lambda column: not any(cell.state for cell in column.cells))
        return Sample(grid.rows, columns, self.unsaved.sheets)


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


class Example(NamedTuple):
    """A cell that the edit changes."""

    row: int
    before: CellValue
    after: CellValue


@dataclass
class Impact:
    """What an edit does to a whole feed, in counts and a few examples."""

    rows: int = 0
    changed_rows: int = 0
    broken_rows: int = 0
    mended_rows: int = 0
    cells: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[Example]] = field(default_factory=dict)
    new_errors: list[str] = field(default_factory=list)
    stopping: list[str] = field(default_factory=list)
    sheets: Sheets = field(default_factory=Sheets)

    @property
    def changed_cells(self) -> int:
        return self.cells.total()

    @property
    def columns(self) -> list[tuple[str, int, list[Example]]]:
        return [(name, count, self.examples[name]) for name, count in self.cells.most_common()]

    def add(self, difference: Difference) -> None:
        self.sheets = difference.unsaved.sheets
        self.rows += difference.height
        self.changed_rows += len(difference.changed_rows)
        self.broken_rows += len(difference.broken_rows)
        self.mended_rows += len(difference.mended_rows)
        errors = difference.unsaved.error_texts(difference.broken_rows)
        self.new_errors += islice(errors, EXAMPLES - len(self.new_errors))
        for name in difference.masks:
            cells = difference.cells(name)
            self.cells[name] += cells.height
            examples = self.examples.setdefault(name, [])
            for row, _, before, after in cells.head(EXAMPLES - len(examples)).iter_rows():
                examples.append(Example(row, CellValue.of(before, Kind.RAW), CellValue.of(after, Kind.RAW)))


class UnsavedEdit:
    """A feed under unsaved rules beside the saved ones, which are None where they cannot read the file."""

    def __init__(self, saved: AdapterPreview | None, unsaved: AdapterPreview) -> None:
        self.unsaved = unsaved
        # Another sheet or header row gives other rows, whose cells have nothing to be compared with.
        self.saved = saved if saved and _extent(saved) == _extent(unsaved) else None

    def first_rows(self, count: int) -> Difference:
        return self._difference(0, count)

    def impact(self) -> Impact:
        impact = Impact()
        for difference in self._chunks():
            if difference.unsaved.stopping:
                return Impact(stopping=difference.unsaved.stopping)
            impact.add(difference)
        return impact

    def impact_csv(self) -> Iterator[bytes]:
        """Every cell that the edit changes."""
        cells = (part.cells(name) for part in self._chunks() if not part.unsaved.stopping for name in part.masks)
        return write_table(
            "csv",
            ["Row", "Column", "Before", "After"],
            map(self.unsaved.rows.sheets.for_download, cells),
            ["row", "before", "after"],
        )

    def _chunks(self) -> Iterable[Difference]:
        offset = 0
        for span in self.unsaved.rows.spans:
            yield self._difference(offset, span.height)
            offset += span.height

    def _difference(self, offset: int, length: int) -> Difference:
        sides = [self.saved, self.unsaved] if self.saved and self.saved is not self.unsaved else [self.unsaved]
        results = list(map_ahead(lambda side: side.result(offset, length), sides))
        return Difference(results[0], results[-1])


def _extent(side: AdapterPreview) -> tuple[int, int, int]:
    return side.rows.height, side.rows.spans[0].first_row, side.rows.spans[-1].last_row
