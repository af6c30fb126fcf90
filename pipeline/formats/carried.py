"""What a product's row takes from above it: its sheet's name, its heading, and the cells of its parent's first row."""

import re
from collections.abc import Callable, Collection

import polars as pl

from pipeline.core.codes import LOST_CELL, MISSING_FILL_COLUMN
from pipeline.core.issues import ERROR, Remedy, Report, StopLoad
from pipeline.core.names import did_you_mean, fold, quote
from pipeline.core.sheets import SHEET_COLUMN, shown_rows
from pipeline.core.table import Column, Mark, Table, concatenated, is_one_of, map_distinct, only, repeated
from pipeline.definitions.source import Source
from pipeline.formats.header import Head
from pipeline.formats.reading import Reading
from pipeline.formats.top_rows import filled_count, has_digit

_RUN = re.compile(r"(?P<digits>\d+)|[^\W\d_]+")
_LONGEST_PART_OF_A_CODE = 3
_WORD = "w"


def shape_of(text: str) -> str:
    """What codes of one kind have in common: `TS-100` and `M-7` are `a-9`, and `T-Shirts` is `a-w`."""

    def sign(run: re.Match[str]) -> str:
        is_word = len(run[0]) > _LONGEST_PART_OF_A_CODE or (len(run[0]) > 1 and run[0].istitle())
        return "9" if run["digits"] else _WORD if is_word else "a"

    return _RUN.sub(sign, text)


def code_shapes(ids: Collection[str]) -> set[str]:
    """The shapes of those ids that no heading could be taken for."""
    return {shape for shape in map(shape_of, ids) if shape.strip(f"{_WORD} ")}


class CarriedCells:
    """Takes a file's chunks in order. Nothing is carried from one sheet to the next.

    `is_heading` says of a row and the title above its header whether that is the first heading.
    """

    def __init__(
        self, reading: Reading, source: Source, ids: Collection[str], is_heading: Callable[[int, str], bool]
    ) -> None:
        self._sheets = reading.sheets
        self._source = source
        self._ids = ids
        self._is_heading = is_heading
        self._added: dict[str, None] = {}
        self._missing: list[str] | None = None  # of the columns to fill down, those that no chunk has had
        self._head: Head | None = None
        self._heading: str | None = None
        self._parent: Table | None = None  # the last row that the next chunk may be filled from
        self._misread = pl.Series(dtype=pl.UInt32)

    def with_added(self, columns: list[str]) -> list[str]:
        """The file's columns and the added ones, once all chunks have passed."""
        self._require_columns_to_fill(columns)
        return list(dict.fromkeys([*columns, *self._added]))

    def are_products(self, table: Table, head: Head) -> pl.Series:
        """The rows whose id is a code. Where cells are filled down, a product may have nothing else."""
        if not self._source.fill_down:
            return is_one_of(table.rows, [])
        first = table.find(self._source.fill_down[0])
        columns = (column for name, column in table.columns.items() if fold(name) in self._ids and name != first)
        ids = next((column.text for column in columns), repeated(None, table.height))
        shapes, has_headings = self._code_shapes(head), bool(self._source.headings)

        def code(text: str) -> str | None:
            is_code = shape_of(text) in shapes or (not has_headings and has_digit(text) and " " not in text)
            return text if is_code else None

        filled = pl.select(pl.sum_horizontal(pl.lit(one.text).is_not_null() for one in table.columns.values()))
        return map_distinct(only(ids, filled.to_series() == 1), code).is_not_null()

    def headings_among(self, cells: pl.Series, head: Head) -> pl.Series:
        """The cells that stand alone in their rows, without those that are a product's id or the title again."""
        if cells.null_count() == len(cells):
            return cells
        shapes, titles = self._code_shapes(head), _titles(head)
        return map_distinct(cells, lambda text: None if shape_of(text) in shapes or text in titles else text)

    def _code_shapes(self, head: Head) -> set[str]:
        body = head.body
        places = head.places_of(self._ids) or [body.first_place()]
        return code_shapes([cell for place in places for cell in body.column(place)])

    def down(self, table: Table, report: Report, head: Head, headings: pl.Series, foreign: pl.Series) -> Table:
        """The chunk with its carried cells. `foreign` rows, such as totals, neither give any nor end a parent."""
        if head is not self._head:
            self._begin_sheet(table, head, headings)
        if self._source.fill_down:
            table = self._filled_down(table, report, head, headings.is_not_null(), foreign)
        if self._source.headings:
            table = self._with_headings(table, self._source.headings, headings)
        if self._sheets:
            self._added[SHEET_COLUMN] = None
            names = repeated(self._sheets.of(table.rows[0]), table.height)
            table = table.with_columns({SHEET_COLUMN: Column.of(names, header=SHEET_COLUMN)})
        return table

    def _begin_sheet(self, table: Table, head: Head, headings: pl.Series) -> None:
        self._head, self._heading, self._parent = head, None, None
        titles = _titles(head)
        if self._source.headings and titles and headings[0] is None and self._is_heading(table.rows[0], titles[-1]):
            self._heading = titles[-1]

    def _with_headings(self, table: Table, wanted: str, headings: pl.Series) -> Table:
        """A column of that name keeps its own cells, as in the rows that were downloaded to be mended."""
        nearest = headings.forward_fill()
        if self._heading is not None:
            nearest = nearest.fill_null(self._heading)
        self._heading = nearest[-1]
        name = table.find(wanted) or wanted
        self._added[name] = None
        own = table.columns.get(name) or Column.of(repeated(None, table.height), header=name)
        taken = own.text.is_null() & nearest.is_not_null()
        return table.with_columns({name: own.put(taken, nearest).marked(taken, Mark.FROM_HEADING)})

    def _filled_down(self, table: Table, report: Report, head: Head, ends: pl.Series, foreign: pl.Series) -> Table:
        """The chunk with its parents' cells. A heading `ends` a parent."""
        wanted = self._source.fill_down if self._missing is None else self._missing
        self._missing = [name for name in wanted if table.find(name) is None]
        if not self._sheets:
            self._require_columns_to_fill(list(table.columns))
        first = table.find(self._source.fill_down[0])
        if first is None or head.is_part:  # its rows were filled before they were taken apart
            return table
        names = dict.fromkeys(filter(None, map(table.find, self._source.fill_down)))
        cells = Table(table.rows, {name: table[name].put(ends, None) for name in names})
        starts = (table[first].is_filled() & ~foreign) | ends
        parents, has_parent = self._parents(cells, starts)
        is_child = ~starts & has_parent & parents[first].is_filled()
        self._report_misread_parents(table, report, parents.rows, is_child)
        changed = {}
        for name in names:
            taken = is_child & table[name].text.is_null() & parents[name].is_filled()
            changed[name] = table[name].overlay(taken, parents[name]).marked(taken, Mark.FILLED_DOWN)
        return table.with_columns(changed)

    def _parents(self, cells: Table, starts: pl.Series) -> tuple[Table, pl.Series]:
        """For each row, the nearest one at or above it that `starts` a parent, and whether there is one."""
        earlier = self._parent is not None
        candidates = concatenated([self._parent or cells.slice(0, 1), cells.filter(starts)])
        places = starts.cum_sum()
        if starts.any():
            self._parent = candidates.slice(candidates.height - 1, 1)
        return candidates.pick(lambda series: series.gather(places)), (places > 0) | earlier

    def _report_misread_parents(self, table: Table, report: Report, parents: pl.Series, is_child: pl.Series) -> None:
        """A row whose cells may be in the wrong columns would hand them down."""
        self._misread = pl.concat([self._misread.tail(1), report.frame().filter(severity=ERROR)["row"]])
        affected = is_child & is_one_of(parents, self._misread)
        self._misread = self._misread.filter(self._misread == parents[-1])
        numbers = pl.select(shown_rows(pl.lit(parents.filter(affected))).cast(pl.String)).to_series()
        message = "The row is filled down from row " + numbers + ", whose cells may stand in the wrong columns."
        report.add_rows(LOST_CELL, table.rows.filter(affected), message)

    def _require_columns_to_fill(self, columns: list[str]) -> None:
        for name in self._missing or ():
            message = f"The file has no column {quote(name)} to fill down. {MISSING_FILL_COLUMN.advice}"
            remedy = Remedy("fillDown")
            raise StopLoad(MISSING_FILL_COLUMN, message + did_you_mean(name, columns), column=name, remedy=remedy)


def _titles(head: Head) -> list[str]:
    """The cells that stand alone above the header."""
    above = (cells for number, cells in head.rows if head.header_rows and number < head.header_rows[0])
    return ["".join(cells) for cells in above if filled_count(cells) == 1]
