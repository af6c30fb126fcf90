"""What a loader remembers from its earlier files and from their approvals."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from pipeline.core.names import fold, quote

_MARK_NAMES = {".": "a decimal point", ",": "a decimal comma"}


class Topic(StrEnum):
    """What a fact is about. The values are stored."""

    ENCODING = "encoding"
    DECIMAL_MARK = "decimalMark"
    CURRENCY = "currency"  # of a property, by its slug
    CURRENCY_COLUMN = "currencyColumn"  # what a column such as `Currency` holds, by its header
    UNIT = "unit"  # of a column's bare numbers, by its header
    OTHER_UNITS = "otherUnits"  # a column of units that is not about a measurement, by the measurement's header
    CONSTANT = "constant"  # a mapping's fixed text, by its target


class Fact(NamedTuple):
    """One thing to remember. An empty value forgets what was known of the subject."""

    topic: str
    subject: str
    value: str

    def __str__(self) -> str:
        match self.topic:
            case Topic.ENCODING:
                return f"Its files are in the encoding {self.value}."
            case Topic.DECIMAL_MARK:
                return f"Its numbers have {_MARK_NAMES[self.value]}."
            case Topic.CURRENCY:
                return f"Its values of {self.subject} are in {self.value}."
            case Topic.CURRENCY_COLUMN:
                return f"Its column {quote(self.subject)} says {self.value}."
            case Topic.UNIT:
                return f"Numbers without a unit in {quote(self.subject)} are in {self.value}."
            case Topic.OTHER_UNITS:
                return f"Its column {quote(self.value)} does not give the unit of {quote(self.subject)}."
        return f"Every row's {self.subject} is meant to be the text {quote(self.value)}."


class Memory:
    """A loader's facts. Of two about one subject, the later counts."""

    def __init__(self, facts: Iterable[Sequence[str]] = ()) -> None:
        self._facts = {(topic, fold(subject)): Fact(topic, subject, value) for topic, subject, value in facts}

    @property
    def facts(self) -> list[Fact]:
        return sorted(fact for fact in self._facts.values() if fact.value)

    def recall(self, topic: Topic, subject: str = "") -> str | None:
        fact = self._facts.get((topic, fold(subject)))
        return fact.value if fact and fact.value else None

    def updated(self, facts: Iterable[Sequence[str]]) -> "Memory":
        return Memory([*self.facts, *facts])
