"""One filter on a property, as an address, the API and a saved export write it: `price > 100`."""

import re
from typing import NamedTuple, Self

from pipeline.core.names import quote

COMPLETENESS = "@completeness"
# Each operator, as a page says it.
OPERATORS = {
    "=": "is",
    "!=": "is not",
    "contains": "contains",
    ">": "is above",
    ">=": "is at least",
    "<": "is below",
    "<=": "is at most",
    "between": "is between",
    "empty": "is empty",
    "filled": "has a value",
    "invalid": "breaks a rule",
}
WITHOUT_VALUE = ("empty", "filled", "invalid")
_CLAUSE = re.compile(
    r"\s*(@?[\w.-]+)(?:\s*([!<>]?=|[<>])|\s+(contains|between|empty|filled|invalid)\b)(.*)", re.I | re.S
)
_AND = re.compile(r"\s+and\s+", re.IGNORECASE)


class Clause(NamedTuple):
    """`=` and `!=` may have several values, and `between` has two."""

    slug: str
    operator: str
    values: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError."""
        found = _CLAUSE.fullmatch(text)
        if found is None:
            raise ValueError(
                f"{quote(text)} is not a filter. Write it like price > 100, color = red|blue or gtin empty."
            )
        operator, rest = (found[2] or found[3]).lower(), found[4].strip()
        parts = _AND.split(rest) if operator == "between" else rest.split("|") if operator in ("=", "!=") else [rest]
        values = tuple(filter(None, map(str.strip, parts)))
        if operator == "between" and len(values) != 2:
            raise ValueError(f"{quote(text)} needs both ends, as in price between 10 and 20.")
        if bool(values) == (operator in WITHOUT_VALUE):
            raise ValueError(f"{quote(text)} {'takes no' if values else 'needs a'} value after {operator}.")
        return cls(found[1], operator, values)

    def __str__(self) -> str:
        values = (" and " if self.operator == "between" else "|").join(self.values)
        return f"{self.slug} {self.operator} {values}".strip()


def check_clause(text: str) -> str:
    return str(Clause.parse(text))
