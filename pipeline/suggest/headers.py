"""Which property a column is likely to be, by its header and its values. Where in doubt, none."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import polars as pl
from rapidfuzz.distance import OSA

from pipeline.context.vocabulary import Labels
from pipeline.core.issues import Report
from pipeline.core.table import Column
from pipeline.definitions.entity_types import SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.suggest.header_words import SYNONYMS
from pipeline.values.reader import ValueReader

# How sure a match is.
_SAME_NAME, _SYNONYM, _SLIP, _ITS_OPTIONS, _NONE = 4, 3, 2, 1, 0
_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[\s_](?:in[\s_])?(?:mm|cm|kg|g|ml|lbs?|oz|eur|usd|gbp)$", re.IGNORECASE)
_NOTATIONS = (Source(decimal_separator=".", date_order="MDY"), Source(decimal_separator=",", date_order="DMY"))
_SHORTEST_SLIP = 4


def plain(name: str) -> str:
    """Only the letters and digits, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


_MEANINGS = {plain(name): number for number, names in enumerate(SYNONYMS) for name in names.split(",")}


def is_slip(typed: str, meant: str) -> bool:
    """One letter off. Not the first, nor a digit, nor in a short word: `Height`, `Price 2` and `XXL` are no slips."""
    return (
        OSA.distance(typed, meant, score_cutoff=1) <= 1
        and min(len(typed), len(meant)) >= _SHORTEST_SLIP
        and typed[0] == meant[0]
        and re.findall(r"\d", typed) == re.findall(r"\d", meant)
    )


def match_columns(
    samples: Mapping[str, Sequence[str]], slugs: Iterable[str], labels: Labels, schema: Schema
) -> dict[str, str]:
    """One of `slugs` for some of the headers, given a few distinct values of each. No slug is given twice."""
    readers = [ValueReader(source, schema) for source in _NOTATIONS]
    slugs = list(slugs)
    rivals: dict[str, dict[str, int]] = defaultdict(dict)
    for header, values in samples.items():
        scores = {slug: _score(header, values, slug, labels, readers) for slug in slugs}
        if best := clear_winner(scores):
            rivals[best][header] = scores[best]
    return {winner: slug for slug, scores in rivals.items() if (winner := clear_winner(scores))}


def clear_winner(scores: Mapping[str, int]) -> str | None:
    highest = max(scores.values(), default=_NONE)
    best = [name for name, score in scores.items() if score == highest]
    return best[0] if highest and len(best) == 1 else None


def _score(header: str, values: Sequence[str], slug: str, labels: Labels, readers: list[ValueReader]) -> int:
    score = name_score(plain(_UNIT.sub("", header)), {plain(slug), plain(labels.titles[slug])})
    prop = labels.live(slug)
    if prop is None or not values:
        return score
    if prop.type in SELECT_TYPES:
        # A supplier's own words for the options are no reason to doubt the header.
        return score or (_ITS_OPTIONS if len(values) > 1 and _fit(values, prop, readers[0]) >= 0.8 else _NONE)
    least = 1 if prop.type == PropertyType.BOOLEAN else 0.5
    return score if score and any(_fit(values, prop, reader) >= least for reader in readers) else _NONE


def name_score(header: str, names: set[str]) -> int:
    if header and header in names:
        return _SAME_NAME
    if header in _MEANINGS:
        return _SYNONYM if _MEANINGS[header] in map(_MEANINGS.get, names) else _NONE
    return _SLIP if any(is_slip(header, name) for name in names) else _NONE


def _fit(values: Sequence[str], prop: PropertyDefinition, reader: ValueReader) -> float:
    """The share of the values that the property would take."""
    parsed = reader.read(prop.slug, Column.of(pl.Series(values, dtype=pl.String)), prop, Report())
    return (parsed.faults.null_count() - parsed.unknown["index"].n_unique()) / len(values)
