"""What the worker asks of a file with sheets, whatever its format."""

import resource
from abc import ABC, abstractmethod
from contextlib import suppress

from .notes import Notes
from .rows import Sheet

_BASE_MEMORY = 256 * 1024 * 1024
_CELL_MEMORY = 40


def cap(kind: int, most: int) -> None:
    with suppress(ValueError, OSError):  # a lower cap is already in force, or the system has none
        resource.setrlimit(kind, (most, most))


def cap_memory(most_cells: int, unpacked_bytes: int) -> None:
    cap(resource.RLIMIT_AS, _BASE_MEMORY + most_cells * _CELL_MEMORY + 4 * unpacked_bytes)


class Book(ABC):
    """The sheets of one file. `names` has those of charts too."""

    names: list[str]
    worksheets: list[str]
    visible: list[str]

    @property
    def hidden(self) -> list[str]:
        return [name for name in self.worksheets if name not in self.visible]

    def find(self, wanted: str) -> str | None:
        """The sheet of this name, else of this name in any case, else in this place."""
        names = self.worksheets
        found = [name for name in names if name == wanted]
        found += [name for name in names if name.strip().casefold() == wanted.casefold()]
        found += [name for place, name in enumerate(names, 1) if str(place) == wanted]
        return next(iter(found), None)

    @abstractmethod
    def sheet(self, name: str) -> Sheet: ...

    @abstractmethod
    def merges(self, name: str) -> list[tuple[int, int, int, int]]:
        """As in `Notes`, as far as they are known without reading those."""

    @abstractmethod
    def notes(self, name: str) -> Notes: ...
