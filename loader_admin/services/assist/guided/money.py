"""Which currency a file's prices are in, which one the catalog keeps, and the rate between them."""

import re
from collections.abc import Mapping
from functools import cached_property

from pipeline.core.currencies import are_one_currency, check_currency, is_currency
from pipeline.core.names import quote
from pipeline.definitions.base import Problem
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.suggest.meanings import PRICES, thing_of
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.plan import NEW, ColumnPlan, FilePlan
from pipeline.suggest.proposals.profile import ColumnProfile, FileProfile
from pipeline.suggest.proposals.types import shown_currency
from pipeline.values.numbers import amounts

_PRICE = words.Hint(senses="price cost")


class Money:
    """The prices that a plan stores in `offered` properties, which other suppliers use too.

    `in_use` are the slugs of those that may hold values already, in a currency that nobody has named.
    """

    def __init__(
        self, plan: FilePlan, file: FileProfile, offered: Mapping[str, PropertyDefinition], in_use: set[str]
    ) -> None:
        self._plan = plan
        self._prices = {slug: prop for slug, prop in offered.items() if _is_price(prop)}
        self._in_use = in_use
        # By slug, the sign or the code that its column shows.
        self._shown = {
            column.target: shown_currency(file.columns[column.header])
            for column in plan.columns
            if column.target in self._prices
        }
        # Of a cell such as `680 EUR,768 USD`, the amount in the kept currency is taken.
        several = (column for column in plan.columns if self._shown.get(column.target) == "")
        self._have_several = {each.target for each in several if _names_currencies(file.columns[each.header])}
        # A new price, such as the one before an offer, is kept in the same currency as the others.
        for column in plan.columns:
            is_new_number = column.target == NEW and column.type == PropertyType.NUMBER
            if (
                self._shown
                and is_new_number
                and not column.currency
                and _is_price_name(file.columns[column.header].name)
            ):
                self._prices[key_of(column)] = PropertyDefinition(slug="price", type=PropertyType.NUMBER)
                self._shown[key_of(column)] = shown_currency(file.columns[column.header])

    @cached_property
    def of_catalog(self) -> str:
        return next((prop.currency for prop in self._prices.values() if prop.currency), "")

    def kept(self, slug: str) -> str:
        """The currency that a property has or will be given. Empty if nothing tells."""
        if slug not in self._prices or not self._shown:
            return ""
        known = self._prices[slug].currency or self.of_catalog or self._plan.currency
        if known or self.asks_catalog_currency:
            return known or _code(self._plan.catalog_currency)
        return self._in_file(slug) or next(filter(None, map(self._in_file, self._shown)), "")

    @property
    def _with_one(self) -> list[str]:
        return [slug for slug in self._shown if slug not in self._have_several]

    def is_about(self, slug: str) -> bool:
        return slug in self._shown

    def _in_file(self, slug: str) -> str:
        """The code of a column's currency. A sign such as $ gives one only with the help of an answer."""
        shown, answer = self._shown.get(slug), _code(self._plan.file_currency)
        if shown is None:
            return ""
        return _code(shown) or (answer if answer and are_one_currency([shown or answer, answer]) else "")

    @property
    def asks_file_currency(self) -> bool:
        return not self._plan.currency and not all(_code(self._shown[slug]) for slug in self._with_one)

    @property
    def asks_catalog_currency(self) -> bool:
        is_known = self.of_catalog or self._plan.currency
        return not is_known and not self._in_use.isdisjoint(self._prices) and any(map(self._in_file, self._shown))

    @property
    def file_currency(self) -> str:
        return _code(self._plan.file_currency) if self.asks_file_currency else ""

    @cached_property
    def foreign(self) -> dict[str, str]:
        """The currencies that need a rate, each with the one that it becomes."""
        pairs = ((self._in_file(slug), self.kept(slug)) for slug in self._shown)
        return {own: kept for own, kept in pairs if own and kept and own != kept and not self._plan.currency}

    @property
    def rates(self) -> dict[str, float]:
        typed = {code: _rate(self._plan.rates.get(code, "")) for code in self.foreign}
        return {code: rate for code, rate in typed.items() if rate}

    @property
    def problems(self) -> list[Problem]:
        problems = []
        if self.asks_file_currency and any(map(self._is_in_doubt, self._with_one)):
            sign = next(filter(None, map(self._shown.get, filter(self._is_in_doubt, self._with_one))), "")
            what = f"{quote(sign)} stands for" if sign else "this file's prices are in"
            problems.append(Problem(("file_currency",), f"Choose the currency that {what}."))
        for slug in self._shown:
            own, kept = self._in_file(slug), self.kept(slug)
            if own in self.foreign and kept not in (own, self.foreign[own]):
                message = f"A file has one rate for {own}, but its prices go to {self.foreign[own]} and to {kept}."
                problems.append(Problem((rate_field(own),), f"{message} Make one of them a new property."))
        if self.asks_catalog_currency and not _code(self._plan.catalog_currency):
            problems.append(Problem(("catalog_currency",), "Choose the currency of the prices that you have already."))
        advice = "Give the rate as a number above 0, such as 0.235."
        return problems + [Problem((rate_field(code),), advice) for code in self.foreign if code not in self.rates]

    def _is_in_doubt(self, slug: str) -> bool:
        shown, kept = self._shown[slug], self.kept(slug)
        return bool(kept and not self._in_file(slug) and not (shown and are_one_currency([shown, kept])))


def rate_field(code: str) -> str:
    return f"rate-{code}"


def stated_currency(plan: FilePlan, file: FileProfile) -> str:
    """The one currency that the file names anywhere: in a column of its own, or with its prices."""
    named = {text for column in file.meaning("currency") for text in column.sample.column.text}
    named = {text.upper() for text in named if is_currency(text) or is_currency(text.upper())}
    named = named or {column.currency for column in plan.columns if column.currency}
    return _code(named.pop()) if len(named) == 1 else ""


def _names_currencies(column: ColumnProfile) -> bool:
    return all(amount.currency for text in column.sample.column.text for amount in amounts(text)) and bool(
        column.filled
    )


def _is_price(prop: PropertyDefinition) -> bool:
    return prop.type == PropertyType.NUMBER and bool(prop.currency or any(map(_is_price_name, (prop.title, prop.slug))))


def _is_price_name(name: str) -> bool:
    """`Shipping price` is one, and `Price quantity` and `Discount on price %` are not."""
    return thing_of(name) in PRICES or (_PRICE.ends(name) and "%" not in name and not words.QUANTITY.within(name))


def key_of(column: ColumnPlan) -> str:
    """What `Money` calls a column's property: its slug, which a new one does not have yet."""
    return f"{NEW} {column.header}" if column.target == NEW else column.target


def _code(currency: str) -> str:
    try:
        return check_currency(currency)
    except ValueError:
        return ""


def _rate(typed: str) -> float | None:
    """A rate has no thousands, so either mark is its decimal mark."""
    number = typed.strip().replace(",", ".")
    return float(number) if re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,12}", number) else None
