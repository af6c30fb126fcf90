"""Numbers, with or without a currency or a percent sign."""

import re
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

import polars as pl

from pipeline.core.currencies import CURRENCY, SIGNS_WITH_CENTS, are_one_currency, codes_of, is_currency
from pipeline.core.table import only
from pipeline.values.cells import LONGEST_VALUE, OR_EMPTY_VALUES, Parser, Unreadable, in_plain_digits
from pipeline.values.decimals import (
    DIGITS,
    SIGN,
    DecimalRule,
    bounded_text,
    plain_text,
    readings,
    settled_pattern,
)
from pipeline.values.money import Amount, CurrencyRule

_HALF_UP = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
_SIGNED = rf"(?P<sign>{SIGN})?(?P<digits>{DIGITS})"
_AMOUNT = re.compile(rf"(?:(?P<early>{SIGN})?(?P<before>{CURRENCY})\s*)?{_SIGNED}(?:\s*(?:(?P<after>{CURRENCY})|%))?")
# Accountants' negatives: `(12)`, `$(12)` and `(12) €`, then `12-`, `12- €` and `12 €-`.
_BRACKETED = re.compile(r"([^()\d]*)\(\s*([^()]+?)\s*\)([^()\d]*)")
_MINUS_AFTER = re.compile(r"(.*[^-−–—\s.,:])[-−–](\s*[^-−–\d]*)")
# `12,–` and `12:-` say that there are no cents.
_NO_CENTS = re.compile(r"(?<=\d)(?:([.,])[−–—]{1,2}|:[-–])")
_NEXT = r"(?:\s*[,;|/]\s*|\s+|$)"
_LISTED_AMOUNTS = (
    re.compile(rf"{_SIGNED}\s*(?P<currency>{CURRENCY}){_NEXT}"),
    re.compile(rf"(?P<currency>{CURRENCY})\s*{_SIGNED}{_NEXT}"),
)


def round_decimal(value: Decimal, decimals: int) -> Decimal:
    """Rounds half away from zero: 1.005 gives 1.01. Negative `decimals` round to tens, hundreds and so on."""
    if int(value.as_tuple().exponent) >= -decimals:
        return value
    return value.quantize(Decimal((0, (1,), -decimals)), context=_HALF_UP)


def amounts(text: str) -> list[Amount]:
    """A cell's one number, or its prices in several currencies. Empty if it holds anything else."""
    if len(text) > LONGEST_VALUE:
        return []
    text = _NO_CENTS.sub(_usual_dash, in_plain_digits(text))
    match = _AMOUNT.fullmatch(text)
    found = _one_amount(match) if match else _negative_amount(text) or _listed_amounts(text)
    return found if all(map(_is_sound, found)) else []


def _usual_dash(no_cents: re.Match[str]) -> str:
    return f"{no_cents[1]}-" if no_cents[1] else ""


def _is_sound(amount: Amount) -> bool:
    if not amount.readings or not amount.currency or is_currency(amount.currency):
        return bool(amount.readings)
    has_cents = any(number.as_tuple().exponent == -2 for number in amount.readings.values())
    return has_cents and amount.currency in SIGNS_WITH_CENTS


def _negative_amount(text: str) -> list[Amount]:
    written = _BRACKETED.fullmatch(text) or _MINUS_AFTER.fullmatch(text)
    match = _AMOUNT.fullmatch("".join(written.groups())) if written else None
    if not match or match["early"] or match["sign"]:
        return []
    return _one_amount(match, "-")


def _one_amount(match: re.Match[str], outer_sign: str | None = None) -> list[Amount]:
    early, before, sign, digits, after = match.groups()
    if (early and sign) or (before and after and not are_one_currency([before, after])):
        return []
    # Of `$5 USD`, the one that leaves the least open.
    currency = min(filter(None, [before, after]), key=lambda written: len(codes_of(written)), default=None)
    return [Amount(readings(early or sign or outer_sign, digits), currency)]


def _listed_amounts(text: str) -> list[Amount]:
    for pattern in _LISTED_AMOUNTS:
        found = []
        position = 0
        while match := pattern.match(text, position):
            found.append(Amount(readings(match["sign"], match["digits"]), match["currency"]))
            position = match.end()
        if position == len(text):
            return found
    return []


class NumberParser(Parser):
    """Reads a column's numbers, and converts amounts in another currency by their exchange rate."""

    def __init__(self, rule: DecimalRule, precision: int | None, money: CurrencyRule) -> None:
        self._rule = rule
        self._precision = precision
        self._money = money
        self._keeps_bare_numbers = money.keeps(None)
        self.settled = f"^{settled_pattern(precision)}$" if self._keeps_bare_numbers else None

    def parse(self, text: str) -> str:
        found = amounts(text)
        if not found:
            raise Unreadable(f"is not a number. Write it like 1234.56{OR_EMPTY_VALUES}.")
        amount, rate = self._money.choose(found)
        number = self._rule.choose(amount.readings)
        if rate:
            number = _HALF_UP.multiply(number, rate.factor)
        return bounded_text(number if self._precision is None else round_decimal(number, self._precision))

    def parse_plain(self, text: pl.Series) -> pl.Series:
        digits = text
        if kept := [sign for sign in self._money.seen if is_currency(sign) and self._money.keeps(sign)]:
            currency = "|".join(map(pl.escape_regex, sorted(kept, key=len, reverse=True)))
            digits = text.str.replace(f"^(?:{currency}) ?| ?(?:{currency})$", "")
        if not self._keeps_bare_numbers:
            digits = only(digits, digits != text)
        return plain_text(self._rule.plain(digits), self._precision)
