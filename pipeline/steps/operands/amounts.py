"""Money on its way through rules. A result is a bare number, so its operands must be in the right currency already."""

from collections.abc import Sequence
from functools import cached_property

from pipeline.context.context import Context
from pipeline.context.placement import fixed_type
from pipeline.core.currencies import currency_in_header
from pipeline.core.issues import Report, quoted
from pipeline.core.names import fold
from pipeline.core.table import Column, Kind, Table
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.values.cells import Parsed
from pipeline.values.money import SET_A_RATE
from pipeline.values.reader import PLAIN_NUMBER

_BARE = r"^[^\pL\p{Sc}%]*\d[^\pL\p{Sc}%]*$"


def property_of(name: str, table: Table, context: Context) -> PropertyDefinition | None:
    """The property that a column is, or is mapped to."""
    mapped = [to for to, source in context.config.federated_mappings.items() if table.find(source) == name]
    for labels in (*([context.attributes] if context.adapter else []), context.vocabulary.labels()):
        slugs = (slug for target in (name, *mapped) for slug in labels.slugs_for(target))
        if prop := next(filter(None, map(labels.live, slugs)), None):
            return prop
    return None


class Amounts:
    """The operands of a rule that writes the column `target`."""

    def __init__(self, table: Table, context: Context, target: str) -> None:
        self._table = table
        self._context = context
        self._target = target

    @cached_property
    def _destinations(self) -> list[PropertyDefinition]:
        """The number properties that the result is stored in, perhaps by way of later rules, for each type of row."""
        context = self._context
        if context.adapter:
            of_types = [context.attributes]
        else:
            fixed = fixed_type(self._table, context)
            of_types = list(map(context.vocabulary.labels, [fixed] if fixed else context.vocabulary.types))
        props = (prop for labels in of_types for prop in labels.properties.values())
        numbers = [prop for prop in props if prop.type == PropertyType.NUMBER]
        if own := self._property(self._target):
            namesakes = [prop for prop in numbers if prop.slug == own.slug]
            return namesakes or ([own] if own.type == PropertyType.NUMBER else [])
        fed = {slug for slug in {prop.slug for prop in numbers} if fold(self._target) in context.headers_giving([slug])}
        return [prop for prop in numbers if prop.slug in fed]

    @cached_property
    def _currency(self) -> str | None:
        """The one currency in which the result is stored, if there is one."""
        currencies = {prop.currency for prop in self._destinations if prop.currency}
        return currencies.pop() if len(currencies) == 1 else None

    def converted(self, operands: Sequence[str], terms: Sequence[str] = (), *, multiplied: bool) -> list[str]:
        """The operands that are read in the result's currency. `terms` are those that are added to others."""
        if not operands or not self._currency:
            return []
        free = [name for name in operands if self._has_no_currency(name)]
        if multiplied and any(self.shows_money(name) or self._has_currency(name) for name in operands):
            # The amount is known, so a column of bare numbers that it is multiplied with is a factor.
            return [name for name in free if self._shown(name) or name in terms]
        return free

    def read(self, name: str, column: Column, *, multiplied: bool) -> Parsed:
        """The numbers of a `converted` column."""
        values = self._context.values
        as_money = PLAIN_NUMBER.model_copy(update={"currency": self._currency})
        labelled = self.with_currency_again(name, column)
        parsed = values.extract_units(name, labelled, as_money, Report())
        money = values.notation.money(column.header or name, as_money)
        # A column that is worked out on the way may be a factor itself.
        may_be_factor = multiplied or not self._property(self._target)
        if not may_be_factor or money.shown or money.keeps(None):
            return parsed
        problem = (
            f" may be a factor, or an amount in {money.setting}, the currency in the source settings. "
            "In place of that setting, name the currency in the header or the cells of each column of amounts."
        )
        doubtful = parsed.column.is_filled() & labelled.is_kind(Kind.RAW, Kind.TYPED)
        return Parsed(
            column, (quoted(column.text) + problem).zip_with(doubtful, parsed.faults), remedies=parsed.remedies
        )

    def with_currency_again(self, name: str, column: Column) -> Column:
        """The column with the currency that reading took off its amounts, for a property that has its own."""
        was_read = column.is_kind(Kind.CANONICAL, Kind.NUMBER)
        if not was_read.any() or not self._property(name) or not self._has_no_currency(name) or not self._currency:
            return column
        currency = self._shown(name) or self._context.source.currency
        return column.put(was_read, column.text + f" {currency}", Kind.TYPED) if currency else column

    def handed_on(self, name: str, column: Column) -> Column:
        """The column with its header's currency in each cell, for cells that become the result as they are."""
        column = self.with_currency_again(name, column)
        currency = currency_in_header(self._context.values.notation.full_header(column.header or name))
        if not currency or name == self._target or not self._destinations:
            return column
        is_bare = column.is_kind(Kind.RAW, Kind.TYPED) & column.text.str.contains(_BARE).fill_null(False)
        return column.put(is_bare, column.text + f" {currency}")

    def shows_money(self, name: str) -> bool:
        return self._has_no_currency(name) and bool(self._shown(name))

    def _property(self, name: str) -> PropertyDefinition | None:
        return property_of(name, self._table, self._context)

    def _has_no_currency(self, name: str) -> bool:
        prop = self._property(name)
        return prop is None or (prop.type == PropertyType.NUMBER and not prop.currency)

    def _shown(self, name: str) -> str | None:
        """The currency that the column keeps by itself, or one of its several."""
        money = self._context.values.notation.money(self._table[name].header or name, PLAIN_NUMBER)
        return money.shown or next(iter(money.seen), None)

    def _has_currency(self, name: str) -> bool:
        prop = self._property(name)
        return bool(prop and prop.currency)


def warning_of_own_rates(parsed: Parsed) -> Parsed:
    """Add to each fault that advises a rate: a rule that also converts by hand would convert twice."""
    if parsed.faults.null_count() == len(parsed.faults):
        return parsed
    advice = " If this rule converts by a rate of its own, take that out, or the amount is converted twice."
    names_rates = parsed.cell_remedies()["setting"].eq_missing(SET_A_RATE.setting)
    return Parsed(parsed.column, (parsed.faults + advice).zip_with(names_rates, parsed.faults))
