"""The names of months and weekdays in the languages of the EU, and in Norwegian, Russian, Ukrainian and Turkish."""

import unicodedata
from collections import defaultdict
from functools import cache
from itertools import product
from typing import Any

# Not from `calendar`, whose names follow the machine's locale.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_ENGLISH = {"sept": 9} | {name.lower()[:end]: number for number, name in enumerate(MONTHS, 1) for end in (3, None)}
_LOCALES = "bg cs da de de_AT el en es et fi fr ga hr hu it lt lv mt nb nl nn pl pt ro ru sk sl sv tr uk"
# What spreadsheets and people write, and Babel lacks.
_OTHER_NAMES = {"mrz": 3, "maerz": 3, "jaenner": 1, "setiembre": 9}
_SHORT_LENGTHS = (3, 4)


def months_named(word: str) -> list[int]:
    """The months that a name or a short form stands for: `listopad` is October in Croatian and November in Polish."""
    if number := _ENGLISH.get(word.lower()):
        return [number]
    names, beginnings = _months()
    return sorted(names.get(_plain(word)) or beginnings.get(_plain(word)) or ())


def is_weekday(word: str) -> bool:
    return _plain(word) in _weekdays()


def _plain(word: str) -> str:
    """A word without its case, accents and dot, any of which a file may have lost."""
    letters = unicodedata.normalize("NFD", word.casefold().replace("ı", "i").rstrip("."))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _months() -> tuple[dict[str, set[int]], dict[str, set[int]]]:
    """The months by their names, and by their names' first letters."""
    names, beginnings = defaultdict(set), defaultdict(set)
    for name, number in [*_OTHER_NAMES.items(), *_in_all_languages("months")]:
        names[name].add(number)
        for length in _SHORT_LENGTHS:
            beginnings[name[:length]].add(number)
    return names, beginnings


@cache
def _weekdays() -> set[str]:
    return {name for name, _ in _in_all_languages("days")}


def _in_all_languages(kind: str) -> list[tuple[str, int]]:
    """Babel's names with their numbers. Loading them takes 0.2 s, so English dates do without."""
    from babel import Locale

    calendars: list[Any] = [getattr(Locale.parse(locale), kind) for locale in _LOCALES.split()]
    forms = product(calendars, ("format", "stand-alone"), ("wide", "abbreviated"))
    return [(_plain(name), number) for names, use, width in forms for number, name in names[use][width].items()]
