"""Records as a shop sees them: products with one variant or several, and those that had to be left out."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipeline.core.names import listing, quote

MOST_LISTED = 200
_NAMED_IN_A_MESSAGE = 3


class Variant(NamedTuple):
    """What can be bought: an option, or an item that has none. `cells` are by header, as the preset writes them."""

    id: str
    name: str
    cells: dict[str, Any]


class Product(NamedTuple):
    """A family with its options, or an item that is its own only variant."""

    id: str
    is_family: bool
    variants: list[Variant]

    def first(self, header: str) -> Any:
        """A value of the product as a whole, from the first variant that has one."""
        return next((cell for variant in self.variants if (cell := variant.cells.get(header))), None)

    def gathered(self, header: str) -> list[str]:
        """The members of its variants' lists, each once."""
        return list(dict.fromkeys(member for variant in self.variants for member in variant.cells.get(header) or ()))


@dataclass
class LeftOut:
    """The entities that are not in the file: how many for each reason, and the first of them."""

    reasons: Counter[str] = field(default_factory=Counter)
    first: list[tuple[str, str]] = field(default_factory=list)

    @property
    def count(self) -> int:
        return self.reasons.total()

    @property
    def by_reason(self) -> list[tuple[str, int]]:
        return self.reasons.most_common()

    def add(self, federated_id: str, reason: str, detail: str = "") -> None:
        self.reasons[reason] += 1
        if len(self.first) < MOST_LISTED:
            self.first.append((federated_id, f"{reason}. {detail}".strip()))

    def in_words(self) -> list[str]:
        if not self.count:
            return []
        named = [
            f"{quote(federated_id)} ({why.removesuffix('.')})" for federated_id, why in self.first[:_NAMED_IN_A_MESSAGE]
        ]
        return [f"Left out {self.count:,}, {'among them' if self.count > len(named) else 'namely'} {listing(named)}."]
