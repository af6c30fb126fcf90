"""How alike a header is to a name, and which headers and names clearly belong together."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache

from rapidfuzz.distance import OSA

from pipeline.core.names import nearest
from pipeline.suggest.headers.synonyms import SYNONYMS

_SHORTEST_SLIP = 4
_SHORTEST_PART = 3
_LEAST_SIMILARITY = 75


class Likeness(IntEnum):
    """How much two names have in common, from the least to the most."""

    NONE = 0
    SIMILAR = 1  # `Net` and `Net price`, but also `Height` and `Weight`: never enough by itself
    SLIP = 2
    SYNONYM = 3
    SAME = 4


@lru_cache(maxsize=16_384)
def plain(name: str) -> str:
    """Only the letters and digits of a name, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


_MEANINGS = {plain(name): number for number, names in enumerate(SYNONYMS) for name in names.split(",")}


def likeness(header: str, name: str) -> Likeness:
    """How alike a header is to a name. A header that is a known word is never a slip for another."""
    header, name = plain(header), plain(name)
    if not header or not name:
        return Likeness.NONE
    if header == name:
        return Likeness.SAME
    if header in _MEANINGS and _MEANINGS[header] == _MEANINGS.get(name):
        return Likeness.SYNONYM
    if header not in _MEANINGS and is_slip(header, name):
        return Likeness.SLIP
    shorter, longer = sorted((header, name), key=len)
    is_part = len(shorter) >= _SHORTEST_PART and shorter in longer
    return Likeness.SIMILAR if is_part or nearest(header, [name], _LEAST_SIMILARITY) else Likeness.NONE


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
