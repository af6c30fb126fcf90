"""Numbers, with or without a currency or a percent sign."""

import re
from dataclasses import dataclass
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

import polars as pl

from pipeline.names import listing
from pipeline.values.cells import LONGEST_VALUE, Parser, Unreadable
from pipeline.values.currencies import CURRENCY, are_one_currency
from pipeline.values.decimals import (
    DIGITS,
    SIGN,
    DecimalRule,
    Readings,
    bounded_text,
    plain_text,
    readings,
    settled_pattern,
)

_HALF_UP = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
_SIGNED = rf"(?P<sign>{SIGN})?(?P<digits>{DIGITS})"
_AMOUNT = re.compile(rf"(?:(?P<early>{SIGN})?(?P<before>{CURRENCY})\s*)?{_SIGNED}(?:\s*(?:(?P<after>{CURRENCY})|%))?")
_NEXT = r"(?:\s*[,;|/]\s*|\s+|$)"
_LISTED_AMOUNTS = (
    re.compile(rf"{_SIGNED}\s*(?P<currency>{CURRENCY}){_NEXT}"),
    re.compile(rf"(?P<currency>{CURRENCY})\s*{_SIGNED}{_NEXT}"),
)


@dataclass(frozen=True)
class Amount:
    readings: Readings
    currency: str | None


def round_decimal(value: Decimal, decimals: int) -> Decimal:
    """Half up, away from zero: 1.005 gives 1.01. Negative `decimals` round to tens, hundreds and so on."""
    if int(value.as_tuple().exponent) >= -decimals:
        return value
    return value.quantize(Decimal((0, (1,), -decimals)), context=_HALF_UP)


def amounts(text: str) -> list[Amount]:
    """A cell's one number, or its prices in several currencies. Empty if it holds anything else."""
    if len(text) > LONGEST_VALUE:
        return []
    match = _AMOUNT.fullmatch(text)
    found = _one_amount(match) if match else _listed_amounts(text)
    return found if all(amount.readings for amount in found) else []


def _one_amount(match: re.Match[str]) -> list[Amount]:
    early, before, sign, digits, after = match.groups()
    if (early and sign) or (before and after and not are_one_currency([before, after])):
        return []
    currency = max(before or "", after or "", key=len)
    return [Amount(readings(early or sign, digits), currency or None)]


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
    def __init__(
        self, rule: DecimalRule, precision: int | None, wanted: str | None = None, seen: frozenset[str] = frozenset()
    ) -> None:
        """`wanted` is the currency in the source settings, and `seen` are those in the column."""
        self._rule = rule
        self._precision = precision
        self._wanted = wanted
        self._seen = seen
        self._is_mixed = not are_one_currency([*seen, wanted] if wanted else seen)
        self.settled = f"^{settled_pattern(precision)}$"

    def parse(self, text: str) -> str:
        number = self._rule.choose(self._amount(amounts(text)).readings)
        return bounded_text(number if self._precision is None else round_decimal(number, self._precision))

    def parse_plain(self, text: pl.Series) -> pl.Series:
        if self._is_mixed and self._wanted:
            return super().parse_plain(text)
        if self._seen and not self._is_mixed:
            currency = "|".join(map(pl.escape_regex, sorted(self._seen, key=len, reverse=True)))
            text = text.str.replace(f"^(?:{currency}) ?| ?(?:{currency})$", "")
        return plain_text(self._rule.plain(text), self._precision)

    def _amount(self, found: list[Amount]) -> Amount:
        if not found:
            raise Unreadable("is not a number. Write it like 1234.56, or list it under emptyValues if it means none.")
        named = {amount.currency for amount in found if amount.currency}
        if self._wanted and (named or self._is_mixed):
            found = [each for each in found if each.currency and are_one_currency([each.currency, self._wanted])]
            found = [each for each in found if each.currency == self._wanted] or found
            if not found:
                raise Unreadable(
                    f"has no amount in {self._wanted}, the currency in the source settings. "
                    "Add that amount, or change the setting (currency)."
                )
        elif named and (self._is_mixed or not are_one_currency(named)):
            raise Unreadable(
                f"is in a column with more than one currency: {listing(sorted(named | self._seen))}. "
                "Name the one to take (currency) in the source settings."
            )
        if len(found) > 1:
            raise Unreadable("holds more than one amount in the same currency. Keep one of them.")
        return found[0]
