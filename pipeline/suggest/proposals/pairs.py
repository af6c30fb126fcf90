"""Pairs of columns, such as `Option1 Name` and `Option1 Value`, in which each row says what its value is of."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from pipeline.core.names import caseless
from pipeline.core.table import is_one_of
from pipeline.definitions.builder import ColumnComparison, write_column, write_comparison
from pipeline.suggest.lexicon import look_up
from pipeline.suggest.meanings import thing_of
from pipeline.suggest.proposals.derived import DerivedColumn, Rule
from pipeline.suggest.proposals.profile import FileProfile

# What Shopify writes as the one option of a product that has none.
NO_OPTION = "Default Title"
_MOST_NAMES = 60
_LISTED = ", "


class Pair(NamedTuple):
    """The headers of a pair, and of the other columns about it, such as `Attribute 1 visible`."""

    name: str
    value: str
    others: tuple[str, ...]


def find_pairs(file: FileProfile) -> list[Pair]:
    """The pairs that hold values. Their two headers differ only in a word for name and one for value."""
    # In a nested file, selectors pick by name.
    own = [] if file.nested else [header for header in file.columns if header not in file.derived]
    names = {_subject(header, "name"): header for header in own}
    values = {_subject(header, "value"): header for header in own}
    pairs = []
    for subject in filter(None, names):
        name, value = names[subject], values.get(subject)
        if value and file.columns[value].filled and 0 < file.columns[name].distinct <= _MOST_NAMES:
            others = (header for header in own if set(subject) < {word.text for word in look_up(header)})
            pairs.append(Pair(name, value, tuple(header for header in others if header not in (name, value))))
    return pairs


def _subject(header: str, sense: str) -> tuple[str, ...]:
    """A header's other words, if it has one of this sense and they are not all of a usual column, as `Brand` is."""
    words = look_up(header)
    others = [word for word in words if word.sense not in (sense, "filler")]
    is_general = any(word.sense is None for word in others)
    return tuple(word.text for word in others) if is_general and any(word.sense == sense for word in words) else ()


def unnamed_pairs(file: FileProfile) -> list[str]:
    """The headers of the names, where they stand only on the first of the rows that have their values."""
    pairs = find_pairs(file)
    cells = (file.cells([pair.name, pair.value]) for pair in pairs)
    has_gaps = any((names.is_null() & values.is_not_null()).any() for names, values in cells)
    return [pair.name for pair in pairs] if has_gaps and file.meaning("parent") else []


def paired_columns(file: FileProfile, pairs: Sequence[Pair]) -> list[DerivedColumn]:
    """A column for each name in the pairs. A family's list of its variants' values gets another."""
    if not pairs:
        return []
    parents = file.meaning("parent")
    is_variant = file.cells([parents[0].header])[0].is_not_null() if parents else False
    cells = pl.concat(
        pl.DataFrame(file.cells([pair.name, pair.value]), ["name", "value"]).with_columns(is_variant=is_variant)
        for pair in pairs
    ).drop_nulls()
    cells = cells.filter(pl.col("value") != NO_OPTION)
    inputs = tuple(header for pair in pairs for header in (pair.name, pair.value))
    values = tuple(pair.value for pair in pairs)
    replaces = (*inputs, *(header for pair in pairs for header in pair.others))

    columns = []
    for spellings in _spellings(cells["name"]):
        own = cells.filter(is_one_of(cells["name"], spellings))
        lists = own.filter(pl.col("value").str.contains(_LISTED, literal=True))
        is_choice = own["is_variant"].any() or thing_of(spellings[0]) in ("color", "size")
        kinds: dict[str, bool | None] = {spellings[0]: None}
        if lists.height and is_choice and not lists["is_variant"].any():
            kinds = {spellings[0]: False, f"{spellings[0]} choices": True}
        for name, are_lists in kinds.items():
            columns.append(DerivedColumn(name, inputs, partial(_copies, spellings, are_lists), values, replaces))
    return columns


def _spellings(names: pl.Series) -> list[list[str]]:
    """The names that mean one thing, as `Color` and `Colour` do, the most frequent first."""
    by_meaning = defaultdict(list)
    for name, _ in Counter(names).most_common():
        thing = thing_of(name)
        by_meaning[thing if thing in ("color", "size", "material") else caseless(name)].append(name)
    return list(by_meaning.values())


def _copies(spellings: list[str], are_lists: bool | None, inputs: Sequence[str]) -> list[Rule]:
    """A rule for each pair, since a name may stand in any of them."""
    rules = []
    for name, value in zip(inputs[::2], inputs[1::2], strict=True):
        conditions = [write_comparison(ColumnComparison(name, "one_of", "\n".join(spellings)))]
        if are_lists is not None:
            conditions.append(f"{'' if are_lists else '!'}String({write_column(value)}).includes('{_LISTED}')")
        rules.append({"op": "copy", "from": value, "when": " && ".join(conditions)})
    return rules
