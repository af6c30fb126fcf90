"""The parts of a cell such as `40 x 30 x 20 cm`, each with the unit that is written once for all."""

import re

from pipeline.core.table import MEMBER_SEPARATOR
from pipeline.definitions.entity_types import PropertyType
from pipeline.values.measurements import quantity
from pipeline.values.numbers import amounts

_TIMES = ("x", "X", "×", "*", "х", "Х")  # the last two are Cyrillic
# As a letter it must stand alone, or between a number with perhaps its unit and the next: `Max 40` stays whole.
_BY = re.compile(
    r"[×*✕]|(?<=[\d\s\"'″”½¼¾])[xXхХ](?![^\W\d_]{2})|(?:(?<=\d[mм])|(?<=[\d ][cmсм][mм])|(?<=[\d ]in))[xXхХ](?= ?\d)"
)
_NUMBER = r"[-+−]?[\d½¼¾.,][\d½¼¾.,/ \xa0]{0,30}"
_BARE = re.compile(_NUMBER)
# What follows a part's first number: up to a remark in brackets, or else what is in them.
_ENDING = re.compile(r"[\d½¼¾][\s(\[]*([^\d\s½¼¾.,/()\[\]][^()\[\]]{0,20})")


def parts_of(text: str, separator: str, kind: PropertyType | None = None) -> list[str]:
    """A text's parts. A bare number gets the next unit after it, or for a number property the next currency."""
    cut = _BY.split(text) if separator.strip() in _TIMES else text.split(separator.strip() or None)
    parts = [part.strip() for part in cut]
    ending = ""
    for place in reversed(range(len(parts))):
        if _BARE.fullmatch(parts[place]):
            parts[place] = f"{parts[place]} {ending}".strip()
        elif parts[place]:
            ending = _shared_ending(parts[place], kind)
    return parts


def part_of(text: str, separator: str, number: int, kind: PropertyType | None) -> str | None:
    """One part, counted from 1, of a cell or of each member of a list. None if there are fewer."""
    found = ("".join(parts_of(member, separator, kind)[number - 1 : number]) for member in text.split(MEMBER_SEPARATOR))
    return MEMBER_SEPARATOR.join(filter(None, found)) or None


def _shared_ending(part: str, kind: PropertyType | None) -> str:
    """What follows a part's number, if it also holds for the bare numbers before it."""
    found = _ENDING.search(part)
    ending = found[1].strip() if found else ""
    if kind == PropertyType.MEASUREMENT:
        return ending  # also what is no known unit: left bare, the number would take another
    if kind == PropertyType.NUMBER:
        return ending if amounts(part) else ""
    return ending if quantity(part) else ""
