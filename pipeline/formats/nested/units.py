"""The unit that a record gives beside a number, as in `<weight unit="g">750</weight>`."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from pipeline.core.names import fold
from pipeline.core.selectors import parent_and_last, parse_selector
from pipeline.core.table import MEMBER_SEPARATOR, Kind, Table, map_distinct
from pipeline.formats.nested.shape import Shape

_UNIT_NAMES = ("unit", "@unit", "units", "funit", "uom", "unitcode", "unit_code", "unitofmeasure", "unit_of_measure")
# The unit beside one of these is its unit. Beside `weight` it may be the one in which the product is sold.
_VALUE = re.compile(r"f?value|#text|amount|wert|\w+_value")
_SIZES = re.compile(r"dimensions?|sizes?|measure(?:ment)?s|abmessungen|masse|\w+_dimensions?")
_ENDS_IN_A_NUMBER = r"[0-9¼-¾⅐-⅞]$"
# From UN/ECE Recommendation 20, as catalog standards write units.
_CODES = {
    "MGM": "mg", "GRM": "g", "KGM": "kg", "ONZ": "oz", "LBR": "lb",
    "MMT": "mm", "CMT": "cm", "MTR": "m", "INH": "in", "FOT": "ft",
    "MLT": "ml", "CLT": "cl", "LTR": "l",
    "MTK": "m²", "WTT": "W", "KWT": "kW", "KWH": "kWh", "VLT": "V", "AMP": "A", "HTZ": "Hz", "CEL": "°C",
}  # fmt: skip


@lru_cache(maxsize=16_384)
def unit_columns(column: str) -> tuple[str, ...]:
    """The columns, folded, that may give this one's unit. The nearest come first."""
    name = fold(column)
    parent, last = parent_and_last(name)
    found = [*(f"{name}.{unit}" for unit in _UNIT_NAMES), f"{name}_unit", f"{name}unit"]
    if parent and (_VALUE.fullmatch(last) or _SIZES.fullmatch(parent_and_last(parent)[1])):
        found += [f"{parent}.{unit}" for unit in _UNIT_NAMES]
    return tuple(found)


def units_beside(columns: Iterable[str], shape: Shape) -> dict[str, list[str]]:
    """For each measurement among some columns, those of them that give its unit."""
    by_folded = {fold(name): name for name in columns}
    found = {}
    for folded in by_folded.keys() & shape.measurements:
        units = [unit for unit in unit_columns(folded) if unit in by_folded and unit not in shape.operands]
        if units:
            found[by_folded[folded]] = [by_folded[unit] for unit in units]
    return found


def serving_columns(columns: Collection[str], shape: Shape) -> set[str]:
    """Those that are in use with no mapping of their own: units, and what selectors take from their entries."""
    entries = {fold(selector.entry) for selector in map(parse_selector, shape.selectors) if selector}
    picked = {name for name in columns if (selector := parse_selector(name)) and fold(selector.entry) in entries}
    return picked.union(*units_beside(columns, shape).values())


def with_units(table: Table, shape: Shape) -> Table:
    """The table with its unit behind each measurement that has none. One that is no unit then makes it unreadable."""
    for name, units in units_beside(table.columns, shape).items():
        for unit in units:
            column = table[name]
            joined = column.text + " " + map_distinct(table[unit].text, unit_meant)
            is_bare = column.text.str.contains(_ENDS_IN_A_NUMBER) & column.is_kind(Kind.RAW, Kind.TYPED, Kind.LIST)
            is_single = ~joined.str.contains(MEMBER_SEPARATOR, literal=True)
            table = table.with_columns({name: column.put((is_bare & is_single).fill_null(False), joined)})
    return table


def unit_meant(written: str) -> str:
    return _CODES.get(written, written)
