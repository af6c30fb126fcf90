"""A header of two rows, in which one name spans a group of columns: `Price` over `Net` and `Gross`."""

from collections.abc import Iterable, Set
from functools import cached_property
from typing import NamedTuple

from pipeline.core.names import fold
from pipeline.formats.reading import Row
from pipeline.formats.top_rows import Body, filled_count, folded, has_digit, is_number, padded
from pipeline.formats.unit_row import names_a_unit, unit_of

_MOST_WORDS_OF_A_GROUP = 3


class Merge(NamedTuple):
    """A merged range. Rows count from 1, and places from 0."""

    first_row: int
    last_row: int
    first_place: int
    last_place: int


class HeaderPair:
    """Two neighbouring rows that may be one header. `known` and `ids` are folded names."""

    def __init__(
        self, upper: Row, lower: Row, body: Body, merges: Iterable[Merge], known: Set[str], ids: Set[str]
    ) -> None:
        width = max(len(upper[1]), len(lower[1]))
        self._upper = padded(upper[1], width)
        # Some programs save a merged cell's text in each of its cells.
        self._lower = [
            "" if cell == above else cell for cell, above in zip(padded(lower[1], width), self._upper, strict=True)
        ]
        self._body = body
        self._merges = [merge for merge in merges if merge.first_row == upper[0] and merge.first_place < width]
        self._known = known
        self._ids = ids

    @cached_property
    def _groups(self) -> list[range]:
        """The columns under each name that spans several."""
        width = len(self._upper)
        merged = [range(merge.first_place, min(merge.last_place + 1, width)) for merge in self._merges]
        spans = [span for span in merged if len(span) > 1] or self._spans_without_merges()
        return [span for span in spans if self._upper[span.start] and len(set(self._below(span))) > 1]

    def _spans_without_merges(self) -> list[range]:
        """In a CSV, a merged cell has become its text and then empty cells."""
        spans: list[range] = []
        for place, (above, below) in enumerate(zip(self._upper, self._lower, strict=True)):
            goes_on = spans and spans[-1].stop == place and above in ("", self._upper[spans[-1].start])
            if below and goes_on:
                spans[-1] = range(spans[-1].start, place + 1)
            elif below and above:
                spans.append(range(place, place + 1))
        return spans

    def _below(self, span: range) -> list[str]:
        return self._lower[span.start : span.stop]

    @cached_property
    def _group_at(self) -> dict[int, range]:
        return {place: group for group in self._groups for place in group}

    def _above(self, place: int) -> str:
        return self._upper[self._group_at[place].start if place in self._group_at else place]

    def _joined(self, place: int) -> str:
        return f"{self._above(place)} {self._lower[place]}".strip()

    def _is_known(self, name: str) -> bool:
        return folded([name])[0] in self._known

    def names_and_units(self) -> tuple[list[str], list[str]]:
        named = [self._name_and_unit(place) for place in range(len(self._upper))]
        return [name for name, _ in named], [unit for _, unit in named]

    def _name_and_unit(self, place: int) -> tuple[str, str]:
        joined, below = self._joined(place), self._lower[place]
        if self._is_known(joined):
            return joined, ""
        if place not in self._group_at and self._upper[place] and names_a_unit(below):
            return self._upper[place], unit_of(below)
        if self._lower.count(below) == 1 and (fold(below) in self._ids or self._may_stand_alone(place)):
            return below, ""
        return joined, ""

    def _may_stand_alone(self, place: int) -> bool:
        """Above a full row of names, only a merge shows where a group ends. So a known name after two ends it."""
        is_doubtful = not self._merges and not self._has_gap_first and place in self._group_at
        return is_doubtful and place > self._group_at[place].start + 1 and self._is_known(self._lower[place])

    @cached_property
    def is_named(self) -> bool:
        """Whether the loader or the schema knows one of the joined names."""
        if self._is_title and self._lower_has_id:
            return False
        both = (place for place, below in enumerate(self._lower) if below and self._above(place))
        return any(self._is_known(self._joined(place)) for place in both)

    def is_header(self, is_stated: bool = False) -> bool:
        """`is_stated` is whether the settings name the upper row as the header."""
        if self.is_named:
            return True
        has_id_value = any(below and above in self._ids for above, below in self._folded_pairs())
        if has_id_value or not any(self._lower) or any(map(is_number, self._upper)) or self._is_title:
            return False
        if self._has_gap_first and not self._lower_has_id:
            return self._divides_columns()
        if self._lower_has_id and not is_stated:
            # The lower row is a header by itself, and loaders map its names. Only repeated ones need the upper.
            return self._tells_repeats_apart
        return self._spans_a_full_header()

    def _folded_pairs(self) -> Iterable[tuple[str, str]]:
        return zip(folded(self._upper), folded(self._lower), strict=True)

    @cached_property
    def _lower_has_id(self) -> bool:
        return not self._ids.isdisjoint(folded(self._lower))

    @cached_property
    def _is_title(self) -> bool:
        """One cell that begins where the table does, and has no columns beside it."""
        start = next(place for place, cell in enumerate(self._upper) if cell)
        first = next((place for place, cell in enumerate(self._lower) if cell), 0)
        spans_some = bool(self._merges) and any(self._lower[self._merges[0].last_place + 1 :])
        return len(set(filter(None, self._upper))) == 1 and start <= first and not (spans_some and self._repeated)

    @cached_property
    def _has_gap_first(self) -> bool:
        """Whether the table's first column is named in the upper row alone."""
        first = self._body.first_place()
        return first < len(self._upper) and bool(self._upper[first]) and not self._lower[first]

    def _divides_columns(self) -> bool:
        """Whether the lower row names the parts of some columns, and is no product that lacks its id."""
        filled = {place for place, cell in enumerate(self._lower) if cell}
        are_words = not any(map(is_number, self._lower))
        above_digits = set(self._body.words_above_digits(self._lower))
        if not self._groups:
            is_merged_down = any(merge.last_row == merge.first_row + 1 for merge in self._merges)
            are_units = any(map(names_a_unit, self._lower))
            return are_words and not are_units and filled == above_digits and (is_merged_down or len(filled) > 1)
        stand_alone = filled_count(self._upper[place] for place in range(len(self._upper)) if place not in filled)
        like_values = filled - above_digits - self._group_at.keys()
        if len(like_values) >= stand_alone and not self._merges:
            return False
        if not are_words:  # such as the quantities 1, 10 and 100 under `Price`
            numbers = {place for place in filled if is_number(self._lower[place])}
            return numbers <= self._group_at.keys() and (bool(self._merges) or stand_alone > 1)
        unnamed = (place for place in self._group_at if not self._upper[place])
        are_in_use = any(2 * len(self._body.column(place)) > len(self._body.rows) for place in unnamed)
        return bool(self._merges or above_digits or are_in_use)

    @cached_property
    def _repeated(self) -> list[int]:
        """The places of the lower names that are there more than once."""
        seen: dict[str, list[int]] = {}
        for place, cell in enumerate(self._lower):
            seen.setdefault(cell, []).append(place)
        return [place for cell, places in seen.items() if cell and len(places) > 1 for place in places]

    @cached_property
    def _tells_repeats_apart(self) -> bool:
        repeated = self._repeated
        if not self._groups or not repeated or any(self._is_known(f"{self._lower[at]} (2)") for at in repeated):
            return False
        return all(map(self._above, repeated)) and len(set(map(self._joined, repeated))) == len(repeated)

    def _spans_a_full_header(self) -> bool:
        """Whether the upper row groups the lower one's names, and is neither a title nor the header of a product."""
        above_digits = self._body.words_above_digits(self._lower)
        numbers = {place for place, cell in enumerate(self._lower) if is_number(cell)}
        first = self._body.first_place()
        has_code_first = first < len(self._lower) and has_digit(self._lower[first])
        if not above_digits or has_code_first or not numbers <= self._group_at.keys():
            return False
        if self._tells_repeats_apart:
            return True
        if not all(map(_may_name_a_group, filter(None, self._upper))):
            return False
        has_numbers = any(all(map(self._body.holds_digits, group)) for group in self._groups)
        return bool(self._groups and self._merges) or (has_numbers and len(above_digits) > 1)


def _may_name_a_group(cell: str) -> bool:
    """Unlike a title's date, sentence or `Supplier:`."""
    return len(cell.split()) <= _MOST_WORDS_OF_A_GROUP and not has_digit(cell) and ":" not in cell
