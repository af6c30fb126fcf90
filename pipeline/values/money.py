"""Which currency a column's amounts are stored in, and what becomes of those in another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from pipeline.core.currencies import are_one_currency, clearest, codes_of
from pipeline.core.issues import Remedy
from pipeline.core.names import listing
from pipeline.values.cells import Unreadable
from pipeline.values.decimals import Readings

SET_A_RATE = Remedy("exchangeRates")


@dataclass(frozen=True)
class Amount:
    """A number as it was written, with its currency's sign or code if it has one."""

    readings: Readings
    currency: str | None


@dataclass(frozen=True)
class Rate:
    """An exchange rate from the source settings."""

    currency: str
    factor: Decimal


@dataclass(frozen=True)
class CurrencyRule:
    """What decides the currency for one column's cells."""

    of_property: str | None = None
    of_header: str | None = None
    setting: str | None = None
    rates: Mapping[str, float] = field(default_factory=dict)
    # How many cells name each currency. A cell's several have spaces between them, and a bare number has none.
    cells: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def seen(self) -> list[str]:
        return sorted({currency for named in self.cells for currency in named.split()})

    @cached_property
    def main(self) -> str | None:
        """The currency of most of the cells that name any."""
        named = {currencies: count for currencies, count in self.cells.items() if currencies}
        for code in sorted({code for currency in self.seen for code in codes_of(currency)}):
            fitting = [key for key in named if " " not in key and code in codes_of(key)]
            if 2 * sum(named[key] for key in fitting) > sum(named.values()):
                return clearest(fitting)
        return None

    @cached_property
    def kept(self) -> str | None:
        """The currency that the stored numbers are in, if anything tells."""
        if self.of_header and not self._rate([self.of_header]):
            return self.of_property or self.of_header
        return self.of_property or self.setting or self.of_header or self.main

    @property
    def shown(self) -> str | None:
        """The currency that is kept, for a column that shows itself to hold money."""
        return self.kept if self.of_header or self.seen else None

    def keeps(self, currency: str | None) -> bool:
        """Whether an amount in this currency, or a bare number, is stored as it stands."""
        try:
            return self.choose([Amount({}, currency)])[1] is None
        except Unreadable:
            return False

    def choose(self, found: Sequence[Amount]) -> tuple[Amount, Rate | None]:
        """The one of a cell's amounts that counts, and the rate to convert it by."""
        if found[0].currency is None:
            return found[0], self._rate_of_bare_numbers()
        named = [amount.currency or "" for amount in found]
        if self.kept is None:
            if not are_one_currency([*named, *self.seen]):
                raise Unreadable(
                    f"is in a column with more than one currency: {listing(sorted({*named, *self.seen}))}. "
                    "Name the one to take (currency) in the source settings."
                )
            return _only(found), None
        fitting = [amount for amount in found if are_one_currency([*self._spellings(amount), self.kept])]
        if fitting:
            exact = [amount for amount in fitting if amount.currency == self.kept]
            return _only(exact or fitting), None
        for amount in sorted(found, key=lambda amount: len(self._spellings(amount)), reverse=True):
            if rate := self._rate(self._spellings(amount)):
                return amount, rate
        raise self._foreign(f"is in {listing(named)}")

    @property
    def _stated(self) -> str | None:
        return self.of_header or self.setting

    def _spellings(self, amount: Amount) -> list[str]:
        """An amount's currency, narrowed down by the column's: under `Price (CAD)`, $ is no US dollar."""
        own = amount.currency or ""
        column = self._stated or self.main
        return [own, column] if column and are_one_currency([own, column]) else [own]

    def _rate(self, spellings: Sequence[str]) -> Rate | None:
        """The exchange rate for a currency. None if there is none, or if a sign fits several."""
        codes = [code for code in self.rates if are_one_currency([code, *spellings])]
        if len(codes) != 1 or not (self.of_property or self.setting):
            return None
        return Rate(codes[0], Decimal(repr(self.rates[codes[0]])))

    def _rate_of_bare_numbers(self) -> Rate | None:
        """The rate for numbers that name no currency. Raises `Unreadable` if theirs is in doubt."""
        assumed = self._stated or self.kept
        foreign = sum(
            count
            for named, count in self.cells.items()
            if named and not (assumed and are_one_currency([*named.split(), assumed]))
        )
        if not self.of_header and foreign and foreign >= self.cells.get("", 0):
            raise Unreadable(f"names no currency, in a column that has amounts in {listing(self.seen)}. Add its own.")
        if not assumed or not self.kept or are_one_currency([assumed, self.kept]):
            return None
        if rate := self._rate([assumed]):
            return rate
        raise self._foreign(f"is in {assumed} by {'its header' if self.of_header else 'the source settings'}")

    def _foreign(self, finding: str) -> Unreadable:
        if self.of_property:
            cause = f"this property's currency is {self.kept}"
        elif self.kept == self.setting:
            cause = f"the currency in the source settings is {self.kept}"
        elif self.of_header:
            return Unreadable(f"{finding}, but the currency in its header is {self.kept}. Mend the cell.")
        else:
            return Unreadable(f"{finding}, but the currency of most of its column is {self.kept}. Mend the cell.")
        advice = f"Give it in {self.kept}, or set a rate for it (exchangeRates)."
        return Unreadable(f"{finding}, but {cause}. {advice}", SET_A_RATE)


def _only(found: Sequence[Amount]) -> Amount:
    if len(found) > 1:
        raise Unreadable("holds more than one amount in the same currency. Keep one of them.")
    return found[0]
