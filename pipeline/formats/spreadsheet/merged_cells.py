"""A cell that is merged over several data rows gives its value to each of them."""

from collections.abc import Iterable

from pipeline.formats.grid import is_filled
from pipeline.formats.header_groups import Merge
from pipeline.formats.spreadsheet.process import SheetRow

Links = dict[int, dict[int, str]]  # addresses by row and place


class MergedCells:
    """Takes a sheet's data rows in order, and the merges that start among them."""

    def __init__(self, merges: Iterable[Merge]) -> None:
        self._starting: dict[int, list[Merge]] = {}
        for merge in merges:
            if merge.last_row > merge.first_row:
                self._starting.setdefault(merge.first_row, []).append(merge)
        self._open: dict[int, tuple[int, str, int]] = {}  # by column: the last row, the text and its kind

    def __bool__(self) -> bool:
        return bool(self._starting)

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
        for _, last_row, place, _ in self._starting.get(number, ()):
            if place < len(cells) and cells[place]:
                self._open[place] = (last_row, cells[place], kinds[place])
        return number, cells, bytes(kinds)

    def with_links(self, links: Links) -> Links:
        """The links, with that of a merged cell in each of its rows."""
        spread = {row: dict(of_row) for row, of_row in links.items()} if self else links
        for row in self._starting.keys() & links.keys():
            for merge in self._starting[row]:
                if address := links[row].get(merge.first_place):
                    for below in range(row + 1, merge.last_row + 1):
                        spread.setdefault(below, {})[merge.first_place] = address
        return spread
