"""Follows a cell back to the file, and on to the end of the load."""

from collections.abc import Collection
from functools import cache
from itertools import pairwise

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import RENUMBERED
from pipeline.core.issues import ERROR
from pipeline.core.names import quote
from pipeline.core.table import Column, Mark, Table
from pipeline.core.trail import Owner, Place, Reason
from pipeline.engine.stages import STEPS
from pipeline.inspect.trace.replay import Address, Hop, Replay, Trace
from pipeline.remote.protocol import PREPROCESSOR
from pipeline.results.grid import CellValue, Note, differs
from pipeline.results.reader import Results

_SERVICE = Place(Owner.LOADER, ("preprocessor", "endpoint"))


class _OneRow(Results):
    """Results whose chunk is cut down to one row. Steps share their files, so each is read once."""

    def __init__(self, results: Results, index: int) -> None:
        super().__init__(results.files, results.steps, results.evidence)
        self._line = cache(lambda file: pl.scan_parquet(results.files.read(file)).slice(index, 1).collect())

    def _height_of(self, step: int, chunk: int) -> int:
        return 1

    def _frame(self, file: str, fields: list[str]) -> pl.DataFrame:
        return self._line(file)


class StoredRow:
    """The cells and issues of the row of this number."""

    def __init__(self, results: Results, number: int) -> None:
        self.results = results
        self.number = number
        self._by_origin: dict[int, tuple[Results, int]] = {}
        for origin in {entry.origin for entry in results.steps}:
            if found := results.locate(origin, number):
                chunk, index = found
                self._by_origin[origin] = _OneRow(results, index), chunk
        self._issues: dict[int, list[dict]] = {}

    def reached(self, step: int) -> bool:
        """Whether the load took the row through a step."""
        if not 0 <= step < len(self.results.steps):
            return False
        entry = self.results.steps[step]
        return entry.origin in self._by_origin and self._by_origin[entry.origin][1] < len(entry.chunks)

    def bases(self, step: int) -> dict[str, str | None]:
        """Each of a step's columns, with the one that it was made from."""
        return {column.name: column.base for column in self.results.steps[step].columns}

    def table(self, step: int, names: Collection[str] | None = None) -> Table:
        results, chunk = self._by_origin[self.results.steps[step].origin]
        return results.table(step, chunk, names)

    def cell(self, step: int, name: str) -> Column:
        return self.table(step, [name])[name]

    def issues(self, step: int) -> list[dict]:
        """A step's issues with the row, and with the whole file."""
        if step not in self._issues:
            found = self.results.issues_between(step, self.number, self.number)
            self._issues[step] = found.sort("row", nulls_last=True, maintain_order=True).to_dicts()
        return self._issues[step]

    def notes(self, step: int, name: str, header: str | None) -> list[Note]:
        """The issues of a cell, and the warnings about its row as a whole."""

        def concerns(issue: dict) -> bool:
            if issue["column"] is None:
                return issue["row"] is not None and issue["severity"] != ERROR
            if issue["name"] != issue["column"] and issue["name"] in self.bases(step):
                return issue["name"] == name
            return issue["column"] in (name, header)

        return [Note(issue["severity"], issue["message"]) for issue in self.issues(step) if concerns(issue)]

    def errors(self) -> list[dict]:
        """The errors for which the row is not loaded."""
        steps = filter(self.reached, range(len(self.results.steps)))
        return [issue for step in steps for issue in self.issues(step) if issue["severity"] == ERROR and issue["row"]]


class Tracer:
    """Traces the cells of one row of a load. `context` holds the rules that the load ran with."""

    def __init__(self, results: Results, context: Context, number: int) -> None:
        self.row = StoredRow(results, number)
        self._steps = results.steps
        self._context = context
        self._replays: dict[int, Replay] = {}
        context.values.notation.load(results.evidence)

    def trace(self, address: Address) -> Trace | None:
        """The trace of a cell, or None if the load has no such cell."""
        step, name, rules = address
        if not self.row.reached(step):
            return None
        if rules is not None:
            return self._within_step(step, name, rules)
        if name not in self.row.bases(step):
            return None
        names, copies = self._onward(step, name)
        later = []
        for at, (source, heir) in enumerate(pairwise(names), start=step + 1):
            later += self._forward(at, source, heir)
        end = Address(step + len(names) - 1, names[-1])
        if self._follows(end.step + 1):
            later.append(self._gone(end))
        return Trace(self._back(step, name), later, end, copies)

    def _within_step(self, step: int, name: str, rules: int) -> Trace | None:
        """The trace of a cell as a later rule of the same step saw it."""
        replay = self._replay(step)
        if not replay or not replay.trail.rules or name not in replay.tables[: rules + 1][-1]:
            return None
        hops = replay.rule_hops(name, rules, follows_copies=True)
        earlier = self._back(step - 1, hops[0].source if hops else name)
        return Trace(earlier + hops, [], Address(step, name, rules), [])

    def _back(self, step: int, name: str | None) -> list[Hop]:
        """The hops from where a cell began up to a step."""
        hops: list[Hop] = []
        while name is not None:
            found = self._through(step, name)
            hops = found + hops
            name = found[0].source if found else name
            step -= 1
        return hops

    def _forward(self, step: int, source: str, name: str) -> list[Hop]:
        """The hops of a step that begin at `source`, even where a rule copied another column over it."""
        hops = self._through(step, name)
        if hops and hops[0].source != source:
            return self._through(step, name, follows_copies=False)
        return hops

    def _follows(self, step: int) -> bool:
        """Whether a step has the same row as the one before it."""
        if not self.row.reached(step) or not self.row.reached(step - 1):
            return False
        general = self._steps[step].general
        return not (general and RENUMBERED.code in general.counts)

    def _bases(self, step: int) -> dict[str, str | None]:
        """Each of a step's columns, with the one that it was made from. A preprocessor's go by their names."""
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
            ways = longer
            step += 1
        ways.sort(key=lambda way: len(set(way)))
        return ways[0], [Address(step, way[-1]) for way in ways[1:]]

    def _gone(self, last: Address) -> Hop:
        """The hop of the step after which nothing is left of a column."""
        step, name = last.step + 1, last.column
        cell = self.row.cell(last.step, name)
        reason = Reason(f"Another column takes the place of {quote(name)}.")
        if replay := self._replay(step):
            reason = replay.trail.dropped.get(name, reason)
        elif self._steps[step].name == PREPROCESSOR:
            reason = Reason("The preprocessor returned no column of this name.", _SERVICE)
        return Hop(
            step, name, CellValue.first_of(cell), None, name, [reason], notes=self.row.notes(step, name, cell.header)
        )

    def _through(self, step: int, name: str, *, follows_copies: bool = True) -> list[Hop]:
        """What one step did to a cell, which is nothing where it left the cell alone."""
        new = self.row.cell(step, name)
        source = self._bases(step)[name]
        old = None if source is None else self.row.cell(step - 1, source)
        notes = self.row.notes(step, name, new.header)
        hop = Hop(step, name, None if old is None else CellValue.first_of(old), CellValue.first_of(new), source)
        if source == name and not differs(old, new):
            hops = [hop] if notes else []
        elif replay := self._replay(step):
            hops = replay.hops(name, new, follows_copies=follows_copies)
        else:
            hop.reasons = self._brought_in(step, source) or _carried(new)
            hops = [hop]
        if hops:
            hops[-1].notes = notes
        return hops

    def _brought_in(self, step: int, source: str | None) -> list[Reason]:
        """The reasons of Parse and the Preprocessor, which cannot be run again."""
        if self._steps[step].name != PREPROCESSOR:
            return [Reason("The file went through the preprocessor before it was read.", _SERVICE)] if step else []
        if source:
            return [Reason("The preprocessor returned another value.", _SERVICE)]
        if step and not self._follows(step):
            return [Reason("The preprocessor returned other rows, so this one cannot be found in the file.", _SERVICE)]
        return [Reason("The preprocessor returned this column.", _SERVICE)]

    def _replay(self, position: int) -> Replay | None:
        step = STEPS.get(self._steps[position].name)
        if step and position not in self._replays:
            self._replays[position] = Replay(position, step, self.row.table(position - 1), self._context)
        return self._replays.get(position)


def _carried(cell: Column) -> list[Reason]:
    """Why Parse gave a cell a value that stands elsewhere in the file."""
    if cell.has_mark(Mark.FILLED_DOWN)[0]:
        text = "The cell is empty in the file, and is filled down from a row above."
        return [Reason(text, Place(Owner.LOADER, ("source", "fill_down")))]
    if cell.has_mark(Mark.FROM_HEADING)[0]:
        return [Reason("This is the nearest heading above the row.", Place(Owner.LOADER, ("source", "headings")))]
    return []
