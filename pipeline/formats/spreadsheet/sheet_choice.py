"""Which of a workbook's sheets hold the table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from pipeline.formats.header import Head, has_id_column
from pipeline.formats.reading import Row
from pipeline.formats.top_rows import filled_count, folded

_FEWEST_NAMES = 2


@dataclass(frozen=True)
class SheetTop:
    """A sheet that may be read, with its first filled rows."""

    name: str
    rows: list[Row]
    head: Head

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(folded(self.head.names)) - {""}

    @cached_property
    def size(self) -> tuple[bool, int]:
        """Whether its rows have words above numbers, as a table's do, and how many cells they fill."""
        head = self.head
        cells = sum(count for _, cells in self.rows if (count := filled_count(cells)) > 1)
        return bool(head.data_rows) and head.has_words_above_digits() and len(self.names) > _FEWEST_NAMES, cells

    def has_columns_of(self, others: Sequence["SheetTop"]) -> bool:
        return bool(self.head.data_rows) and any(len(self.names & other.names) >= _FEWEST_NAMES for other in others)

    def is_like(self, other: "SheetTop") -> bool:
        """Whether most of the narrower one's columns are the other's too."""
        shared = len(self.names & other.names)
        if not self.head.data_rows:
            return False
        if not self.head.header_rows:  # without a header, only the width tells
            return shared >= max(len(self.names), len(other.names)) - 1 and 2 * shared > len(other.names) + 1
        # Each category may have many columns of its own, after the same first ones.
        begins_alike = folded(self.head.names[:1]) == folded(other.head.names[:1]) and shared > _FEWEST_NAMES
        return begins_alike or (shared >= _FEWEST_NAMES and 2 * shared > min(len(self.names), len(other.names)))


def with_id_column(tops: Sequence[SheetTop], known: Collection[str]) -> list[SheetTop]:
    """Without a header, every sheet has a first column. Then those count that are like the largest."""
    found = [top for top in tops if has_id_column(top.head, known)]
    return like_the_largest(found) if any(not top.head.header_rows for top in found) else found


def like_the_largest(tops: Sequence[SheetTop]) -> list[SheetTop]:
    main = largest(tops)
    return [top for top in tops if top is main or top.is_like(main)]


def largest(tops: Sequence[SheetTop]) -> SheetTop:
    return max(tops, key=lambda top: top.size)


def best_named(tops: Sequence[SheetTop]) -> SheetTop | None:
    """The sheet whose header names the most known columns, if it names more than a cover sheet may."""
    tables = [top for top in tops if top.head.data_rows and top.head.known_names >= _FEWEST_NAMES]
    return max(tables, key=lambda top: top.head.known_names, default=None)
