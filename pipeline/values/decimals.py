"""Digits with decimal and grouping marks, and how a column settles which mark is which."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import polars as pl

from pipeline.core.issues import Remedy
from pipeline.core.table import number_text
from pipeline.values.cells import Unreadable

# A number's sign and digits, loosely: `readings` decides whether its marks make sense.
SIGN = r"[-+−–]"
_GROUPING = "'’ \\u00a0\\u2007\\u2009\\u202f"
DIGITS = rf"[.,]?[0-9](?:[0-9.,{_GROUPING}]*[0-9])?(?:[eE][-+]?[0-9]{{1,4}}|[.,]-{{0,2}})?"
# Keeps a number within what a JSON reader can hold.
_MOST_DIGITS = 300
_MARK_NAMES = {".": "point", ",": "comma"}
_OTHER_MARK = {".": ",", ",": "."}
_SET_IT = "Set the decimal mark (decimalSeparator) in the source settings."
# Twelve digits on each side, shifted by up to six places, fit this type exactly.
_PLAIN_DIGITS = 12
_EXACT = pl.Decimal(38, 18)


def _written_with(mark: str, other: str) -> re.Pattern[str]:
    """The pattern of a number whose decimal mark is `mark`, and whose digits `other` may group."""
    grouped = rf"[1-9][0-9]{{0,2}}(?P<by>[{other}{_GROUPING}])[0-9]{{3}}(?:(?P=by)[0-9]{{3}})*"
    indian = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if other == "," else ""
    whole = rf"(?P<whole>[0-9]*|(?:{grouped}{indian})(?!.*[eE]))"
    return re.compile(rf"{whole}(?:[{mark}](?:(?P<part>[0-9]*)|--?))?(?P<power>[eE][-+]?[0-9]+)?")


_WRITTEN_WITH = {".": _written_with(".", ","), ",": _written_with(",", ".")}
_NOT_DIGIT = re.compile(r"[^0-9]")

Readings = dict[str, Decimal]


def readings(sign: str | None, digits: str) -> Readings:
    """What text that matches DIGITS means under each decimal mark that fits it."""
    found = {}
    for mark, pattern in _WRITTEN_WITH.items():
        if match := pattern.fullmatch(digits):
            whole = _NOT_DIGIT.sub("", match["whole"])
            minus = "-" if sign and sign != "+" else ""
            found[mark] = Decimal(f"{minus}{whole}.{match['part'] or ''}{match['power'] or ''}")
    return found


def is_ambiguous(found: Readings) -> bool:
    return len(found) == 2 and found["."] != found[","]


def point_is_doubtful(found: Readings) -> bool:
    """Whether an ambiguous number is written like `1.250`, as opposed to `2,400`."""
    return found["."].copy_abs() < found[","].copy_abs()


def bounded_text(number: Decimal) -> str:
    """A number's canonical text. Raises `Unreadable` if it is too long to store."""
    text = number_text(number)
    if len(text) > _MOST_DIGITS:
        raise Unreadable("has too many digits to store as a number. If it is a code, use a string property.")
    return text


@dataclass(frozen=True)
class DecimalRule:
    """What decides the decimal mark for one column's cells."""

    setting: str | None = None
    seen: frozenset[str] = frozenset()  # the marks of its cells that can be read one way only
    in_file: frozenset[str] = frozenset()  # the same of all the file's columns
    remembered: str | None = None  # the mark of the columns that are not stored as numbers, or of the last file
    among_semicolons: bool = False  # files from where 1.200 is over a thousand have them

    @cached_property
    def mark(self) -> str | None:
        """The mark that the setting, the column, the file or the last file establishes."""
        if self.setting:
            return None if self._is_contradicted else self.setting
        if self.seen:
            return min(self.seen) if len(self.seen) == 1 else None
        return min(self.in_file) if len(self.in_file) == 1 else self.remembered

    @cached_property
    def assumes_point(self) -> bool:
        return not (self.setting or self.seen or self.in_file or self.remembered or self.among_semicolons)

    @property
    def _is_contradicted(self) -> bool:
        shown = self.seen or self.in_file
        return bool(shown) and self.setting not in shown

    @property
    def _remedy(self) -> Remedy:
        """The other mark than the one that is set, or an open choice."""
        return Remedy("decimalSeparator", _OTHER_MARK.get(self.setting or ""))

    def choose(self, found: Readings) -> Decimal:
        """The one of a number's readings that counts. Raises `Unreadable` where nothing settles it."""
        if self.setting and self.setting not in found:
            raise Unreadable(
                f"is not written with the decimal {_MARK_NAMES[self.setting]} that the source settings name. "
                "Mend the cell, or change the decimal mark (decimalSeparator).",
                self._remedy,
            )
        if not is_ambiguous(found):
            return next(iter(found.values()))
        if self.mark:
            return found[self.mark]
        if self.assumes_point and point_is_doubtful(found):
            return found["."]
        either = " or ".join(map(number_text, sorted(found.values())))
        if self.setting:
            raise Unreadable(
                f"could be {either}, as the file's other numbers are not written as the source settings say. "
                "Mend them, or change the decimal mark (decimalSeparator).",
                self._remedy,
            )
        if self.seen or self.in_file:
            place = "its column" if self.seen else "the file"
            raise Unreadable(
                f"could be {either}, as {place} has both decimal points and commas. {_SET_IT}", self._remedy
            )
        raise Unreadable(f"could be {either}. {_SET_IT}", self._remedy)

    def plain(self, text: pl.Series) -> pl.Series:
        """The ungrouped numbers that need no further thought, with a decimal point. Null for the rest."""
        fractions = []
        for mark in self.setting or ".,":
            is_sure = mark == self.mark or (mark == "." and self.assumes_point)
            lengths = [f"1,{_PLAIN_DIGITS}"] if is_sure else ["1,2", f"4,{_PLAIN_DIGITS}"]
            fractions += [f"[{mark}][0-9]{{{length}}}" for length in lengths]
        is_plain = pl.first().str.contains(rf"^-?[0-9]{{1,{_PLAIN_DIGITS}}}(?:{'|'.join(fractions)})?$")
        with_point = pl.first().str.replace(",", ".", literal=True)
        return text.to_frame().select(pl.when(is_plain).then(with_point)).to_series()


def plain_text(plain: pl.Series, precision: int | None, factor: Decimal | None = None) -> pl.Series:
    """The canonical form of what `DecimalRule.plain` gave, times a power of ten."""
    numbers = pl.lit(plain).cast(_EXACT)
    if factor is not None:
        numbers = numbers * pl.lit(number_text(factor)).cast(_EXACT)
    if precision is not None:
        numbers = numbers.round(precision, mode="half_away_from_zero")
    return decimal_text(numbers)


def decimal_text(numbers: pl.Expr) -> pl.Series:
    """The canonical text of Polars' fixed-point numbers, as `number_text` gives it for one."""
    return pl.select(numbers.cast(pl.String).str.strip_chars_end("0").str.strip_chars_end(".")).to_series()


def settled_pattern(precision: int | None) -> str:
    """Matches canonical numbers that have no more decimals than `precision`."""
    whole = "[1-9][0-9]{0,17}"
    if precision == 0:
        return f"(?:0|-?{whole})"
    return rf"(?:0|-?{whole}|-?(?:0|{whole})\.[0-9]{{0,{(precision or 18) - 1}}}[1-9])"
