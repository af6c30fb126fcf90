"""An unsaved edit, tried on a feed's first rows or on all of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from pipeline.core.table import Kind
from pipeline.core.threads import map_ahead
from pipeline.formats.writing import write_table
from pipeline.inspect.preview.difference import Difference
from pipeline.inspect.preview.results import AdapterPreview
from pipeline.results.grid import CellValue

EXAMPLES = 5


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

    @property
    def changed_cells(self) -> int:
        return self.cells.total()

    @property
    def columns(self) -> list[tuple[str, int, list[Example]]]:
        return [(name, count, self.examples[name]) for name, count in self.cells.most_common()]

    def add(self, difference: Difference) -> None:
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
        return write_table("csv", ["Row", "Column", "Before", "After"], cells, ["row", "before", "after"])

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
