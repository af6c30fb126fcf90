"""Units of measurement, and finding them in cells and headers."""

import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from pipeline.core.unit_names import IN_THEIR_FAMILY, OTHER_UNITS, names_of

DURATION, TEMPERATURE = "duration", "temperature"


@dataclass(frozen=True, eq=False)
class Unit:
    """A unit of one family, such as length. `(number + offset) * size` is comparable within the family."""

    symbol: str
    family: str
    size: Decimal
    metric: bool
    offset: Decimal = Decimal(0)


def _family(family: str, metric: str, others: str = "") -> list[Unit]:
    """The units of a family, each written as `symbol=size`."""
    written = [(pair.split("="), pairs is metric) for pairs in (metric, others) for pair in pairs.split()]
    return [Unit(symbol, family, Decimal(size), is_metric) for (symbol, size), is_metric in written]


UNITS = {
    unit.symbol: unit
    for unit in (
        *_family("length", "mm=1 cm=10 m=1e3 km=1e6", "in=25.4 ft=304.8"),
        *_family("weight", "mg=1 g=1e3 kg=1e6", "lb=453592.37 oz=28349.523125"),
        *_family("volume", "ml=1 cl=10 dl=100 l=1e3 cm³=1 m³=1e6"),
        *_family("area", "mm²=1 cm²=100 m²=1e6", "in²=645.16 ft²=92903.04"),
        *_family("power", "mW=1 W=1e3 kW=1e6 MW=1e9"),
        *_family("energy", "J=1 kJ=1e3 MJ=1e6 mWh=3.6 Wh=3.6e3 kWh=3.6e6 MWh=3.6e9", "kcal=4184"),
        *_family("voltage", "mV=1 V=1e3 kV=1e6"),
        *_family("current", "mA=1 A=1e3 kA=1e6"),
        *_family("charge", "mAh=1 Ah=1e3"),
        *_family("frequency", "Hz=1 kHz=1e3 MHz=1e6 GHz=1e9"),
        # A year has 365.25 days, and a month is a twelfth of it.
        *_family(DURATION, "", "ms=0.001 s=1 min=60 h=3600 d=86400 wk=604800 mo=2629800 yr=31557600"),
        *_family(
            "data size",
            "B=8 kB=8e3 MB=8e6 GB=8e9 TB=8e12 bit=1 kbit=1e3 Mbit=1e6 Gbit=1e9",
            f"KiB={2**13} MiB={2**23} GiB={2**33} TiB={2**43}",
        ),
        Unit("°C", TEMPERATURE, Decimal(9), metric=True, offset=Decimal("273.15")),
        Unit("°F", TEMPERATURE, Decimal(5), metric=False, offset=Decimal("459.67")),
        Unit("K", TEMPERATURE, Decimal(9), metric=True),
    )
}
FAMILIES = list(dict.fromkeys(unit.family for unit in UNITS.values()))

_AS_WRITTEN = {name: unit for symbol, unit in UNITS.items() for name in (symbol, *names_of(symbol))}


def _in_any_case() -> dict[str, Unit]:
    """The spellings in lower case, without those such as `mw` that two units share."""
    sharing = defaultdict(set)
    for name, unit in _AS_WRITTEN.items():
        sharing[name.lower()].add(unit)
    return {name: units.pop() for name, units in sharing.items() if len(units) == 1}


_IN_ANY_CASE = _in_any_case()
_ENGLISH_NAME = re.compile("(?:milli|centi|deci|kilo)?(?:meter|metre|gram|gramme|gramm|liter|litre)s?")
# The short and the English spellings, for expressions: each one's family, size and offset, or None for another unit's.
SIZES = dict.fromkeys(OTHER_UNITS) | {
    name: (unit.family, float(unit.size), float(unit.offset))
    for name, unit in (_IN_ANY_CASE | _AS_WRITTEN).items()
    if len(name) <= len("inches") or _ENGLISH_NAME.fullmatch(name)
}

_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ"
# The shape of a unit in a cell: `kg`, `Std.`, `m2`, `° C`, `sq ft`, `кВт·ч` or `"`.
UNIT_SHAPE = (
    rf"(?:(?:[°º] ?)?[{_LETTERS}]+(?:(?:\. ?|[ ·⋅*])[{_LETTERS}]+)?(?:[²³]|\^?[23])?\.?|[℃℉]|[\"'″′”“’]{{1,2}})"
)
_VARIANTS = str.maketrans({"º": "°", "⋅": "·", "*": "·", "^": None})
_INNER_SPACE = re.compile(r"(?<=[.°]) |(?<=^[Ss][Qq]) ")
# A single letter is also a size (S), a grade (A), a factor (K) or a side (W, H, D). These three mostly are units.
_SURE_LETTERS = frozenset("gGmlLгГмМлЛ")
# Units that are also words or abbreviations in headers.
_WORDS = frozenset({
    "min", "mins", "std", "sec", "sek", "seg", "ms", "mo", "mos", "go", "ko", "po", "ma", "mt", "lt", "dk", "kk", "pv",
    "gg", "hr", "gb", "bit", "amp", "val", "lat", "let", "den", "tim", "timer", "nap", "ore", "ora", "ani", "ay", "mes",
    "perc", "mies", "zoll", "chili", "pies", "pied", "pieds", "fuß", "fuss", "voet", "fot", "fod", "cale", "libra",
    "piedi", "vac", "wat", "ват", "мин", "нед", "час", "second", "tag", "day", "week", "month", "year",
})  # fmt: skip
# After a space, `in` and the sizes end a phrase, and `min` is a minimum.
_NO_LAST_WORDS = frozenset({"in", "min", "std", "мин", "tag"})

_IN = r"(?:(?i:in|en|em|i|w|v|в|у)\s+)?"
_BRACKETED = re.compile(rf"[(\[]\s*{_IN}([^()\[\]]{{1,20}})[)\]]")
_LAST_WORD = re.compile(
    rf"(?:(?P<mark>,\s?{_IN}|[\s_](?:in|en|в)[\s_])|[_/]\s?|(?P<space>[ .-])|(?P<hump>(?<=[a-z]{{2}})(?=[A-Z][a-z])))"
    rf"(?=(?P<word>{UNIT_SHAPE})$)"
)
# What a ratio is taken of: `g/l`, `€/kg`, `kcal/100 ml`, `per kg`.
_DENOMINATOR = re.compile(
    r"(?i)(?:(?:\b(?:[mµk]?g|[mcd]?l|k?m|m[²³23]|kwh|kcal|kj|eur|usd|gbp|pcs|stk|price|preis|prix|к?г|м?л|руб|грн|zł|kč)"
    r"|[€$£%])\.?\s?/|\b(?:per|pro|je|par|por|za|за|на)\b|(?:/|\b)\s?100+)[\s_]?[0-9]*[\s_]?[^\W\d_]+[23]?\b"
)
_LONGEST_HEADER = 200


@lru_cache(maxsize=1024)
def find_unit(text: str, family: str | None = None) -> Unit | None:
    """The unit with this symbol or name. Case counts only where it tells two units apart.

    A letter such as `C`, `K` or `s` in another case than its symbol's is a unit only of the `family` that is expected.
    """
    name = _INNER_SPACE.sub("", text.strip().translate(_VARIANTS)).removesuffix(".")
    if name in OTHER_UNITS:
        return None
    lowered = name.replace("İ", "i").lower()
    if symbol := IN_THEIR_FAMILY.get(family or "", {}).get(lowered):
        return UNITS[symbol]
    unit = _AS_WRITTEN.get(name) or _IN_ANY_CASE.get(lowered)
    # In a number format, K and B stand for thousands and billions.
    is_doubtful = _is_letter(name) and (name not in _AS_WRITTEN or name in "KB")
    return None if unit and is_doubtful and unit.family != family else unit


def _is_letter(name: str) -> bool:
    return len(name) == 1 and name.isalpha() and name not in _SURE_LETTERS


def check_unit(text: str) -> str:
    """The symbol of the unit that a setting names."""
    unit = UNITS.get(text) or find_unit(text)
    if unit is None:
        raise ValueError(f"The unit is one of: {', '.join(UNITS)}.")
    return unit.symbol


def symbols_of(family: str) -> list[str]:
    return [symbol for symbol, unit in UNITS.items() if unit.family == family]


def unit_in_header(header: str, family: str | None = None) -> Unit | None:
    """The unit in `Weight (g)`, whatever its family, or in `weight_g` if it is of this family. None in a ratio.

    A letter or a word with other meanings, as in `Width (W)` and `Order (min)`, counts only in its own family.
    Without a family, any other unit counts.
    """
    header = _DENOMINATOR.sub("", header[-_LONGEST_HEADER:].replace("_per_", " per ")).rstrip()
    bracketed = _units_among(_BRACKETED.findall(header), family)
    endings = [found["word"] for found in _LAST_WORD.finditer(header) if _may_be_unit(found)]
    last = _units_among(endings, family)[:1]  # `sq ft` before `ft`
    of_family = [unit for unit in bracketed + last if family in (unit.family, None)]
    return next(iter(of_family + bracketed), None)


def _may_be_unit(found: re.Match[str]) -> bool:
    word = found["word"].removesuffix(".")
    if word.lower() == "in":
        return not found["space"] and found["hump"] is None
    is_phrase = word.lower() in _NO_LAST_WORDS and not found["mark"]
    return not is_phrase and not (found["space"] and word in ("S", "M", "L"))


def _units_among(words: list[str], family: str | None) -> list[Unit]:
    units = []
    for word in words:
        name = word.strip().removesuffix(".")
        unit = find_unit(word, family)
        if unit and (unit.family == family or not (_is_letter(name) or name.lower() in _WORDS)):
            units.append(unit)
    return units
