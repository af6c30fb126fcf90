"""What a step says about the one row that is being traced: which rule changed each cell, and where that is written."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from pipeline.core.table import Table


class Owner(StrEnum):
    """What a rule is a part of."""

    LOADER = "loader"
    ADAPTER = "adapter"
    SOURCE = "source"  # the source settings, which either of those may give
    FEED = "feed"
    PROPERTY = "property"
    OPTIONS = "options"


class Place(NamedTuple):
    """Where a rule is written. `path` is the attributes, keys and positions within its owner, or else one name."""

    owner: Owner
    path: tuple[str | int, ...]

    def within(self, *keys: str | int) -> "Place":
        return Place(self.owner, (*self.path, *keys))


class Reason(NamedTuple):
    """A sentence that says why a cell changed, and the expression that ends it, if any."""

    text: str
    place: Place | None = None
    code: str = ""


@dataclass
class Account:
    """How one cell came by its value."""

    reasons: list[Reason] = field(default_factory=list)
    # The columns that were read to make it, and the one whose cell it took over.
    inputs: list[str] = field(default_factory=list)
    copied_from: str | None = None
    # Whether each condition that was tried held. None is a failure.
    verdicts: dict[str, bool | None] = field(default_factory=dict)


class AppliedRule(NamedTuple):
    """The row after one of a step's ordered rules, and the account of the cell that the rule wrote."""

    after: Table
    accounts: dict[str, Account]


class Trail:
    """One step's accounts, by column. A step of ordered rules closes them after each rule."""

    def __init__(self) -> None:
        self.accounts: dict[str, Account] = defaultdict(Account)
        self.rules: list[AppliedRule] = []
        self.all_rules: Place | None = None
        # Why nothing is left of a column, by its name before the step.
        self.dropped: dict[str, Reason] = {}

    def say(self, name: str, text: str, place: Place | None = None) -> None:
        self.accounts[name].reasons.append(Reason(text, place))

    def say_of_all(self, names: Iterable[str], text: str, place: Place | None = None) -> None:
        for name in names:
            self.say(name, text, place)

    def end_rule(self, after: Table, all_rules: Place) -> None:
        """Close the accounts of one of the rules that are listed at `all_rules`."""
        self.all_rules = all_rules
        self.rules.append(AppliedRule(after, self.accounts))
        self.accounts = defaultdict(Account)
