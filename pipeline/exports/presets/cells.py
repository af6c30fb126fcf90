"""The kinds of cell that shops have. Each spells a value as they want it, or gives None for one that does not fit."""

import html
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from pipeline.core.table import MEMBER_SEPARATOR, number_text
from pipeline.core.units import UNITS
from pipeline.definitions.entity_types import LIST_TYPES, TEXT_TYPES, PropertyDefinition, PropertyType
from pipeline.values.cells import Unreadable
from pipeline.values.choices import BooleanParser

_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]{1,30})?")
_ADDRESS = re.compile(r"https?://[^\s/]+\S*", re.IGNORECASE)
_YES_OR_NO = BooleanParser(["published", "in stock", "instock"], ["draft", "archived", "out of stock", "outofstock"])
_WORDS = {*TEXT_TYPES, *LIST_TYPES, PropertyType.SINGLE_SELECT}


class CellKind(NamedTuple):
    """`spell` takes a cell's text, in which options are labels. `takes` says which properties may be proposed."""

    spell: Callable[[str], str | list[str] | None]
    takes: Callable[[PropertyDefinition], bool]
    # Whether a value that does not fit leaves its product out, since an empty cell would mean yes.
    must_fit: bool = False


def _of_type(*types: PropertyType) -> Callable[[PropertyDefinition], bool]:
    return lambda prop: prop.type in types


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def _amount(text: str) -> str | None:
    """Suppliers write 0 for none, and a shop would give the product away."""
    amount = _NUMBER.fullmatch(text) and _rounded(Decimal(text), 2)
    return str(amount) if amount else None


def _count(text: str) -> str | None:
    return str(int(Decimal(text))) if _NUMBER.fullmatch(text.removeprefix("-")) else None


def _truth(text: str) -> str | None:
    """A stock above zero is a yes."""
    if _NUMBER.fullmatch(text.removeprefix("-")):
        return "true" if Decimal(text) > 0 else "false"
    with suppress(Unreadable):
        return _YES_OR_NO.parse(text.replace("_", " "))
    return None


def _markup(text: str) -> str:
    """A sign at the start is escaped, since a CSV file would get an apostrophe before it."""
    escaped = html.escape(text.replace(MEMBER_SEPARATOR, ", "), quote=False).replace("\n", "<br>")
    return re.sub(r"^\s*['=+@-]", lambda sign: f"&#{ord(sign[0][-1])};", escaped)


def _addresses(text: str) -> list[str]:
    members = (member.strip().replace(" ", "%20") for member in text.split(MEMBER_SEPARATOR))
    return list(filter(_ADDRESS.fullmatch, members))


def measured_in(symbol: str, places: int) -> CellKind:
    """A number without a unit is taken to be in this one."""
    unit = UNITS[symbol]

    def spell(text: str) -> str | None:
        number, _, written = text.partition(" ")
        own = UNITS.get(written or symbol)
        if not _NUMBER.fullmatch(number) or own is None or own.family != unit.family:
            return None
        return number_text(_rounded(Decimal(number) * own.size / unit.size, places))

    return CellKind(spell, lambda prop: bool(prop.unit) and UNITS[prop.unit or ""].family == unit.family)


TEXT = CellKind(lambda text: text.replace(MEMBER_SEPARATOR, ", "), _of_type(*_WORDS))
# The shop shows it as HTML, and stored text is none.
MARKUP = CellKind(_markup, _of_type(*TEXT_TYPES))
MEMBERS = CellKind(lambda text: text.split(MEMBER_SEPARATOR), _of_type(*_WORDS))
ADDRESSES = CellKind(_addresses, _of_type(*TEXT_TYPES, PropertyType.LIST))
AMOUNT = CellKind(_amount, _of_type(PropertyType.NUMBER))
COUNT = CellKind(_count, _of_type(PropertyType.NUMBER))
TRUTH = CellKind(_truth, _of_type(PropertyType.BOOLEAN, PropertyType.NUMBER), must_fit=True)
