"""A row of units under a header: `[g]`, `(cm)`, `kg` or `EUR`."""

import re
from collections.abc import Collection

from pipeline.core.currencies import currency_in_header
from pipeline.core.units import UNITS, find_unit
from pipeline.formats.top_rows import Body, is_number

_LONGEST = 20
# Without brackets, these are as likely an id or a size.
_LETTERS = frozenset("ABJKdsА")
_BRACKETED = re.compile(r"[(\[]\s*([^()\[\]]*?)\s*[)\]]")
_NO_UNIT = re.compile(r"[-–—/.]*")
# What such a row calls itself, in its first cell.
_CAPTION = re.compile(
    r"(?i)(?:units?|uom|(?:maß|mass)?einheit(?:en)?|unités?|unidad(?:es)?|unidades?|unità|eenhe(?:id|den)|enhe[dt](?:er)?|"
    r"yksikkö|jednostk[ai]|jednotk[ay]|egység|birim|единиц[аы]|одиниц[яі]|ед\. ?изм\.?):?"
)


def unit_of(cell: str) -> str:
    """The cell without its brackets, and without the `in` of `in kg`."""
    bracketed = _BRACKETED.fullmatch(cell)
    text = bracketed[1] if bracketed else cell
    return "" if _NO_UNIT.fullmatch(text) else text.removeprefix("in ")


def names_a_unit(cell: str) -> bool:
    """Whether it is a unit of measurement, a currency or a percent sign."""
    unit = unit_of(cell) if len(cell) <= _LONGEST else ""
    is_currency = " " not in unit and currency_in_header(f"({unit})")
    if cell in _LETTERS:
        return False
    return unit == "%" or unit in UNITS or bool(find_unit(unit) or is_currency)


def units_in(cells: list[str], body: Body, id_places: Collection[int]) -> list[str] | None:
    """Each column's unit, or None if the row is not one of units."""
    cells = _without_caption(cells)
    filled = {place: cell for place, cell in enumerate(cells) if not _NO_UNIT.fullmatch(cell)}
    if not filled or any(len(cell) > _LONGEST or is_number(cell) for cell in filled.values()):
        return None
    bare = {place: cell for place, cell in filled.items() if not _BRACKETED.fullmatch(cell)}
    if not bare:
        # One cell in brackets, such as `(new)`, may be a heading.
        is_one = len(filled) > 1 or any(names_a_unit(cell) or body.holds_numbers(at) for at, cell in filled.items())
        return list(map(unit_of, cells)) if is_one else None
    for place, cell in bare.items():
        # `M` and `L` are sizes, unless they stand above numbers.
        is_first = place == body.first_place() and (len(filled) == 1 or not names_a_unit(cell))
        if body.holds_words(place) or place in id_places or is_first:
            return None
    return list(map(unit_of, cells)) if any(map(names_a_unit, filled.values())) else None


def _without_caption(cells: list[str]) -> list[str]:
    first = next((place for place, cell in enumerate(cells) if cell), None)
    return ["" if place == first and _CAPTION.fullmatch(cell) else cell for place, cell in enumerate(cells)]
