"""The one header matcher: how alike two headers are, and which property a column is."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import polars as pl
from rapidfuzz.distance import OSA

from pipeline.context.vocabulary import Labels
from pipeline.core.issues import Report
from pipeline.core.names import nearest
from pipeline.core.table import Column
from pipeline.definitions.entity_types import SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.suggest.lexicon import plain
from pipeline.suggest.meanings import STANDS_IN, VAGUE, Meaning, is_qualified, meaning_of
from pipeline.values.numbers import amounts
from pipeline.values.reader import ValueReader

# By a header's `plain` form, what it has been mapped to in this installation, the most frequent first.
Confirmed = Mapping[str, Sequence[str]]
_SHORTEST_SLIP = 4
_SHORTEST_PART = 3
_LEAST_SIMILARITY = 75
_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[\s_](?:in[\s_])?(?:mm|cm|kg|g|ml|lbs?|oz|eur|usd|gbp)$", re.IGNORECASE)
_NOTATIONS = (Source(decimal_separator=".", date_order="MDY"), Source(decimal_separator=",", date_order="DMY"))


class Likeness(IntEnum):
    """How much two names have in common, from the least to the most."""

    NONE = 0
    SIMILAR = 1  # `Net` and `Net price`, but also `Height` and `Weight`: never enough by itself
    LAST_STAND_IN = 2
    STAND_IN = 3  # a manufacturer for a brand
    RELATED = 4  # a net price and a price
    SLIP = 5
    CONFIRMED = 6  # somebody has mapped the one to the other
    SYNONYM = 7
    SAME = 8


class ColumnSample(NamedTuple):
    """What a column is called, and a few of its distinct values."""

    name: str
    values: Sequence[str]


def likeness(header: str, name: str) -> Likeness:
    """How alike a header is to a name. A header that is a known word is never a slip for another."""
    meaning, other = meaning_of(header), meaning_of(name)
    header, name = plain(header), plain(name)
    if not header or not name:
        return Likeness.NONE
    if header == name:
        return Likeness.SAME
    if meaning and other and (found := meanings_alike(meaning, other)):
        return found
    if not meaning and is_slip(header, name):
        return Likeness.SLIP
    shorter, longer = sorted((header, name), key=len)
    is_part = len(shorter) >= _SHORTEST_PART and shorter in longer
    return Likeness.SIMILAR if is_part or nearest(header, [name], _LEAST_SIMILARITY) else Likeness.NONE


def meanings_alike(column: Meaning, prop: Meaning) -> Likeness:
    if column == prop:
        return Likeness.SIMILAR if column.thing in VAGUE else Likeness.SYNONYM
    if not column.has_basis_like(prop):
        return Likeness.NONE
    if column.thing == prop.thing:
        return Likeness.RELATED
    others = STANDS_IN.get(column.thing, ())
    if prop.thing in others:
        return Likeness.STAND_IN if prop.thing == others[0] else Likeness.LAST_STAND_IN
    return Likeness.NONE


def is_slip(typed: str, meant: str) -> bool:
    """Whether a word is one letter off. Not its first, nor a digit, nor in a short word: `Height`, `Price 2`, `XXL`."""
    return (
        OSA.distance(typed, meant, score_cutoff=1) <= 1
        and min(len(typed), len(meant)) >= _SHORTEST_SLIP
        and typed[0] == meant[0]
        and re.findall(r"\d", typed) == re.findall(r"\d", meant)
    )


def clear_pairs(scores: Mapping[tuple[str, str], int]) -> dict[str, str]:
    """The pairs whose two members are each other's only best partner. A tie or a score of zero pairs nothing."""
    by_left: dict[str, list[int]] = defaultdict(list)
    by_right: dict[str, list[int]] = defaultdict(list)
    scored = {pair: score for pair, score in scores.items() if score}
    for (left, right), score in scored.items():
        by_left[left].append(score)
        by_right[right].append(score)
    return {
        left: right
        for (left, right), score in scored.items()
        if _is_only_best(score, by_left[left]) and _is_only_best(score, by_right[right])
    }


def _is_only_best(score: int, scores: list[int]) -> bool:
    return score == max(scores) and scores.count(score) == 1


def match_columns(
    samples: Mapping[str, Sequence[str]], slugs: Collection[str], labels: Labels, schema: Schema
) -> dict[str, str]:
    """One of `slugs` for some of the headers, given a few distinct values of each. No slug is given twice."""
    named = {header: ColumnSample(header, values) for header, values in samples.items()}
    return clear_pairs(column_scores(named, slugs, labels, schema, {}))


def column_scores(
    samples: Mapping[str, ColumnSample], slugs: Collection[str], labels: Labels, schema: Schema, confirmed: Confirmed
) -> dict[tuple[str, str], Likeness]:
    """How alike each column is to each property: by its name, as long as its values do not speak against it."""
    readers = [ValueReader(source, schema) for source in _NOTATIONS]
    scores = {}
    for header, sample in samples.items():
        for slug, score in _name_scores(sample.name, slugs, labels, confirmed).items():
            scores[header, slug] = _weighed(score, sample.values, labels.live(slug), readers)
    return scores


def _name_scores(name: str, slugs: Collection[str], labels: Labels, confirmed: Confirmed) -> dict[str, Likeness]:
    scores = {}
    for slug in slugs:
        prop = labels.live(slug)
        called = (slug, labels.titles[slug], *(prop.aliases if prop else ()))
        scores[slug] = _name_score(name, called)
    taught = next((slug for target in confirmed.get(plain(name), ()) for slug in labels.slugs_for(target)), "")
    if taught in scores and max(scores.values()) < Likeness.SAME:
        taught_score = max(scores[taught], Likeness.CONFIRMED)
        scores = {slug: min(score, Likeness.RELATED) for slug, score in scores.items()} | {taught: taught_score}
    return scores


def _name_score(name: str, called: Sequence[str]) -> Likeness:
    """A remark in brackets may be a unit, but it may also change the meaning: `Price (gross)`, `Price (old)`."""
    whole = max(likeness(name, other) for other in called)
    bare = max(likeness(_UNIT.sub("", name), other) for other in called)
    if bare == Likeness.SAME and whole == Likeness.SYNONYM:
        return bare
    if meaning_of(name) or is_qualified(name):
        return whole
    return max(whole, min(bare, Likeness.SLIP if bare == Likeness.SAME else Likeness.STAND_IN))


def _weighed(
    score: Likeness, values: Sequence[str], prop: PropertyDefinition | None, readers: list[ValueReader]
) -> Likeness:
    if score == Likeness.SIMILAR:
        score = Likeness.NONE
    if prop is None or not values:
        return score
    if prop.type in SELECT_TYPES:
        # A supplier's own words for the options are no reason to doubt the header.
        are_words = len(values) > 1 and not any(map(str.isdigit, values))
        if not score and are_words and _share_taken(values, prop, readers[0]) >= 0.8:
            return Likeness.SIMILAR
        return score

    if prop.type == PropertyType.NUMBER:
        # An amount in another currency is no other kind of value.
        return score if score and 2 * sum(bool(amounts(value)) for value in values) >= len(values) else Likeness.NONE
    least = 1 if prop.type == PropertyType.BOOLEAN else 0.5
    return score if score and any(_share_taken(values, prop, reader) >= least for reader in readers) else Likeness.NONE


def _share_taken(values: Sequence[str], prop: PropertyDefinition, reader: ValueReader) -> float:
    parsed = reader.read(prop.slug, Column.of(pl.Series(values, dtype=pl.String)), prop, Report())
    return (parsed.faults.null_count() - parsed.unknown["index"].n_unique()) / len(values)
