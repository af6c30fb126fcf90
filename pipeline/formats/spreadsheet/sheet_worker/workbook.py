"""An xlsx, xlsb, xls or ods workbook, opened within the limits."""

import zipfile
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .book import Book, cap_memory
from .large_xlsx import LargeXlsx, SpooledSheet
from .notes import Fault, Notes
from .ods_notes import ods_notes
from .parts import has_errors, part_names, with_errors_as_text
from .rows import extent
from .xls_notes import xls_notes
from .xlsx_notes import xlsx_notes

_OLD_FORMAT_GROWTH = 8  # an xls is not packed, but takes fewer bytes for a cell than XML does
_SLICES_READ_WHOLE = 5


class Workbook(Book):
    def __init__(self, path: Path, most_unpacked: int, most_cells: int, slice_bytes: int) -> None:
        self._path = path
        self._most_cells = most_cells
        self._book = _open(path, most_unpacked, most_cells, slice_bytes)
        self._loaded: dict[str, CalamineSheet | SpooledSheet] = {}
        self._sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = self._book.sheet_names
        self.worksheets = [sheet.name for sheet in self._sheets]
        self.visible = [sheet.name for sheet in self._sheets if sheet.visible == SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> CalamineSheet | SpooledSheet:
        """A sheet's values. Of the earlier sheets only the largest is kept, which is the likeliest to be read."""
        if name not in self._loaded:
            by_size = sorted(self._loaded, key=lambda other: self._loaded[other].height * self._loaded[other].width)
            for smaller in by_size[:-1]:
                del self._loaded[smaller]
            sheet = self._loaded[name] = self._book.get_sheet_by_name(name)
            if sheet.height * sheet.width > self._most_cells:
                raise Fault("cells", [name])
        return self._loaded[name]

    def merges(self, name: str) -> list[tuple[int, int, int, int]]:
        ranges = self.sheet(name).merged_cell_ranges or ()
        return [(top + 1, bottom + 1, left, right) for (top, left), (bottom, right) in ranges]

    def notes(self, name: str) -> Notes:
        sheet = self.sheet(name)
        notes = self._read_notes(name)
        for merge in self.merges(name):
            notes.add_merge(*merge)
        last_row, width = extent(sheet, notes)
        top, left = sheet.start or (0, 0)
        if (last_row - top) * (width - left) > self._most_cells:
            raise Fault("cells", [name])
        return notes

    def _read_notes(self, name: str) -> Notes:
        if not _is_packed(self._path):
            return xls_notes(self._path, self.worksheets.index(name))
        with zipfile.ZipFile(self._path) as archive:
            parts = part_names(archive)
            if "xl/workbook.xml" in parts:
                bottom, right = self.sheet(name).end or (0, 0)
                return xlsx_notes(archive, self.names.index(name), self._most_cells, (bottom + 1, right))
            if "content.xml" in parts:
                return ods_notes(archive, self.names.index(name), self._most_cells)
        return Notes(has_values_only=True)


def _is_packed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def _open(path: Path, most_unpacked: int, most_cells: int, slice_bytes: int) -> CalamineWorkbook | LargeXlsx:
    with path.open("rb") as file:
        if not _is_packed(path):
            cap_memory(most_cells, _OLD_FORMAT_GROWTH * path.stat().st_size)
            return CalamineWorkbook.from_filelike(file)
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
            if unpacked > most_unpacked:
                raise Fault("unpacked")
            cap_memory(most_cells, unpacked)
            if unpacked > _SLICES_READ_WHOLE * slice_bytes and "xl/workbook.xml" in part_names(archive):
                return LargeXlsx(path, most_cells, slice_bytes)
            content = with_errors_as_text(archive) if has_errors(archive) else file
        content.seek(0)
        return CalamineWorkbook.from_filelike(content)
