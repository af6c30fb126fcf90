"""Comparing, suggesting and quoting the names that people type."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Sequence
from functools import lru_cache
from itertools import chain, count, cycle

QUOTED_LENGTH = 80
# What is trimmed: Unicode's white space, then the characters of no width, the marks of direction among them.
SPACES = (
    " \t\n\v\f\r\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
    "\xad\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
)
CURRENCY_HEADER = re.compile(
    r"(?i)(?:currency|w(?:ä|ae)hrung|devise|valuta|moneda|moeda|waluta|měna|valuutta|валюта)[ _.-]?(?:code|id|iso)?$"
)
# What a selector tests for: in quotes, or else any text in which brackets come in pairs.
TESTED_VALUE = r"""\s*+(?:"(?:[^"]|"")*+"\s*+|'(?:[^']|'')*+'\s*+|(?:[^\[\]]|\[[^\[\]]*+\])*+)"""
_TEST = re.compile(rf"(\[[^\[\]=]*+=)({TESTED_VALUE})(?=\])")


@lru_cache(maxsize=16_384)
def fold(name: str) -> str:
    """The form in which two names are equal when case and spacing are ignored.

    What a selector tests for keeps both, since `power[unit=mW]` is not `power[unit=MW]`.
    """
    name = unicodedata.normalize("NFC", name)
    if "=" not in name:
        return "".join(name.casefold().split())
    parts = _TEST.split(name)
    is_value = cycle((False, False, True))
    return "".join(" ".join(part.split()) if next(is_value) else "".join(part.casefold().split()) for part in parts)


def nearest(name: str, candidates: Iterable[str], cutoff: int = 80) -> str | None:
    """The candidate that `name` may be a slip for. `cutoff` is the least similarity, from 0 to 100."""
    from rapidfuzz import fuzz, process

    match = process.extractOne(name, sorted(candidates), scorer=fuzz.ratio, processor=fold, score_cutoff=cutoff)
    return match[0] if match else None


def did_you_mean(name: str, candidates: Iterable[str], cutoff: int = 70) -> str:
    """The sentence that names the `nearest` candidate, to append to a message. Empty if none is near."""
    match = nearest(name, candidates, cutoff)
    return f" Did you mean {quote(match)}?" if match else ""


def free_name(wanted: str, taken: Container[str], joint: str = " ", key: Callable[[str], str] = str) -> str:
    """A name whose `key` is not among `taken`: the one that is wanted, or else that with a number after it."""
    numbered = (f"{wanted}{joint}{number}" for number in count(2))
    return next(name for name in chain([wanted], numbered) if key(name) not in taken)


def quote(text: str) -> str:
    """A user's text as a message shows it."""
    return f'"{text}"' if len(text) <= QUOTED_LENGTH else f'"{text[:QUOTED_LENGTH]}…"'


def listing(items: Sequence[object], most: int = 10) -> str:
    """Some items as words, such as `1, 2 and 3`, cut short after `most`."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def in_reading_order(name: str) -> list[str | int]:
    """A key by which `week 9` comes before `week 10`."""
    parts = re.split("([0-9]+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def caseless(text: str) -> str:
    """The form in which two words or labels are equal in any case."""
    return " ".join(text.casefold().split())


def option_key(label: str) -> str:
    """`Navy Blue` gives `navy-blue`. Signs stay, since files match keys too and `A+` must not answer to `A`."""
    return "-".join(label.lower().split())
