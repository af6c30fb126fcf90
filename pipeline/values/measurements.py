"""A number with a unit, and its conversion to the property's unit."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cache

import polars as pl

from pipeline.core.names import listing
from pipeline.core.table import number_text, only
from pipeline.core.units import DURATION, TEMPERATURE, UNIT_SHAPE, UNITS, Unit, find_unit, symbols_of
from pipeline.values.cells import LONGEST_VALUE, Parser, Unreadable, in_plain_digits
from pipeline.values.decimals import (
    DIGITS,
    SIGN,
    DecimalRule,
    Readings,
    bounded_text,
    decimal_text,
    plain_text,
    readings,
    settled_pattern,
)
from pipeline.values.numbers import round_decimal

_SIGNIFICANT_DIGITS = 3
_EXACT = Context(prec=2 * LONGEST_VALUE)
_FRACTION_DIGITS = Context(prec=15)
_MOST_PLACES = 6  # that `plain_text` can shift a number by
_FIXED = pl.Decimal(38, 16)
_GLYPHS = "¼-¾⅐-⅞"
_GLYPH = re.compile(f" ?[{_GLYPHS}]")
_UNIT = rf"(?P<gap>\s*)(?P<unit>{UNIT_SHAPE})?"
_DECIMAL = re.compile(rf"(?P<sign>{SIGN})?(?P<digits>{DIGITS}){_UNIT}")
_FRACTION = re.compile(rf"(?:(?P<whole>[0-9]{{1,6}})[\s-])?(?P<over>[0-9]{{1,2}})[/⁄](?P<under>[0-9]{{1,2}}){_UNIT}")
# The start of a sum: `5 ft `, `5'-` or `1h`.
_LARGER_PART = re.compile(r"(?P<whole>[0-9]{1,6}) ?(?:(?P<word>[^\W\d_]+\.?) ?|(?P<foot>['′’])[- ]?)")
_SUMMED = ("length", "weight", "volume", DURATION)
_MOST_PARTS = 3
_EXACT_DECIMALS = 6
# Tells a measurement that was read, and had no unit, from one that had. `m2` is a unit.
BARE = f"(?:^|[^mMмМnt^])[0-9０-９{_GLYPHS}][.,]?-*$"
# Nothing is the same in every unit but those of temperature.
ZERO = "^[-+0.,]+$"


@dataclass(frozen=True)
class Quantity:
    """A measurement as it was written: what its number may mean, and its unit if it has one."""

    readings: Readings
    unit: Unit | None
    larger_units: tuple[Unit, ...] = ()  # of a sum, which is given in its smallest


def quantity(text: str, family: str | None = None) -> Quantity | None:
    """What a text says as a measurement, or None if it is not one. `family` is the one that is expected, if any."""
    if len(text) > LONGEST_VALUE:
        return None
    text = in_plain_digits(text).replace("\xa0", " ").replace("\u202f", " ")
    return _single(text, family) or _sum(text, family, _MOST_PARTS)


def _single(text: str, family: str | None) -> Quantity | None:
    if match := _DECIMAL.fullmatch(text):
        found = readings(match["sign"], match["digits"])
    elif match := _FRACTION.fullmatch(_GLYPH.sub(_spelled_out, text).lstrip()):
        found = _fraction(int(match["whole"] or 0), int(match["over"]), int(match["under"]))
    else:
        return None
    unit = _unit(match["unit"], bool(match["gap"]), family) if match["unit"] else None
    has_unknown_unit = match["unit"] and not unit
    return Quantity(found, unit) if found and not has_unknown_unit else None


def _unit(written: str, stands_apart: bool, family: str | None) -> Unit | None:
    """The unit after a number. `34A` and `80s` are no measurements, unless one of their family is expected."""
    if stands_apart and written in UNITS:
        return UNITS[written]
    unit = find_unit(written, family)
    return None if unit and written in ("A", "А", "J", "d", "s") and unit.family != family else unit


def _sum(text: str, family: str | None, most_parts: int) -> Quantity | None:
    """`5 ft 10 in` in inches. The units are of one system and fall, and the rest is less than one of the larger."""
    first = _LARGER_PART.match(text)
    larger = find_unit(first["word"] or first["foot"], family) if first and most_parts > 1 else None
    if not first or not larger or larger.family not in _SUMMED or not text[first.end() :][:1].isalnum():
        return None
    rest = _single(text[first.end() :], larger.family) or _sum(text[first.end() :], larger.family, most_parts - 1)
    if not rest or not rest.unit or (rest.unit.family, rest.unit.metric) != (larger.family, larger.metric):
        return None
    one = _EXACT.divide(larger.size, rest.unit.size)
    whole = _EXACT.multiply(int(first["whole"]), one)
    found = {mark: _EXACT.add(whole, part) for mark, part in rest.readings.items() if part < one}
    falls = all(unit.size < larger.size for unit in (rest.unit, *rest.larger_units))
    return Quantity(found, rest.unit, (larger, *rest.larger_units)) if found and falls else None


def _spelled_out(glyph: re.Match[str]) -> str:
    return " " + unicodedata.normalize("NFKC", glyph[0].strip())


def _fraction(whole: int, over: int, under: int) -> Readings:
    # `30/32` and `70/90` are pairs of sizes.
    if not (over < under <= 16 or (under in (2, 4, 8, 16, 32, 64) and over % 2)):
        return {}
    return dict.fromkeys(".,", _FRACTION_DIGITS.divide(whole * under + over, under))


@cache
def is_exact(unit: Unit, target: Unit) -> bool:
    """Whether a conversion only moves the decimal mark, or the zero."""
    has_same_digits = unit.size.normalize().as_tuple().digits == target.size.normalize().as_tuple().digits
    return unit is target or (unit.metric and target.metric and has_same_digits)


def in_unit(value: Decimal, unit: Unit, target: Unit) -> Decimal:
    """A value in another unit of its family, not rounded."""
    if unit is target:
        return value
    size = _EXACT.multiply(_EXACT.add(value, unit.offset), unit.size)
    return _EXACT.subtract(_EXACT.divide(size, target.size), target.offset)


def convert(value: Decimal, unit: Unit, target: Unit, precision: int | None) -> Decimal:
    """A value in the target unit. Without a `precision`, an inexact conversion keeps three significant digits."""
    value = in_unit(value, unit, target)
    comes_out_even = unit.family == DURATION and value == round_decimal(value, _EXACT_DECIMALS)
    if precision is None and not is_exact(unit, target) and not comes_out_even:
        precision = max(0, _SIGNIFICANT_DIGITS - 1 - value.adjusted())
    return value if precision is None else round_decimal(value, precision)


class MeasurementParser(Parser):
    """Reads a column's measurements, and converts them to the property's unit."""

    def __init__(
        self, rule: DecimalRule, target: Unit, bare: Sequence[Unit], precision: int | None, converts: bool
    ) -> None:
        """`bare` are the units that a number without one may be in. Unless it `converts`, a value keeps its unit."""
        self._rule = rule
        self._target = target
        self._bare = bare
        self._precision = precision
        self._converts = converts
        self._symbols = symbols_of(target.family)
        self.settled = f"^{settled_pattern(precision)} (?:{target.symbol if converts else '|'.join(self._symbols)})$"

    def parse(self, text: str) -> str:
        family = self._target.family
        found = quantity(text, family)
        use = f"a unit of {family}: {', '.join(self._symbols)}"
        if found is None:
            raise Unreadable(f"is not a measurement. Write one number and {use}.")
        depends_on_unit = any(found.readings.values()) or family == TEMPERATURE
        if not found.unit and len(self._bare) > 1 and depends_on_unit:
            raise Unreadable(
                f"has no unit, and its column has had values in {listing([unit.symbol for unit in self._bare])}. "
                "Add its unit, or name the column's under units in the source settings."
            )
        unit = found.unit or self._bare[0]
        if unit.family != family:
            if found.unit:
                raise Unreadable(f"is {_a(unit.family)}, not {_a(family)}. Use {use}.")
            raise Unreadable(
                f"is in {unit.symbol} by its header or the source settings (units), which is not {_a(family)}. "
                f"Under units, give this column {use}."
            )
        target = self._target if self._converts else unit
        value = self._rule.choose(found.readings)
        bounded_text(value)
        return f"{bounded_text(convert(value, unit, target, self._precision))} {target.symbol}"

    def parse_plain(self, text: pl.Series) -> pl.Series:
        answers = super().parse_plain(text)
        written = text.str.extract(r" ?[a-zA-Z°²³]{0,4}$", 0)
        numbers = self._rule.plain(text.str.strip_suffix(written))
        symbols = written.str.strip_chars()
        for symbol in symbols.filter(numbers.is_not_null()).unique().to_list():
            if not symbol and len(self._bare) > 1:
                continue
            unit = UNITS.get(symbol) if symbol else self._bare[0]
            if unit is None or unit.family != self._target.family:
                continue
            target = self._target if self._converts else unit
            if unit.offset != target.offset or abs((unit.size / target.size).adjusted()) > _MOST_PLACES:
                continue
            where = symbols == symbol
            if is_exact(unit, target):
                converted = plain_text(only(numbers, where), self._precision, unit.size / target.size)
            elif target.metric and target.family in ("length", "weight"):
                converted = _from_imperial(only(numbers, where), unit.size / target.size, self._precision)
            else:
                continue
            answers = (converted + f" {target.symbol}").zip_with(where, answers)
        return answers


def _a(family: str) -> str:
    return f"{'an' if family[0] in 'aeiou' else 'a'} {family}"


def _from_imperial(plain: pl.Series, factor: Decimal, precision: int | None) -> pl.Series:
    """What `convert` gives, where the product fits Polars' fixed-point numbers exactly. Null for the rest."""
    short = only(plain, plain.str.contains(r"^-?[0-9]{1,9}(?:\.[0-9]{1,4})?$"))
    product = pl.select(pl.lit(short).cast(_FIXED) * pl.lit(number_text(factor)).cast(_FIXED)).to_series()
    exact = pl.lit(product)
    if precision is not None:
        return decimal_text(exact.round(precision, "half_away_from_zero"))
    smallest = 10 ** (_SIGNIFICANT_DIGITS - 1)
    by_size = (
        pl.when(exact.abs() * 10**decimals >= smallest).then(exact.round(decimals, "half_away_from_zero"))
        for decimals in range(2 * _SIGNIFICANT_DIGITS)
    )
    return decimal_text(pl.coalesce(by_size))
