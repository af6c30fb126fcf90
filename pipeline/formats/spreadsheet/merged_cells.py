"""Gives a cell that is merged over several rows its value in each of them."""

from collections.abc import Iterable

from pipeline.formats.grid import is_filled
from pipeline.formats.spreadsheet.process import Merge, SheetRow


class MergedCells:
    """Takes a sheet's data rows in order. A merge that starts above them, in a title or header, fills nothing."""

    def __init__(self, merges: Iterable[Merge]) -> None:
        self._starting: dict[int, list[Merge]] = {}
        for merge in merges:
            self._starting.setdefault(merge[0], []).append(merge)
        self._open: dict[int, tuple[int, str, int]] = {}  # by column: the last row, the text and its kind

    def fill(self, row: SheetRow) -> SheetRow:
        number, own_cells, own_kinds = row
        if not is_filled(own_cells):
            return row
        self._open = {place: merged for place, merged in self._open.items() if merged[0] >= number}
        missing = max(self._open, default=-1) + 1 - len(own_cells)
        cells = own_cells + [""] * missing
        kinds = bytearray(own_kinds.ljust(len(cells), b"\0"))
        for place, (_, text, kind) in self._open.items():
            cells[place] = text
            kinds[place] = kind
        for _, last_row, place in self._starting.get(number, ()):
            if place < len(cells) and cells[place]:
                self._open[place] = (last_row, cells[place], kinds[place])
        return number, cells, bytes(kinds)
