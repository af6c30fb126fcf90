"""Columns that the file does not have, and that an adapter's rules would make of its own."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.core.names import listing
from pipeline.core.table import Column, Table
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.builder import write_column
from pipeline.definitions.loader import LoaderDefinition, LoadType
from pipeline.definitions.rules import TransformRule
from pipeline.definitions.schema import Schema
from pipeline.engine.feed_rows import FeedRows
from pipeline.steps.normalize.rules import apply_rule

Rule = dict[str, Any]
_RESULT = "result"


@dataclass(frozen=True)
class DerivedColumn:
    """A column made by rules. `write_rules` is given what the adapter calls the `inputs`, and leaves out `field`."""

    name: str
    inputs: tuple[str, ...]
    write_rules: Callable[[Sequence[str]], list[Rule]]
    sources: tuple[str, ...]  # the inputs whose values it takes
    replaces: tuple[str, ...] = ()  # the columns that have nothing left to say

    @property
    def header(self) -> str:
        return f"{self.name} from {listing(self.sources, most=3)}"

    def rules(self, field: str, input_names: Sequence[str]) -> list[Rule]:
        return [{"field": field, **rule} for rule in self.write_rules(input_names)]


class DerivedRows(FeedRows):
    """A feed's rows with derived columns among their own. Those are worked out once, and kept in memory."""

    def __init__(self, rows: FeedRows, derived: Sequence[DerivedColumn]) -> None:
        super().__init__(rows.results, rows.step)
        context = plain_context()
        inputs = {header for column in derived for header in column.inputs}
        self._derived = [
            Table(table.rows, {column.header: _worked_out(column, table, context) for column in derived})
            for table in rows.tables(inputs)
        ]
        sources = {column.header: column.sources[0] for column in derived}
        self.units = self.units | {header: self.units[own] for header, own in sources.items() if own in self.units}
        places = {header: place for place, header in enumerate(self.headers)}
        places |= {column.header: max(map(places.__getitem__, column.sources)) for column in derived}
        self.headers = sorted(places, key=places.__getitem__)

    def tables(self, headers: Collection[str] | None = None) -> Iterator[Table]:
        wanted = self.headers if headers is None else headers
        for table, derived in zip(super().tables(wanted), self._derived, strict=True):
            yield table.with_columns({header: derived[header] for header in wanted if header in derived})


def _worked_out(column: DerivedColumn, table: Table, context: Context) -> Column:
    names = [f"input {place}" for place in range(len(column.inputs))]
    table = Table(table.rows, {name: table[header] for name, header in zip(names, column.inputs, strict=True)})
    for rule in column.rules(_RESULT, names):
        table = apply_rule(table, TransformRule.parse(rule), "", context, Report())
    return replace(table[_RESULT], header=column.header, aliases=(), links=None)


def plain_context() -> Context:
    """The context of a loader and an adapter without rules, in an empty schema."""
    config = LoaderDefinition(name="Plain", load_type=[LoadType.ITEM])
    return Context(config, Schema(), adapter=AdapterDefinition(name="Plain", type_path="item"))


def array_of(names: Sequence[str]) -> str:
    """The cells of some columns, as an array in an expression."""
    return f"[{', '.join(map(write_column, names))}]"
