"""Finds the columns in which a parent's cells, such as a style's number and name, stand only on its first row."""

from itertools import pairwise
from os.path import commonprefix

from pipeline.core.issues import Report
from pipeline.formats.clean import clean_headers
from pipeline.formats.reading import Peek
from pipeline.formats.top_rows import Body, has_digit, is_number, padded

# The first of a parent's cells stands at the left: at most a count and the row's own id come before it.
_LEADING_COLUMNS = 3
_LEAST_SHARE_OF_CHILDREN = 0.1
_FEWEST_TO_TELL = 3
_MOSTLY = 0.8

_Family = list[list[str]]  # a parent's rows


def columns_to_fill(table: Peek) -> list[str]:
    """The setting fillDown for a table's first rows. Empty where its gaps may be only missing values."""
    width = len(table.names)
    rows = [padded(cells, width) for cells in Body(table.data_rows).rows if cells != table.names]
    names = clean_headers(table.names, Report())
    for leader in range(min(_LEADING_COLUMNS, width) if rows else 0):
        if rows[0][leader] and (places := _Families(rows, leader, width).parents_places()):
            return [names[place] for place in places]
    return []


class _Families:
    """The rows in groups, each of which begins where the `leader` column is filled."""

    def __init__(self, rows: list[list[str]], leader: int, width: int) -> None:
        self._rows = rows
        self._leader = leader
        self._families: list[_Family] = []
        for cells in rows:
            if cells[leader]:
                self._families.append([])
            self._families[-1].append(cells)
        self._parents = [family[0] for family in self._families]
        self._children = [cells for family in self._families for cells in family[1:]]
        self._full = [place for place in range(width) if all(cells[place] for cells in rows)]
        self._width = width

    def parents_places(self) -> list[int]:
        """The leader and the columns that go with it, if it is a parent's id or name."""
        leaders = [cells[self._leader] for cells in self._parents]
        has_children = len(self._children) >= max(1, _LEAST_SHARE_OF_CHILDREN * len(self._rows))
        if not has_children or len(set(leaders)) < _MOSTLY * len(leaders) or any(map(self._is_key, self._full)):
            return []
        places = [self._leader, *filter(self._is_parents, range(self._width))]
        has_words = any(map(self._holds_words, places))
        if not any(cells[place] for cells in self._rows for place in range(self._leader)):
            is_sure = has_words or self._have_kindred_ids() or self._repeat_their_variants()
        else:
            # Behind a row's own id, only its name tells: other cells are often just left out.
            is_named = any(self._holds_words(place) and self._is_distinct(place) for place in self._names_beside())
            is_sure = has_words and not is_named and (len(places) > 1 or self._have_kindred_ids())
        return places if is_sure else []

    def _names_beside(self) -> list[int]:
        """The full columns that may name each row, unlike those of a short id, a size or a colour."""
        return list(filter(self._is_prose, self._full))

    def _is_prose(self, place: int) -> bool:
        return place < self._leader or 2 * sum(" " in cells[place] for cells in self._rows) > len(self._rows)

    def _is_parents(self, place: int) -> bool:
        """Whether only parents fill it, too often for chance."""
        if place == self._leader or any(cells[place] for cells in self._children):
            return False
        filled = sum(bool(cells[place]) for cells in self._parents)
        is_usual = 2 * filled >= len(self._parents) or filled >= _FEWEST_TO_TELL
        return filled == len(self._parents) or (is_usual and self._holds_words(place))

    def _is_key(self, place: int) -> bool:
        """Whether a column names the parent on every row, as Shopify's `Handle` does. Nothing needs filling then."""
        values = [{cells[place] for cells in family} for family in self._families]
        is_one_each = all(len(of_family) == 1 for of_family in values) and len(set().union(*values)) == len(values)
        if place < self._leader:
            return is_one_each
        is_price = all(is_number(cells[place]) for cells in self._rows)
        return is_one_each and len(values) > _FEWEST_TO_TELL and not is_price and not self._holds_words(place)

    def _holds_words(self, place: int) -> bool:
        cells = [cells[place] for cells in self._rows if cells[place]]
        return 2 * sum(map(_is_words, cells)) > len(cells)

    def _is_distinct(self, place: int) -> bool:
        return len({cells[place] for cells in self._rows}) >= _MOSTLY * len(self._rows)

    def _have_kindred_ids(self) -> bool:
        """Whether, in some column of ids, a family's begin more alike than neighbouring families' do."""
        return any(self._begin_alike_in(place) for place in self._full if self._is_distinct(place))

    def _begin_alike_in(self, place: int) -> bool:
        def shared(*rows: list[str]) -> int:
            return len(commonprefix([cells[place] for cells in rows]))  # noqa: RUF071 (ids, not paths)

        families = self._families
        pairs = pairwise([*families, families[0]])
        alike = [shared(*family) > shared(family[0], other[0]) for family, other in pairs if len(family) > 1]
        return len(families) > 1 and sum(alike) >= _MOSTLY * len(alike)

    def _repeat_their_variants(self) -> bool:
        """Whether some column, such as that of sizes, differs within each family and begins the same in most."""
        large = [family for family in self._families if len(family) > 1]

        def varies(place: int) -> bool:
            differs = all(len({cells[place] for cells in family}) == len(family) for family in large)
            return differs and 2 * len({family[0][place] for family in large}) <= len(large)

        return any(map(varies, self._full))


def _is_words(cell: str) -> bool:
    """Unlike a number or a code."""
    return any(len(word) > 2 and word.isalpha() for word in cell.split()) or not (has_digit(cell) or cell.isupper())
