"""Cuts a header into words, and looks each up in `lexicon.toml`."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

_UNACCENTED = str.maketrans({"ł": "l", "ø": "o", "ı": "i", "đ": "d", "ħ": "h", "æ": "ae", "ʼ": ""})
_LONGEST_PHRASE = 4
_LONGEST_COMPOUND = 40
_SHORTEST_PART = 3
_SHORTEST_ENDING = 4
# As between the parts of `Verkaufspreis` and `Markenname`.
_JOINTS = ("", "s", "n", "e")
_PLURALS = ("s", "n")


class Word(NamedTuple):
    """A word or a phrase of a header, in `plain` form, and its key in the lexicon if it has one."""

    text: str
    sense: str | None


@lru_cache(maxsize=16_384)
def plain(name: str) -> str:
    """Only the letters and digits of a name, without case or accents."""
    letters = unicodedata.normalize("NFKD", name).casefold().translate(_UNACCENTED)
    return "".join(filter(str.isalnum, letters))


def entries() -> list[Word]:
    senses = tomllib.loads(files("pipeline.suggest").joinpath("lexicon.toml").read_text(encoding="utf-8"))
    return [Word(plain(phrase), sense) for sense, phrases in senses.items() for phrase in phrases.split(",")]


@cache
def _senses() -> dict[str, str | None]:
    return dict(entries())


def split_words(header: str) -> list[str]:
    """A header's words in `plain` form, also where only a capital or a digit parts them."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", header.replace("№", " No "))
    return list(filter(None, map(plain, re.findall(r"[^\W_]+", spaced))))


@lru_cache(maxsize=16_384)
def look_up(header: str) -> tuple[Word, ...]:
    """A header's words with their senses. The longest phrase counts, and a compound is taken apart."""
    words = split_words(header)
    found: list[Word] = []
    while words:
        sizes = range(min(_LONGEST_PHRASE, len(words)), 1, -1)
        size = next((size for size in sizes if "".join(words[:size]) in _senses()), 1)
        found += _parts("".join(words[:size]))
        del words[:size]
    return tuple(found)


def _parts(word: str) -> list[Word]:
    """A word's parts. Of `Litrahinta` only the end is known, which still shows it to be a price."""
    if len(word) > _LONGEST_COMPOUND:
        return [Word(word, None)]
    if known := _known_parts(word):
        return known
    for start in range(_SHORTEST_PART, len(word) - _SHORTEST_ENDING + 1):
        if sense := _senses().get(word[start:]):
            return [Word(word[:start], None), Word(word[start:], sense)]
    return [Word(word, None)]


@lru_cache(maxsize=16_384)
def _known_parts(word: str) -> list[Word]:
    """The parts of a word that is made of known ones alone, or nothing."""
    if sense := _senses().get(word):
        return [Word(word, sense)]
    if len(word) > _SHORTEST_ENDING and word.endswith(_PLURALS) and (sense := _senses().get(word[:-1])):
        return [Word(word, sense)]
    for end in range(len(word) - _SHORTEST_PART, _SHORTEST_PART - 1, -1):
        if sense := _senses().get(word[:end]):
            rests = (word[end:].removeprefix(joint) for joint in _JOINTS)
            if rest := next(filter(None, (_known_parts(rest) for rest in rests if len(rest) >= _SHORTEST_PART)), None):
                return [Word(word[:end], sense), *rest]
    return []
