"""The guards against amounts in one currency replacing those in another."""

from collections.abc import Iterator
from functools import cached_property

from pipeline.catalog.change_set import Bucket
from pipeline.catalog.guards.base import Guard, Hold, counted
from pipeline.core.currencies import are_one_currency, clearest, is_currency
from pipeline.core.memory import Fact, Topic
from pipeline.core.names import CURRENCY_HEADER, fold, listing, quote
from pipeline.core.table import distinct_texts
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.definitions.references import Use, names_in

_OWN_RATE = "If a rule converts them by a rate of its own, approve, or take that out when you give one."


class CurrencyGuard(Guard):
    """Holds a change of currency in a number property that has no currency of its own."""

    key = "currency"
    title = "The currency has changed"

    @cached_property
    def _shown(self) -> dict[str, dict[str, str]]:
        """By slug and header: the currency that its own column shows, and each that a rule works it out from."""
        notation = self.context.values.notation
        found: dict[str, dict[str, str]] = {}
        for own, props in self.load.properties.items():
            for prop in props:
                if prop.type != PropertyType.NUMBER or prop.currency:
                    continue
                giving = self.context.headers_giving([prop.slug])
                ingredients = sorted(header for header in notation.columns if fold(header) in giving)
                for header in (own, *ingredients):
                    if shown := notation.money(header, prop).shown:
                        found.setdefault(prop.slug, {})[header] = shown
        return found

    @cached_property
    def _currencies(self) -> dict[str, tuple[str, str]]:
        """By slug: the first of those headers, and its currency."""
        return {slug: next(iter(shown.items())) for slug, shown in self._shown.items()}

    @cached_property
    def _other_currencies(self) -> dict[tuple[str, str], str]:
        """By slug and header: the currency of each further column that differs from the first."""
        return {
            (slug, header): currency
            for slug, shown in self._shown.items()
            for header, currency in shown.items()
            if not are_one_currency([currency, self._currencies[slug][1]])
        }

    @cached_property
    def _changes(self) -> dict[str, tuple[str, str]]:
        """By slug: the earlier currency, and whose it is."""
        changes = {}
        for slug, (_, currency) in self._currencies.items():
            earlier = self._earlier(slug)
            if earlier and not any(are_one_currency([known, currency]) for known, _ in earlier):
                changes[slug] = earlier[0]
        return changes

    def _earlier(self, slug: str) -> list[tuple[str, str]]:
        """The currency that this loader remembers or else those of the others, each with whose it is."""
        if own := self.context.memory.recall(Topic.CURRENCY, slug):
            return [(own, "this loader's last file")]
        memories = self.load.history.other_memories
        others = {name: memory.recall(Topic.CURRENCY, slug) for name, memory in memories.items()}
        return [(currency, f"the files of {quote(name)}") for name, currency in others.items() if currency]

    def watch(self, bucket: Bucket) -> None:
        for slug in self._changes:
            self.found.add_edits(bucket.replaced_values.filter(slug=slug))

    def holds(self) -> Iterator[Hold]:
        for slug, (earlier, whose) in self._changes.items():
            header, currency = self._currencies[slug]
            tally = self.load.changes.properties[slug]
            values = counted(tally["created"] + tally["added"] + tally["changed"], "value")
            advice = f"{_give_rate(earlier)}, or approve to store them in {currency}."
            yield self.hold(
                f"{quote(header)} is in {currency}, but {slug} was in {earlier} in {whose}. "
                f"{values} would be stored without being converted.",
                f"{advice} {_OWN_RATE}" if self._is_worked_out(slug) else advice,
                examples=self.found.examples[slug],
                subject=slug,
                values=[currency, earlier],
            )
        for (slug, header), currency in self._other_currencies.items():
            approved = self.context.memory.recall(Topic.CURRENCY, _part(slug, header))
            if not approved or not are_one_currency([approved, currency]):
                first, kept = self._currencies[slug]
                yield self.hold(
                    f"{slug} is worked out from {quote(header)}, which is in {currency}, and {quote(first)}, "
                    f"which is in {kept}. The amounts would be put together without being converted.",
                    f"{_give_rate(kept)}. {_OWN_RATE}",
                    subject=slug,
                    values=[currency, kept],
                )

    def _is_worked_out(self, slug: str) -> bool:
        """Whether a rule makes the property, or a column that it comes from."""
        targets = names_in(self.context.config, Use.COMPUTED) + names_in(self.context.adapter, Use.COMPUTED)
        return not self.context.headers_giving([slug]).isdisjoint(map(fold, targets))

    def facts(self) -> Iterator[Fact]:
        for slug, (_, currency) in self._currencies.items():
            spellings = [currency, self.context.memory.recall(Topic.CURRENCY, slug) or currency]
            yield Fact(Topic.CURRENCY, slug, clearest(spellings) if are_one_currency(spellings) else currency)
        for (slug, header), currency in self._other_currencies.items():
            yield Fact(Topic.CURRENCY, _part(slug, header), currency)


def _give_rate(currency: str) -> str:
    return f"Give a rate to convert them to {currency} (exchangeRates)"


def _part(slug: str, header: str) -> str:
    """The subject under which the currency of one of a property's ingredients is remembered."""
    return f"{slug} from {quote(header)}"


class CurrencyColumnGuard(Guard):
    """Holds bare amounts whose currency, in a column of its own, is not the expected one."""

    key = "currencyColumn"
    title = "Some amounts are in another currency"

    @cached_property
    def _numbers(self) -> list[PropertyDefinition]:
        return [prop for props in self.load.properties.values() for prop in props if prop.type == PropertyType.NUMBER]

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        """The currencies in each such column."""
        named: dict[str, list[str]] = {}
        for header in filter(CURRENCY_HEADER.search, self.load.headers if self._numbers else []):
            chunks = self.load.file_column(header)
            cells = {cell for table in chunks for cell in distinct_texts(table[header].text)}
            signs = {cell.upper() for cell in cells if is_currency(cell) or is_currency(cell.upper())}
            if currencies := sorted({clearest([sign]) for sign in signs}):
                named[header] = currencies
        return named

    def holds(self) -> Iterator[Hold]:
        for header, currencies in self._named.items():
            expected, why = self._expected(header, currencies)
            others = [one for one in currencies if not any(are_one_currency([one, known]) for known in expected)]
            if others:
                yield self.hold(
                    f"The column {quote(header)} says {listing(others)}, but {why} {listing(expected)}.",
                    "The amounts would be stored without being converted. Approve only if that is right.",
                )

    def _expected(self, header: str, currencies: list[str]) -> tuple[list[str], str]:
        """The currencies that the column should name, and the words that say why."""
        if remembered := self.context.memory.recall(Topic.CURRENCY_COLUMN, header):
            return remembered.split(", "), "in this loader's last file it said"
        rates = self.context.source.exchange_rates
        if kept := sorted({prop.currency for prop in self._numbers if prop.currency}):
            converted = [code for code in rates if code == self.context.source.currency]
            return [*kept, *converted], "the catalog's amounts are in"
        return currencies[:1], "in other rows"

    def facts(self) -> Iterator[Fact]:
        return (Fact(Topic.CURRENCY_COLUMN, header, ", ".join(found)) for header, found in self._named.items())
