"""A number with a unit, and its conversion to the property's unit."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal

import polars as pl

from pipeline.core.names import listing
from pipeline.core.table import number_text, only
from pipeline.core.units import UNITS, Unit, find_unit, symbols_of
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
_FIXED = pl.Decimal(38, 16)
_GLYPHS = "¼-¾⅐-⅞"
_GLYPH = re.compile(f" ?[{_GLYPHS}]")
_UNIT = r"\s*(?P<unit>[A-Za-zА-я]+\.?|[\"'″′”“’]{1,2})?"
_DECIMAL = re.compile(rf"(?P<sign>{SIGN})?(?P<digits>{DIGITS}){_UNIT}")
_FRACTION = re.compile(rf"(?:(?P<whole>[0-9]{{1,6}})[\s-])?(?P<over>[0-9]{{1,2}})[/⁄](?P<under>[0-9]{{1,2}}){_UNIT}")
# Tells a measurement that was read, and had no unit, from one that had.
BARE = f"[0-9０-９{_GLYPHS}][.,]?-*$"
# Nothing is the same in every unit.
ZERO = "^[-+0.,]+$"


@dataclass(frozen=True)
class Quantity:
    """A measurement as it was written: what its number may mean, and its unit if it has one."""

    readings: Readings
    unit: Unit | None


def quantity(text: str) -> Quantity | None:
    """What a text says as a measurement, or None if it is not one."""
    if len(text) > LONGEST_VALUE:
        return None
    text = in_plain_digits(text)
    if match := _DECIMAL.fullmatch(text):
        found = readings(match["sign"], match["digits"])
    elif match := _FRACTION.fullmatch(_GLYPH.sub(_spelled_out, text).lstrip()):
        found = _fraction(int(match["whole"] or 0), int(match["over"]), int(match["under"]))
    else:
        return None
    unit = find_unit(match["unit"] or "")
    has_unknown_unit = match["unit"] and not unit
    return Quantity(found, unit) if found and not has_unknown_unit else None


def _spelled_out(glyph: re.Match[str]) -> str:
    return " " + unicodedata.normalize("NFKC", glyph[0].strip())


def _fraction(whole: int, over: int, under: int) -> Readings:
    # `30/32` and `70/90` are pairs of sizes.
    if not (over < under <= 16 or (under in (2, 4, 8, 16, 32, 64) and over % 2)):
        return {}
    return dict.fromkeys(".,", _FRACTION_DIGITS.divide(whole * under + over, under))


def is_exact(unit: Unit, target: Unit) -> bool:
    return unit is target or (unit.metric and target.metric)


def convert(value: Decimal, unit: Unit, target: Unit, precision: int | None) -> Decimal:
    """A value in the target unit. Without a `precision`, an inexact conversion keeps three significant digits."""
    if unit is not target:
        value = _EXACT.divide(_EXACT.multiply(value, unit.size), target.size)
    if precision is None and not is_exact(unit, target):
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
        found = quantity(text)
        family = self._target.family
        use = f"a unit of {family}: {', '.join(self._symbols)}"
        if found is None:
            raise Unreadable(f"is not a measurement. Write one number and {use}.")
        if not found.unit and len(self._bare) > 1 and any(found.readings.values()):
            raise Unreadable(
                f"has no unit, and its column has had values in {listing([unit.symbol for unit in self._bare])}. "
                "Add its unit, or name the column's under units in the source settings."
            )
        unit = found.unit or self._bare[0]
        if unit.family != family:
            if found.unit:
                raise Unreadable(f"is a {unit.family}, not a {family}. Use {use}.")
            raise Unreadable(
                f"is in {unit.symbol} by its header or the source settings (units), which is not a {family}. "
                f"Under units, give this column {use}."
            )
        target = self._target if self._converts else unit
        value = self._rule.choose(found.readings)
        bounded_text(value)
        return f"{bounded_text(convert(value, unit, target, self._precision))} {target.symbol}"

    def parse_plain(self, text: pl.Series) -> pl.Series:
        answers = super().parse_plain(text)
        written = text.str.extract(r" ?[a-z]{0,2}$", 0)
        numbers = self._rule.plain(text.str.strip_suffix(written))
        symbols = written.str.strip_chars()
        for symbol in symbols.filter(numbers.is_not_null()).unique().to_list():
            if not symbol and len(self._bare) > 1:
                continue
            unit = UNITS.get(symbol) if symbol else self._bare[0]
            if unit is None or unit.family != self._target.family:
                continue
            target = self._target if self._converts else unit
            where = symbols == symbol
            if is_exact(unit, target):
                converted = plain_text(only(numbers, where), self._precision, unit.size / target.size)
            elif target.metric:
                converted = _from_imperial(only(numbers, where), unit.size / target.size, self._precision)
            else:
                continue
            answers = (converted + f" {target.symbol}").zip_with(where, answers)
        return answers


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
