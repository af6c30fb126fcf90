"""Units of length, weight and volume."""

import re
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Unit:
    """A unit of one family: length, weight or volume."""

    symbol: str
    family: str
    size: Decimal  # in millimetres, milligrams or millilitres
    metric: bool


def _metric(family: str, base: str, names: str, powers: dict[str, int]) -> dict[str, Unit]:
    """The units made of a base and its prefixes, by each of their spellings."""
    prefixes = {"m": "milli", "c": "centi", "d": "deci", "": "", "k": "kilo"}
    spellings = {}
    for prefix, power in powers.items():
        unit = Unit(prefix + base, family, Decimal(10) ** power, metric=True)
        spellings[unit.symbol] = unit
        spellings |= {prefixes[prefix] + name + plural: unit for name in names.split() for plural in ("", "s")}
    return spellings


def _imperial(family: str, size: str, names: str) -> dict[str, Unit]:
    return dict.fromkeys(names.split(), Unit(names.split()[0], family, Decimal(size), metric=False))


_SPELLINGS = {
    **_metric("length", "m", "meter metre", {"m": 0, "c": 1, "": 3, "k": 6}),
    **_imperial("length", "25.4", "in ins inch inches \" '' ″ ” “ ’’"),
    **_imperial("length", "304.8", "ft foot feet ' ′ ’"),
    **_metric("weight", "g", "gram gramme gramm", {"m": 0, "": 3, "k": 6}),
    **_imperial("weight", "453592.37", "lb lbs pound pounds"),
    **_imperial("weight", "28349.523125", "oz ounce ounces"),
    **_metric("volume", "l", "liter litre", {"m": 0, "c": 1, "d": 2, "": 3}),
}
_SHORT_FORMS = {"kgs": "kg", "kilo": "kg", "kilos": "kg", "gr": "g", "ltr": "l", "cms": "cm"}
_SHORT_FORMS |= {"мм": "mm", "см": "cm", "м": "m", "мг": "mg", "г": "g", "гр": "g", "кг": "kg", "мл": "ml", "л": "l"}
_SPELLINGS |= {short: _SPELLINGS[symbol] for short, symbol in _SHORT_FORMS.items()}
SIZES = {spelling: (unit.family, float(unit.size)) for spelling, unit in _SPELLINGS.items()}
UNITS = {unit.symbol: unit for unit in _SPELLINGS.values()}

_BRACKETED = re.compile(r"[(\[]\s*(?:in\s+)?([^()\[\]]{1,20})[)\]]", re.IGNORECASE)
# "Built in" and "Chest M" end in a word and a size, not in a unit.
_LAST_WORD = re.compile(r"(?:[_,/]\s?|[ .-](?![Ii][Nn]$|[ML]$))([A-Za-zА-я]{1,12})$")
# What a ratio is taken of: `g/l`, `€/kg`, `kcal/100 ml`, `per kg`.
_DENOMINATOR = re.compile(
    r"(?i)(?:(?:\b(?:[mµk]?g|[mcd]?l|kcal|kj|eur|usd|gbp|pcs|stk|price|preis|prix)|[€$£%])\s?/|\b(?:per|pro|je|par|por)\b"
    r"|(?:/|\b)\s?100+)[\s_]?[0-9]*[\s_]?[A-Za-z]+\b"
)


def find_unit(text: str) -> Unit | None:
    """The unit with this symbol or English name, in any case."""
    return _SPELLINGS.get(text.strip().lower().removesuffix("."))


def check_unit(text: str) -> str:
    """The symbol of the unit that a setting names."""
    unit = find_unit(text)
    if unit is None:
        raise ValueError(f"The unit is one of: {', '.join(UNITS)}.")
    return unit.symbol


def symbols_of(family: str) -> list[str]:
    return [symbol for symbol, unit in UNITS.items() if unit.family == family]


def unit_in_header(header: str, family: str) -> Unit | None:
    """The unit in `Weight (g)`, whatever its family, or in `weight_g` if it is of this family. None in a ratio."""
    header = _DENOMINATOR.sub("", header.replace("_per_", " per ")).rstrip()
    bracketed = list(filter(None, map(find_unit, _BRACKETED.findall(header))))
    last = list(filter(None, map(find_unit, _LAST_WORD.findall(header))))
    of_family = [unit for unit in bracketed + last if unit.family == family]
    return next(iter(of_family + bracketed), None)
