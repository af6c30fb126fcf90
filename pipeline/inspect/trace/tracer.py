"""Follows a cell back to the file, and on to the end of the load."""

from dataclasses import dataclass
from itertools import pairwise

from pipeline.context.context import Context
from pipeline.core.codes.preprocessor import RENUMBERED
from pipeline.core.issues import StopLoad
from pipeline.core.table import Column, Kind, Table
from pipeline.definitions.schema import ASSORTMENT_ID, CHANNELS, DROPPED, HEX, ID_COLUMNS
from pipeline.engine.stages import CONSTRUCT
from pipeline.inspect.trace.hops import Address, Change, Hop, Input, Owner, Place, Reason, differs, value_of
from pipeline.inspect.trace.reasons import BY_TYPES, EXPLAINERS, why_gone
from pipeline.inspect.trace.replay import CONDITIONALS, RULES, Replay
from pipeline.inspect.trace.row import StoredRow
from pipeline.remote.service import PREPROCESSOR
from pipeline.results.descriptions import DESCRIPTIONS
from pipeline.results.grid import Value
from pipeline.results.reader import Results

_SERVICE = Place(Owner.CONFIG, ("preprocessor", "endpoint"))
_ALL_RULES = {
    RULES: Place(Owner.ADAPTER, ("transform_rules",)),
    CONDITIONALS: Place(Owner.CONFIG, ("conditional_columns",)),
}
_UNREPEATABLE = "These rules give another value each time that they run, so the one that did this cannot be told."


@dataclass
class Trace:
    # Up to the cell that was asked for, and after it.
    hops: list[Hop]
    later: list[Hop]
    value: Value
    # Where the value was last seen, and the other columns that hold it at that step.
    end: Address
    copies: list[Address]

    @property
    def is_dropped(self) -> bool:
        return bool(self.later) and self.later[-1].after is None

    @property
    def is_placing(self) -> bool:
        return self.end.column in (*ID_COLUMNS, ASSORTMENT_ID, DROPPED)


class Tracer:
    """`context` holds the rules that the load ran with."""

    def __init__(self, results: Results, context: Context, number: int) -> None:
        self.row = StoredRow(results, number)
        self._steps = results.steps
        self._context = context
        context.values.notation.load(results.evidence)

    def trace(self, address: Address) -> Trace | None:
        """None if the load has no such cell."""
        step, name, rules = address
        if not self.row.reached(step):
            return None
        if rules is not None:
            return self._within_step(address)
        if name not in self.row.bases(step):
            return None
        names, copies = self._onward(step, name)
        later = [hop for at, pair in enumerate(pairwise(names), step + 1) for hop in self._forward(at, *pair)]
        end = Address(step + len(names) - 1, names[-1])
        if self._follows(end.step + 1):
            later.append(self._gone(end))
        return Trace(self._back(step, name), later, value_of(self.row.cell(step, name)), end, copies)

    def _within_step(self, address: Address) -> Trace | None:
        """A cell as a later rule of the same step saw it."""
        step, name, rules = address
        replay = self._replay(step, rules) if self._steps[step].name in _ALL_RULES else None
        if not replay or name not in replay.tables[-1]:
            return None
        hops = replay.hops(name, follows_copies=True)
        earlier = self._back(step - 1, hops[0].source if hops else name)
        return Trace(earlier + hops, [], value_of(replay.tables[-1][name]), address, [])

    def _back(self, step: int, name: str | None) -> list[Hop]:
        hops: list[Hop] = []
        while name is not None:
            found = self._through(step, name)
            hops = found + hops
            step, name = step - 1, found[0].source if found else name
        return hops

    def _forward(self, step: int, source: str, name: str) -> list[Hop]:
        hops = self._through(step, name)
        return self._through(step, name, follows_copies=False) if hops and hops[0].source != source else hops

    def _follows(self, step: int) -> bool:
        """Whether a step has the same row as the one before it."""
        if not self.row.reached(step) or not self.row.reached(step - 1):
            return False
        general = self._steps[step].general
        return not (general and RENUMBERED.code in general.counts)

    def _bases(self, step: int) -> dict[str, str | None]:
        bases = self.row.bases(step)
        if self._steps[step].origin != step:
            return bases
        sent = self.row.bases(step - 1) if self._follows(step) else {}
        return {name: name if name in sent else None for name in bases}

    def _onward(self, step: int, name: str) -> tuple[list[str], list[Address]]:
        """The column's name at each step, on the way that lasts longest, and the copies that last as long."""
        ways = [[name]]
        while self._follows(step + 1):
            bases = self._bases(step + 1).items()
            longer = [[*way, heir] for way in ways for heir, base in bases if base == way[-1]]
            if not longer:
                break
            ways, step = longer, step + 1
        ways.sort(key=lambda way: len(set(way)))
        return ways[0], [Address(step, way[-1]) for way in ways[1:]]

    def _gone(self, last: Address) -> Hop:
        step, name, before = last.step + 1, last.column, self.row.table(last.step)
        if self._steps[step].name == PREPROCESSOR:
            reason = Reason("The preprocessor returned no column of this name.", _SERVICE)
        else:
            reason = why_gone(self._steps[step].name, name, before, self._context)
        notes = self.row.notes(step, name, before[name].header)
        return Hop(step, name, value_of(before[name]), None, name, [reason], notes=notes)

    def _through(self, step: int, name: str, *, follows_copies: bool = True) -> list[Hop]:
        """Nothing where the step left the cell alone."""
        title, new, source = self._steps[step].name, self.row.cell(step, name), self._bases(step)[name]
        notes = self.row.notes(step, name, new.header)
        if source == name and not differs(self.row.cell(step - 1, name), new):
            return [Hop(step, name, value_of(new), value_of(new), name, notes=notes)] if notes else []
        before = self.row.table(step - 1) if self._follows(step) else Table(self.row.table(step, ()).rows)
        if title in BY_TYPES and follows_copies and _says_nothing(before, source):
            source = self._labelled_alike(before, name, new) or source
        change = Change(self._context, before, source, name, new)
        if self._steps[step].origin == step:
            hops = [change.hop(step, self._brought_in(step, change))]
        elif title in _ALL_RULES:
            hops = self._by_rules(step, change, follows_copies)
        else:
            reasons = EXPLAINERS[title](change) if title in EXPLAINERS else []
            hops = [change.hop(step, reasons or [Reason(DESCRIPTIONS.get(title, ""))])]
        if title == CONSTRUCT and self._context.config.root == "color" and name in (HEX, *CHANNELS):
            others = [other for other in (CHANNELS if name == HEX else [HEX]) if other in before]
            hops[-1].inputs = [Input(Address(step - 1, other), value_of(before[other])) for other in others]
        hops[-1].notes = notes
        return hops

    def _labelled_alike(self, before: Table, name: str, new: Column) -> str | None:
        """Where types share a label, a row's type decides which property its cell moves to."""
        labels = self._context.vocabulary.labels()
        others = (other for other in before.columns if other != name and not _says_nothing(before, other))
        meant = (other for other in others if name in (*labels.slugs_for(other), *labels.slugs_labelled(other)))
        return None if new.kind[0] == Kind.ABSENT else next(meant, None)

    def _brought_in(self, step: int, change: Change) -> list[Reason]:
        if self._steps[step].name != PREPROCESSOR:
            return [Reason("The file went through the preprocessor before it was read.", _SERVICE)] if step else []
        if change.source:
            return [Reason("The preprocessor returned another value.", _SERVICE)]
        if step and not self._follows(step):
            return [Reason("The preprocessor returned other rows, so this one cannot be found in the file.", _SERVICE)]
        return [Reason("The preprocessor returned this column.", _SERVICE)]

    def _by_rules(self, step: int, change: Change, follows_copies: bool) -> list[Hop]:
        replay = self._replay(step)
        agrees = replay and not differs(replay.tables[-1].columns.get(change.name), change.new)
        if replay and agrees and (hops := replay.hops(change.name, follows_copies=follows_copies)):
            return hops
        return [change.hop(step, [Reason(_UNREPEATABLE, _ALL_RULES[self._steps[step].name])])]

    def _replay(self, step: int, most: int | None = None) -> Replay | None:
        try:
            return Replay(step, self._steps[step].name, self.row.table(step - 1), self._context, most)
        except StopLoad:
            return None


def _says_nothing(table: Table, name: str | None) -> bool:
    return name is None or table[name].kind[0] == Kind.ABSENT
