"""What each column of a file holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import MEMBER_SEPARATOR, Column, Table
from pipeline.engine.feed_rows import FeedRows
from pipeline.engine.steps import run_stage
from pipeline.steps.normalize import CLEANUP
from pipeline.suggest.meanings import thing_of
from pipeline.suggest.nested import NestedProposal
from pipeline.suggest.proposals.derived import DerivedColumn, DerivedRows, plain_context
from pipeline.suggest.proposals.words import LINK, MONEY, PLACEHOLDERS
from pipeline.values.numbers import amounts

SAMPLE_SIZE = 300
EXAMPLES = 3
_MOST_PLACEHOLDERS = 3
_MOST_LINK_TEXTS = 3
_MOST_ENDINGS = 1000
_LONGEST_PLACEHOLDER = max(len(word.encode()) for word in PLACEHOLDERS)
_PLAIN_RULES = plain_context()


@dataclass(frozen=True, eq=False)
class Values:
    """Distinct cells, and how many rows hold each."""

    column: Column
    counts: pl.Series

    @classmethod
    def of(cls, tally: pl.DataFrame, header: str) -> "Values":
        return cls(Column.of(tally["text"], tally["kind"], header), tally["len"])

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def rows(self, where: pl.Series) -> int:
        return int(self.counts.filter(where).sum())

    def share(self, where: pl.Series) -> float:
        return self.rows(where) / max(self.total, 1)

    def matching(self, pattern: str) -> float:
        """The share of the rows in which a pattern matches."""
        return self.share(self.column.text.str.contains(pattern))

    def cleaned(self) -> "Values":
        """These values as an adapter's first two steps leave them."""
        # The counts stand in for row numbers, so that each stays with its value.
        table = run_stage(Table(self.counts, {"": self.column}), CLEANUP, _PLAIN_RULES)[-1].after
        table = table.filter(table[""].text.is_not_null())
        return Values(table[""], table.rows)


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """What one column holds: counts of the whole file, and a sample of its values."""

    header: str
    name: str  # what it is called, which for a nested or a derived column is less than its header
    full_header: str  # with its unit from the row of units
    is_of_links: bool  # its values are the links' addresses, which only a url property takes
    filled: int
    distinct: int
    examples: Column  # the first few that differ, as the file has them
    sample: Values  # from all over the file: cleaned, and without placeholders
    placeholders: list[str]
    filled_share: float
    has_markup: bool
    has_padded_digits: bool  # such as `00420`
    has_lists: bool
    endings: frozenset[str]  # what follows a cell's last digit, which is nothing for a bare number

    @property
    def has_gaps(self) -> bool:
        return self.filled_share < 1


class FileProfile:
    """The profiles of a file's columns. It reads a column at a time, and keeps only samples."""

    def __init__(self, rows: FeedRows, nested: NestedProposal | None = None) -> None:
        self.rows = rows
        self.height = rows.height
        self.nested = nested
        self.derived: dict[str, DerivedColumn] = {}
        headers = nested.offered(rows.headers) if nested else rows.headers
        self.columns = {header: self._profile(header) for header in headers}

    def add(self, derived: Sequence[DerivedColumn]) -> None:
        """Adds columns that rules make of the file's. Each stands after the last one that it is made of."""
        if not derived:
            return
        self.derived = {column.header: column for column in derived}
        self.rows = DerivedRows(self.rows, derived)
        headers = [header for header in self.rows.headers if header in self.columns or header in self.derived]
        self.columns = {header: self.columns.get(header) or self._profile(header) for header in headers}

    def sources_of(self, header: str) -> tuple[str, ...]:
        """The file's own columns that a column's values come from."""
        return self.derived[header].sources if header in self.derived else (header,)

    def meaning(self, *things: str) -> list[ColumnProfile]:
        """The columns whose names mean one of these things."""
        return [column for column in self.columns.values() if thing_of(column.name) in things]

    def values(self, header: str) -> Values:
        """All of a column's values, cleaned."""
        return Values.of(self._tally(header, self.columns[header].is_of_links), header).cleaned()

    def cells(self, headers: Sequence[str]) -> list[pl.Series]:
        """Whole columns, row by row."""
        tables = list(self.rows.tables(headers))
        return [pl.concat([table[header].shown() for table in tables]) for header in headers]

    def _name_of(self, header: str) -> str:
        if header in self.derived:
            return self.derived[header].name
        return self.nested.label(header) if self.nested else header

    def _tally(self, header: str, of_addresses: bool = False) -> pl.DataFrame:
        chunks = (table[header].addresses() if of_addresses else table[header] for table in self.rows.tables([header]))
        cells = pl.concat(pl.DataFrame({"text": chunk.text, "kind": chunk.kind}) for chunk in chunks)
        return cells.drop_nulls().group_by("text", "kind", maintain_order=True).len()

    def _profile(self, header: str) -> ColumnProfile:
        name = self._name_of(header)
        tally = self._tally(header)
        # Texts such as `Photo` say nothing but that they are links.
        is_of_links = self.rows.has_links(header) and (tally.height <= _MOST_LINK_TEXTS or LINK.within(name))
        if is_of_links:
            tally = self._tally(header, of_addresses=True)
        short = tally["text"].filter(tally["text"].str.len_bytes() <= _LONGEST_PLACEHOLDER)
        placeholders = short.filter(short.str.to_lowercase().is_in(PLACEHOLDERS)).to_list()
        placeholders += _words_among_amounts(tally["text"].filter(~tally["text"].is_in(placeholders)), name)
        real = tally.filter(~pl.col("text").is_in(placeholders)) if placeholders else tally
        real = real.filter(~is_sheet_error(real["text"]))
        sample = real.gather_every(real.height // SAMPLE_SIZE + 1)
        endings = real["text"].str.extract(r"[0-9] ?([^0-9]{0,12})$").drop_nulls()
        return ColumnProfile(
            header,
            name,
            self.rows.full_header(header),
            is_of_links=is_of_links,
            filled=int(tally["len"].sum()),
            distinct=tally.height,
            examples=Values.of(tally.head(EXAMPLES), header).column,
            sample=Values.of(sample, header).cleaned(),
            placeholders=placeholders,
            filled_share=int(tally["len"].sum()) / self.height,
            has_markup=sample["text"].str.contains(r"(?i)</(?:p|li|div|b|strong)>|<br").any(),
            has_padded_digits=tally["text"].str.contains(r"^0[0-9]+$").any(),
            has_lists=tally["text"].str.contains(MEMBER_SEPARATOR, literal=True).any(),
            endings=frozenset(endings.unique().head(_MOST_ENDINGS)),
        )


def _words_among_amounts(texts: pl.Series, name: str) -> list[str]:
    """The few texts without digits, such as `No old price`, in a column that otherwise holds prices."""
    has_digit = texts.str.contains("[0-9]")
    words = texts.filter(~has_digit & ~is_sheet_error(texts))
    numbers = texts.filter(has_digit).head(SAMPLE_SIZE)
    if not 0 < len(words) <= min(_MOST_PLACEHOLDERS, len(numbers)) or words.str.contains(",").any():
        return []
    found = [amounts(text) for text in numbers]
    is_money = MONEY.within(name) or any(amount.currency for cell in found for amount in cell)
    return words.to_list() if is_money and all(found) else []
