"""The report for the supplier, and its workbook."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import polars as pl

from pipeline.formats.grid import Layout
from pipeline.formats.spreadsheet.writer import CELL_LENGTH
from pipeline.formats.writing import SheetToWrite, fills_of, write_workbook
from pipeline.inspect.defects.finding import Defect, Defects, FaultyRow

MOST_ROWS = 10_000
_BAD, _MENDED = "#FFC7CE", "#FFEB9C"
_SUMMARY = {
    "Column": 22,
    "What is wrong": 44,
    "Rows": 8,
    "Example": 28,
    "In row": 10,
    "What we need": 60,
    "New since your last file": 24,
}
_OWN = {"Row": 8, "Id": 18, "Loaded": 9, "What to mend": 70}


@dataclass(frozen=True)
class SupplierReport:
    """`earlier` has the keys of the last file's defects, and is None where there is no such file."""

    defects: Defects
    earlier: Collection[str] | None
    has_failed: bool

    def novelty(self, defect: Defect) -> str:
        return "" if self.earlier is None else "No" if defect.key in self.earlier else "Yes"

    def lines(self) -> list[str]:
        """The summary, for a message."""
        return [
            f"{one.column or 'The file'}: {one.problem}. Wanted: {one.wanted}"
            + (f" Rows: {one.rows:,}." if one.rows else "")
            for one in self.defects.kinds
        ]

    def workbook(self) -> Iterator[bytes]:
        return write_workbook([self._summary(), self._rows()])

    def _summary(self) -> SheetToWrite:
        label = self.defects.results.sheets.label
        rows = [
            (
                one.column,
                one.problem,
                str(one.rows or ""),
                one.example,
                label(one.first_row) if one.first_row else "",
                one.wanted,
                self.novelty(one),
            )
            for one in self.defects.kinds
        ]
        if (total := len(self.defects.faulty_rows)) > MOST_ROWS:
            rows.append(("", f"The next sheet has {MOST_ROWS:,} of the {total:,} rows.", "", "", "", "", ""))
        frame = _fitting(pl.DataFrame(rows, dict.fromkeys(_SUMMARY, pl.String), orient="row"))
        return SheetToWrite(
            list(_SUMMARY), [frame], ["Rows", "In row"], Layout(sheet="Summary", widths=list(_SUMMARY.values()))
        )

    def _rows(self) -> SheetToWrite:
        header = [*_OWN, *self.defects.headers]
        names = list(map(str, range(len(header))))
        rows = list(map(self._row, self.defects.rows(MOST_ROWS)))
        frame = pl.DataFrame(rows, dict.fromkeys([*names, *map(fills_of, names[len(_OWN) :])], pl.String), orient="row")
        return SheetToWrite(header, [_fitting(frame)], ["0"], Layout(sheet="Rows", widths=list(_OWN.values())))

    def _row(self, row: FaultyRow) -> list[str | None]:
        fills = {one.column: _MENDED if one.is_mended else _BAD for one in row.defects}
        loaded = "No" if row.is_skipped or self.has_failed else "Yes"
        own = [self.defects.results.sheets.label(row.number), row.id, loaded, row.explanation]
        return [*own, *map(row.cells.get, self.defects.headers), *map(fills.get, self.defects.headers)]


def _fitting(frame: pl.DataFrame) -> pl.DataFrame:
    # Excel counts some characters twice.
    return frame.select(pl.all().str.slice(0, CELL_LENGTH // 2))
