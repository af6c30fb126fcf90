"""The addresses of `=HYPERLINK` formulas. A file saves only their text, so the address is worked out here.

It may join texts and cells of the same sheet, with `&` or CONCATENATE. Any other formula gives no address.
"""

import re
from collections.abc import Iterator

from .notes import UNCALCULATED, Cell, LinkFormula, Notes, Term
from .parts import column_place
from .rows import Sheet, rows_of

_LONGEST_FORMULA = 8192
_START = re.compile(r"(?i)\s*(?:of:|oooc:)?=?\s*HYPERLINK\(")
_TOKEN = re.compile(
    r'(?i)\s*(?:"(?P<text>(?:[^"]|"")*+)"'
    r"|(?P<join>(?:_xlfn\.|COM\.MICROSOFT\.)?CONCAT(?:ENATE)?\()"
    r"|(?P<sign>[&,;)])"
    r"|(?P<cell>[][.$A-Z0-9-]++))"
)
_A1 = re.compile(r"(?:\[\.)?(\$?)([A-Z]{1,3})(\$?)([0-9]{1,8})\]?")
_R1C1 = re.compile(r"R(?:\[(-?[0-9]{1,8})\]|([0-9]{1,8}))?C(?:\[(-?[0-9]{1,5})\]|([0-9]{1,5}))?")


def link_formula(formula: str, cell: Cell, written_for: Cell | None = None, r1c1: bool = False) -> LinkFormula | None:
    """`written_for` is the cell whose formula this one shares."""
    start = _START.match(formula)
    if not start or len(formula) > _LONGEST_FORMULA:
        return None
    arguments = _arguments(formula[start.end() :], cell, written_for or cell, r1c1)
    address, text = next(arguments, None), next(arguments, None)
    if address is None:
        return None
    return LinkFormula(cell, address, address if text == [] else text)


def _arguments(rest: str, cell: Cell, written_for: Cell, r1c1: bool) -> Iterator[list[Term]]:
    """The terms of each argument, up to one that is not understood. An empty list follows the last."""
    terms: list[Term] = []
    depth = position = 0
    while token := _TOKEN.match(rest, position):
        position = token.end()
        if token["text"] is not None:
            terms.append(token["text"].replace('""', '"'))
        elif token["join"]:
            depth += 1
        elif token["cell"]:
            name = token["cell"].upper()
            if not (referred := _r1c1_cell(name, cell) if r1c1 else _a1_cell(name, cell, written_for)):
                return
            terms.append(referred)
        elif token["sign"] == ")" and depth:
            depth -= 1
        elif token["sign"] != "&" and not depth:
            yield terms
            terms = []
            if token["sign"] == ")":
                yield []
                return


def _a1_cell(name: str, cell: Cell, written_for: Cell) -> Cell | None:
    if not (found := _A1.fullmatch(name)):
        return None
    fixed_column, letters, fixed_row, number = found.groups()
    row = int(number) + (0 if fixed_row else cell[0] - written_for[0])
    return row, column_place(letters.encode()) + (0 if fixed_column else cell[1] - written_for[1])


def _r1c1_cell(name: str, cell: Cell) -> Cell | None:
    if not (found := _R1C1.fullmatch(name)):
        return None
    down, row, right, column = found.groups()
    return int(row) if row else cell[0] + int(down or 0), int(column) - 1 if column else cell[1] + int(right or 0)


def work_out_links(sheet: Sheet, notes: Notes) -> None:
    """Give each link formula its address, and its text where the file has saved none."""
    values = _values(sheet, notes)

    def joined(terms: list[Term] | None) -> str | None:
        parts = [term if isinstance(term, str) else values.get(term, "") for term in terms or ()]
        return None if terms is None or UNCALCULATED in parts else "".join(parts)

    for (row, place), address, text in notes.link_formulas:
        notes.add_link(range(row, row + 1), range(place, place + 1), joined(address) or "")
        if notes.stand_ins.get(row, {}).get(place) == UNCALCULATED and (shown := joined(text)) is not None:
            notes.stand_ins[row][place] = shown


def _values(sheet: Sheet, notes: Notes) -> dict[Cell, str]:
    """The texts of the cells that the formulas refer to."""
    places: dict[int, set[int]] = {}
    for formula in notes.link_formulas:
        for term in (*formula.address, *(formula.text or ())):
            if not isinstance(term, str):
                places.setdefault(term[0], set()).add(term[1])
    rows = rows_of(sheet, notes) if places else ()
    return {(row, at): cells[at] for row, cells, *_ in rows for at in places.get(row, ()) if 0 <= at < len(cells)}
