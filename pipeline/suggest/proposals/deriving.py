"""The derived columns to offer for a file: three sizes in one cell, pictures in several columns, pairs and ids."""

import re
from collections.abc import Sequence
from functools import partial

from pipeline.definitions.builder import write_column
from pipeline.engine.feed_rows import FeedRows
from pipeline.suggest.lexicon import look_up, plain
from pipeline.suggest.meanings import is_qualified, thing_of
from pipeline.suggest.nested import NestedProposal
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.derived import DerivedColumn, Rule
from pipeline.suggest.proposals.pairs import find_pairs, paired_columns
from pipeline.suggest.proposals.profile import ColumnProfile, FileProfile
from pipeline.suggest.proposals.shops import shop_layout

_SIDE = r"[0-9][0-9.,]*\s*[^\s0-9x×*х/]{0,6}"
_LONGEST_ABBREVIATION = 4
_THREE_SIDES = {
    separator: rf"^{_SIDE}\s*{marks}\s*{_SIDE}\s*{marks}\s*{_SIDE}$"
    for separator, marks in (("x", "[x×*х]"), ("/", "[/]"))
}
_MOSTLY = 0.7
_SIDES = ("Length", "Width", "Height", "Depth")
# The initials of `_SIDES` in some languages. The first that has all three of a header's counts.
_INITIALS = ("lwhd", "lbht", "lbhd", "-lhp", "dsvh", "dswg", "дшвг", "plks", "clap", "dsvg")
_THREE_INITIALS = re.compile(r"(?i)(?<![^\W\d_])(\w)\w{0,4}?\.? ?[x×*х/] ?(\w)\w{0,4}?\.? ?[x×*х/] ?(\w)")


def profile_with_derived(rows: FeedRows, nested: NestedProposal | None = None) -> FileProfile:
    """A file's profile, with the derived columns among its own."""
    file = FileProfile(rows, nested)
    derived = [side for column in file.columns.values() for side in _sides(column)]
    derived += paired_columns(file, find_pairs(file))
    derived += _all_pictures(file)
    if (shop := shop_layout(file)) and shop.made_id:
        derived.append(shop.made_id)
    file.add([column for column in derived if column.header not in file.columns])
    return file


def _sides(column: ColumnProfile) -> list[DerivedColumn]:
    """The three parts of `40 x 30 x 20 cm`. A column that also holds something else is kept beside them."""
    # Under any other header, `30/10/12` is more likely a date.
    has_slashes = thing_of(column.name) == "dimensions" and column.sample.matching("/") >= _MOSTLY
    separator = "/" if has_slashes else "x"
    fitting = column.sample.matching(f"(?i){_THREE_SIDES[separator]}")
    if fitting < _MOSTLY or words.CODE.ends(column.name):
        return []
    header = (column.header,)
    # The sizes of a box are not those of the product.
    senses = {word.sense for word in look_up(column.name) if len(word.text) > _LONGEST_ABBREVIATION}
    is_of_other = is_qualified(column.name) or (None in senses and not _THREE_INITIALS.search(column.name))
    owner = f" of {column.name}" if is_of_other and not words.is_unnamed(column.name) else ""
    return [
        DerivedColumn(
            side + owner,
            header,
            partial(_split, separator, part, fitting < 1),
            header,
            header * (fitting == 1),
        )
        for part, side in enumerate(_sides_named(column.name), 1)
    ]


def _sides_named(name: str) -> Sequence[str]:
    """The sides in the order of a header such as `Maße BxHxT`, or else in the usual one."""
    spelled_out = [
        word.sense.capitalize() for word in look_up(name) if word.sense and word.sense.capitalize() in _SIDES
    ]
    if len(set(spelled_out)) == 3:
        return spelled_out[:3]
    if found := _THREE_INITIALS.search(name):
        letters = [plain(letter) for letter in found.groups()]
        for initials in _INITIALS:
            if len(set(letters) & set(initials)) == 3:
                return [_SIDES[initials.index(letter)] for letter in letters]
    return _SIDES[:3]


def _split(separator: str, part: int, has_others: bool, names: Sequence[str]) -> list[Rule]:
    rule: Rule = {"op": "split", "from": names[0], "separator": separator, "part": part}
    if has_others:
        rule["when"] = f"/{_THREE_SIDES[separator]}/i.test({write_column(names[0])})"
    return [rule]


def _all_pictures(file: FileProfile) -> list[DerivedColumn]:
    """One list of `Image 1`, `Image 2` and so on, or of the addresses of links."""
    further = file.meaning("further picture")
    columns = [*file.meaning("picture")[:1], *further]
    if columns and columns[0].is_of_links:
        header = (columns[0].header,)
        return [DerivedColumn("Pictures", header, _addresses, header, header)]
    if len(columns) < 2 or not any(each.filled for each in further) or any(each.is_of_links for each in columns):
        return []
    headers = tuple(column.header for column in columns)
    # A cell is split at one kind of separator only.
    used = (
        mark for mark in "|;," for each in columns if each.sample.matching(rf"[{mark}] ?http|\.\w{{3,4}} ?[{mark}]")
    )
    separator = next(used, "|")
    return [DerivedColumn("Pictures", headers, partial(_joined, separator), headers, headers)]


def _addresses(names: Sequence[str]) -> list[Rule]:
    return [{"op": "copy_link", "from": names[0]}]


def _joined(separator: str, names: Sequence[str]) -> list[Rule]:
    return [{"op": "concatenate", "fields": list(names), "separator": separator}]
