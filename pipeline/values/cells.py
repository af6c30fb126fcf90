"""Runs a parser over a column: Polars for the plain cells, and Python once for each other distinct text."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import polars as pl

from pipeline.core.issues import REMEDY_SCHEMA, Remedy
from pipeline.core.names import caseless, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, distinct_texts, is_one_of, only, repeated, spread

# No number, date or measurement is longer. This also bounds the work that a pattern can do on a cell.
LONGEST_VALUE = 400
SEVERAL_VALUES = "is a list, but this property holds one value. Keep one of them."
OR_EMPTY_VALUES = ", or list it under emptyValues if it means none"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
NONE_UNKNOWN = pl.DataFrame(schema={"index": pl.UInt32, "value": pl.String})


class Unreadable(Exception):
    """A cell cannot be read. `problem` follows the quoted value in a message: what is wrong, then how to mend it."""

    def __init__(self, problem: str, remedy: Remedy | None = None) -> None:
        super().__init__(problem)
        self.remedy = remedy


@dataclass(frozen=True, eq=False)
class Parsed:
    """A column as it was read, with what could not be read."""

    column: Column
    faults: pl.Series  # why each unreadable cell is so, and null elsewhere
    unknown: pl.DataFrame = field(default_factory=NONE_UNKNOWN.clone)  # options that were refused
    remedies: Mapping[str, Remedy] = field(default_factory=dict)  # of the faults that a setting would mend

    @classmethod
    def faultless(cls, column: Column) -> "Parsed":
        return cls(column, repeated(None, len(column)))

    def cell_remedies(self) -> pl.DataFrame:
        """Each cell's remedy, as the fields of an issue."""
        rows = [(fault, *remedy) for fault, remedy in self.remedies.items()]
        by_fault = pl.DataFrame(rows, schema={"fault": pl.String(), **REMEDY_SCHEMA}, orient="row")
        return self.faults.to_frame("fault").join(by_fault, on="fault", how="left", maintain_order="left").drop("fault")


class Parser:
    """Gives a text's canonical form. `settled` and `parse_plain` are short cuts that must agree with `parse`."""

    kind = Kind.CANONICAL
    settled: str | None = None  # a pattern for texts that are their own canonical form

    def parse(self, text: str) -> str:
        raise NotImplementedError

    def parse_plain(self, text: pl.Series) -> pl.Series:
        """The answers that Polars can give, and null for the rest."""
        return repeated(None, len(text))


def parse_column(column: Column, parser_for: Callable[[Kind], Parser]) -> Parsed:
    """Each cell in canonical form or, where it cannot be read, as it was and with a fault."""
    result = column
    faults = repeated(None, len(column))
    remedies: dict[str, Remedy] = {}
    filled = column.is_filled()
    for kind in Kind:
        if not (pending := filled & column.is_kind(kind)).any():
            continue
        parser = parser_for(kind)
        if parser.settled and kind != Kind.RAW:
            settled = pending & column.text.str.contains(parser.settled)
            if kind != parser.kind:
                result = result.put(settled, result.text, parser.kind)
            pending = pending & ~settled
        if pending.any():
            answers, problems = _parse_texts(only(column.text, pending), parser, remedies)
            result = result.put(pending if problems is None else answers.is_not_null(), answers, parser.kind)
            if problems is not None:
                faults = problems.zip_with(pending, faults)
    return Parsed(result, faults, remedies=remedies)


def _parse_texts(text: pl.Series, parser: Parser, remedies: dict[str, Remedy]) -> tuple[pl.Series, pl.Series | None]:
    """Each cell's canonical form, and its fault if any cell has one. The faults' remedies are added to `remedies`."""
    distinct = distinct_texts(text)
    answers = parser.parse_plain(distinct)
    if not answers.has_nulls():
        return spread(text, distinct, answers), None
    rest = answers.is_null().arg_true()
    parsed: list[str | None] = []
    problems: dict[str, str] = {}
    for value in distinct.gather(rest).to_list():
        try:
            if MEMBER_SEPARATOR in value:
                raise Unreadable(SEVERAL_VALUES)
            parsed.append(parser.parse(value))
        except Unreadable as problem:
            parsed.append(None)
            problems[value] = f"{quote(value.replace(MEMBER_SEPARATOR, ', '))} {problem}"
            if problem.remedy:
                remedies[problems[value]] = problem.remedy
    if parsed:
        answers = answers.scatter(rest, pl.Series(parsed, dtype=pl.String))
    faults = spread(text, pl.Series(list(problems)), pl.Series(list(problems.values()))) if problems else None
    return spread(text, distinct, answers), faults


def in_plain_digits(text: str) -> str:
    """A text with the full-width digits, marks and letters of East Asian files as the ordinary ones."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


def spelled_as(text: pl.Series, words: Collection[str]) -> pl.Series:
    """The cells that are one of the `caseless` words."""
    return is_one_of(text, [cell for cell in distinct_texts(text).to_list() if caseless(cell) in words])
