"""Comparing, suggesting and quoting the names that people type."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

QUOTED_LENGTH = 80


@lru_cache(maxsize=16_384)
def fold(name: str) -> str:
    """The form in which two names are equal when case and spacing are ignored."""
    return "".join(unicodedata.normalize("NFC", name).casefold().split())


def nearest(name: str, candidates: Iterable[str], cutoff: int = 80) -> str | None:
    """The candidate that `name` may be a slip for."""
    from rapidfuzz import fuzz, process

    match = process.extractOne(name, sorted(candidates), scorer=fuzz.ratio, processor=fold, score_cutoff=cutoff)
    return match[0] if match else None


def did_you_mean(name: str, candidates: Iterable[str], cutoff: int = 70) -> str:
    """A sentence to append to a message, or nothing."""
    match = nearest(name, candidates, cutoff)
    return f" Did you mean {quote(match)}?" if match else ""


def quote(text: str) -> str:
    """A user's text as a message shows it."""
    return f'"{text}"' if len(text) <= QUOTED_LENGTH else f'"{text[:QUOTED_LENGTH]}…"'


def listing(items: Sequence[object], most: int = 10) -> str:
    """`1, 2 and 3`, cut short after `most` items."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
