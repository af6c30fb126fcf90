"""The hops of a trace, made by running one step again on the traced row and reading what it says of a cell."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.context.context import Context
from pipeline.core.table import Column, Table
from pipeline.core.trail import Account, Reason, Trail
from pipeline.definitions.schema import ASSORTMENT_ID, DROPPED, ID_COLUMNS
from pipeline.engine.steps import run_stage
from pipeline.results.grid import CellValue, Note, differs
from pipeline.steps.step import Stage, Step


class Address(NamedTuple):
    """A row's cell after a step, or after only the first `rules` of the step's rules."""

    step: int
    column: str
    rules: int | None = None


class Input(NamedTuple):
    """A cell that a rule read."""

    address: Address
    value: CellValue


@dataclass
class Hop:
    """One thing that happened to the cell. `before` is None where it begins, and `after` where it ends."""

    step: int
    column: str
    before: CellValue | None
    after: CellValue | None
    # The column that the value was in until then.
    source: str | None = None
    reasons: list[Reason] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def shows_value(self) -> bool:
        """Whether the step gave the cell a new value, rather than only moving it, reporting on it or dropping it."""
        return self.after not in (None, self.before)


@dataclass
class Trace:
    """A cell's way through a load: `hops` up to the cell that was asked for, and `later` after it."""

    hops: list[Hop]
    later: list[Hop]
    # Where the value was last seen, and the other columns that hold it at that step.
    end: Address
    copies: list[Address]

    @property
    def is_dropped(self) -> bool:
        return bool(self.later) and self.later[-1].after is None

    @property
    def is_placing(self) -> bool:
        """Whether the cell says which record the row is about, or where that belongs."""
        return self.end.column in (*ID_COLUMNS, ASSORTMENT_ID, DROPPED)


class Replay:
    """A step's own account of one row. Only each step's end is stored, so the reasons come from running it again."""

    def __init__(self, position: int, step: Step, before: Table, context: Context) -> None:
        (outcome,) = run_stage(before, Stage(step.name, (step,)), context, explain=True)
        self._position = position
        self._step = step
        self._after = outcome.after
        self.trail = outcome.trail or Trail()
        # The row before the step, and after each of its ordered rules.
        self.tables = [outcome.before, *(rule.after for rule in self.trail.rules)]

    def hops(self, name: str, stored: Column, *, follows_copies: bool) -> list[Hop]:
        """How the step made the stored cell. Where it now makes another, no rule is named."""
        agrees = not differs(self._after.columns.get(name), stored)
        if self.trail.rules:
            hops = self.rule_hops(name, len(self.trail.rules), follows_copies=follows_copies) if agrees else []
            return hops or [self._hop(0, name, stored.base, stored, Account([self._unrepeatable()]))]
        # A column that is constructed under another name has the account of the one that it was made from.
        account = self.trail.accounts.get(name) or self.trail.accounts.get(stored.base or "")
        if not account or not agrees:
            account = Account([Reason(self._step.description)])
        source = account.copied_from if account.copied_from and follows_copies else stored.base
        return [self._hop(0, name, source, stored, account)]

    def rule_hops(self, name: str, rules: int, *, follows_copies: bool) -> list[Hop]:
        """One hop for each of the first `rules` rules that changed the cell, or a cell that it is a copy of."""
        hops: list[Hop] = []
        for index, (after, accounts) in reversed(list(enumerate(self.trail.rules[:rules]))):
            before, account = self.tables[index], accounts.get(name)
            if account is None:
                continue
            source = name if name in before else None
            if account.copied_from and follows_copies:
                source = before.find(account.copied_from) or source
            if source != name or differs(before[name], after[name]):
                hops.insert(0, self._hop(index, name, source, after[name], account))
            if source is None:
                break
            name = source
        return hops

    def _hop(self, rules: int, name: str, source: str | None, new: Column, account: Account) -> Hop:
        before = self.tables[rules]
        old = None if source is None else CellValue.first_of(before[source])
        read = [column for column in dict.fromkeys(map(before.find, account.inputs)) if column and column != source]
        inputs = [Input(self._address(rules, column), CellValue.first_of(before[column])) for column in read]
        return Hop(self._position, name, old, CellValue.first_of(new), source, account.reasons, inputs)

    def _address(self, rules: int, name: str) -> Address:
        """The address of a cell as it stood after that many rules."""
        is_untouched = self.tables[rules][name] is self.tables[0].columns.get(name)
        return Address(self._position - 1, name) if is_untouched else Address(self._position, name, rules)

    def _unrepeatable(self) -> Reason:
        text = "These rules give another value each time that they run, so the one that did this cannot be told."
        return Reason(text, self.trail.all_rules)
