"""Makes the rows of several sheets one table: one spelling and one unit for a column, and one order of rows."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

import polars as pl

from pipeline.core.codes import OTHER_COLUMNS
from pipeline.core.issues import Remedy, Report, StopLoad
from pipeline.core.names import fold, quote
from pipeline.core.sheets import SHEET_COLUMN, sheet_offset
from pipeline.core.table import ROW_NUMBER, Column, Table
from pipeline.core.units import find_unit
from pipeline.definitions.source import Source
from pipeline.formats.unit_row import names_a_unit

_BARE_NUMBER = r"[0-9¼-¾⅐-⅞][.,]?-*$"


class JoinedSheets:
    """Takes the sheets in order. A column has the spelling and the unit of the first sheet that has it."""

    def __init__(self, source: Source, known: Collection[str]) -> None:
        self.columns: dict[str, None] = {}
        self.units: dict[str, str] = {}
        self._spellings = {fold(SHEET_COLUMN): f"{SHEET_COLUMN} (2)"}
        self._first_sheets: dict[str, str] = {}  # by column, the first sheet with a number that needs its unit
        self._in_need_of_units = set(map(fold, known)) - set(map(fold, source.units))

    def spelled(self, cells: list[str]) -> list[str]:
        """A sheet's header, as the sheets before it spell their columns."""
        spelled = [self._spellings.get(fold(cell), cell) for cell in cells]
        for cell in reversed(spelled):
            self._spellings[fold(cell)] = cell
        return spelled

    def joined(
        self, place: int, sheet: str, table: Table, report: Report, units: Mapping[str, str]
    ) -> tuple[Table, Report]:
        """A chunk of the sheet in this place, as a chunk of the whole."""
        offset = pl.lit(sheet_offset(place), ROW_NUMBER)
        issues = report.frame()
        is_general = pl.col("row").is_null()
        message = pl.when(is_general).then(_subject(sheet) + pl.col("message")).otherwise("message")
        joined_report = Report()
        joined_report.extend(issues.with_columns(row=pl.col("row") + offset, message=message))
        columns = {name: self._in_unit(sheet, name, table[name], units.get(name)) for name in table.columns}
        return Table(pl.select(offset + pl.lit(table.rows)).to_series(), columns), joined_report

    def _in_unit(self, sheet: str, name: str, column: Column, unit: str | None) -> Column:
        """Where this sheet's unit is not the column's, each number is given its own."""
        if name in self._first_sheets and unit == self.units.get(name):
            return column
        is_bare = column.text.str.contains(_BARE_NUMBER).fill_null(False)
        if not is_bare.any():
            return column
        if name not in self._first_sheets:
            self._first_sheets[name] = sheet
            self.units |= {name: unit} if unit else {}
            return column
        self._require_both_units(sheet, name, unit)
        return column.put(is_bare, column.text + f" {unit}") if unit and names_a_unit(unit) else column

    def _require_both_units(self, sheet: str, name: str, unit: str | None) -> None:
        """The numbers of a sheet that gives no unit would be read in that of another sheet."""
        first_unit = self.units.get(name)
        stated = unit or first_unit or ""
        if (unit and first_unit) or not find_unit(stated) or fold(name) not in self._in_need_of_units:
            return
        lacking = self._first_sheets[name] if unit else sheet
        message = (
            f"{quote(name)} is in {stated} on one sheet, but the sheet {quote(lacking)} gives it no unit. "
            "Give that sheet a row of units too, or name the column's unit (units) in the source settings."
        )
        raise StopLoad(OTHER_COLUMNS, message, column=name, remedy=Remedy("units"))


def _subject(sheet: str) -> str:
    return f"Sheet {quote(sheet)}: "


@contextmanager
def naming_the_sheet(place: int, sheet: str) -> Iterator[None]:
    """A fault that ends the load is said to be this sheet's."""
    try:
        yield
    except StopLoad as stop:
        if stop.row:
            stop.row += sheet_offset(place)
        elif quote(sheet) not in stop.message:
            stop.message = _subject(sheet) + stop.message
        raise
