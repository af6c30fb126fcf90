"""What a sheet says of its cells beyond the values that calamine gives. Rows count from 1, and columns from 0."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

UNCALCULATED = "#UNCALCULATED!"  # as pipeline.core.sheet_errors spells it

# The built-in formats that say more than the value. Those of money are left out: each reader's locale picks their sign.
BUILT_IN_FORMATS = {9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "##0.0E+0", 67: "0%", 68: "0.00%"}

_DECORATION = re.compile(r'[_*].|\[(?:\$-|[^$\]])[^\]]*\]|"[-() ]*"|\\[-() ]')
_PLAIN_SECTION = re.compile(r"[-+( ]*(?:General|@|[#,?]*0?(?:\.[0#?]*)?)[-) ]*", re.IGNORECASE)
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_DATE_PART = re.compile("[dmyhs]", re.IGNORECASE)
_WEB_ADDRESS = re.compile("https?://", re.IGNORECASE)

Cell = tuple[int, int]  # a row and a column
Term = str | Cell


class LinkFormula(NamedTuple):
    """A cell with `=HYPERLINK(address, text)`. Each of the two is its terms, joined."""

    cell: Cell
    address: list[Term]
    text: list[Term] | None  # None where it cannot be worked out


class Fault(Exception):
    """Why a workbook is refused. Its arguments go to the parent: a reason, then any sheets that it is about."""


@dataclass
class Notes:
    formats: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    stand_ins: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))  # texts for values
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)  # the first and last row, then column
    links: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    link_formulas: list[LinkFormula] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    days_from_1904: bool = False
    has_values_only: bool = False  # nothing reads the notes of its file format
    _links_left: int = 20_000_000

    def add_merge(self, first_row: int, last_row: int, first_place: int, last_place: int) -> None:
        if last_row > first_row or last_place > first_place:
            self.merges.append((first_row, last_row, first_place, last_place))

    def add_link(self, rows: range, places: range, address: str) -> None:
        """Only web addresses count: a link to a cell or to a file on the supplier's disk is of no use to others."""
        if not _WEB_ADDRESS.match(address := address.strip()):
            return
        self._links_left -= len(rows) * len(places)
        if self._links_left < 0:
            raise Fault("cells")
        for row in rows:
            self.links[row].update(dict.fromkeys(places, address))

    def add_uncalculated(self, rows: range, places: range, most_cells: int) -> None:
        if len(rows) * len(places) > most_cells:
            raise Fault("cells")
        for row in rows:
            self.stand_ins[row].update(dict.fromkeys(places, UNCALCULATED))


@cache
def is_telling(code: str) -> bool:
    """Whether a number format may say more than the value, unlike a date's or `#,##0.00`. It errs towards yes."""
    if _DATE_PART.search(_LITERAL.sub("", code)):
        return False
    sections = _DECORATION.sub(" ", code).split(";")
    return not all(map(_PLAIN_SECTION.fullmatch, sections))
