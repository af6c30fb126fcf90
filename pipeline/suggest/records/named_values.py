"""Finds the lists whose entries each name a value, and writes a selector for every name."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.core.names import CURRENCY_HEADER, caseless, fold
from pipeline.core.selectors import parse_selector, written_test
from pipeline.formats.nested.cells import texts_of
from pipeline.formats.nested.entries import ListEntry, enclosing_paths
from pipeline.formats.nested.numbered import add_numbered_list, naming_list
from pipeline.suggest.proposals import words
from pipeline.suggest.records.names import own_name, words_in

# Each is matched with a field's words, joined by spaces. The earlier pattern is the better field.
_NAMING = (
    "(?:attribute |feature |param |parameter |property |spec |option |trait |f|ft )?(?:name|nazwa|nom|key)",
    "label|title|attribute|param|parameter|property|feature|bezeichnung|(?:attribute )?code|trait type",
)
_SORTING = ("(?:.* )?(?:purpose|role|rel)", "(?:.* )?(?:type|typ|kind)", "(?:xml )?(?:lang|language|locale)")
_LAST_RESORTS = ("country", "(?:.* )?currency(?: code)?")
_VALUES = (
    "(?:.* |f)?values?|val|wert|valeur|text|options?",
    "(?:.* )?amount|price|preis",
    "(?:mime )?source|href|url|src",
)
_QUALIFYING = "lower bound|(?:min |minimum |from )?(?:quantity|qty)|section name|group|service|region|territory|unit"
_LABEL_WORDS = {"value", "values", "fvalue", "amount", "source", "href", "url", "src", "text"}
_SAID = {"mime": "media"}
_FIRST_NUMBERED = re.compile(r"(.*[^\W\d])1")
# What a shop names the one option of a product that has none.
_NO_OPTION = "Default Title"
_MOST_SELECTORS = 300
_LONGEST_NAME = 100
_ENOUGH_TO_REPEAT = 50
_MOSTLY = 0.9


class NamedValues(NamedTuple):
    """Selectors with their labels, and the plain columns whose values they give."""

    selectors: dict[str, str]
    replaced: list[str]


@dataclass
class _NamedList:
    """A list whose entries tell by `key` what their `value` is. Both are columns."""

    path: str
    by_row: list[list[ListEntry]]
    fields: list[str]
    key: str
    value: str
    has_names: bool  # as `Color` is one. `net_list` and `de` only sort values of one kind.

    def selectors(self) -> Iterator[tuple[str, str, int]]:
        """Each selector with its label, and how many entries it picks."""
        for name, by_row in self._by_name().items():
            entries = [entry for found in by_row for entry in found]
            if {text for entry in entries for text in entry.texts(self.value)} <= {"", _NO_OPTION}:
                continue
            fields = self._qualifiers(by_row, entries)
            for texts, count in Counter(_texts(entry, fields) for entry in entries).items():
                tests = [(self.key, name), *zip(fields, texts, strict=True)]
                brackets = "".join(written_test(field.removeprefix(f"{self.path}."), text) for field, text in tests)
                yield self.path + brackets + self.value.removeprefix(self.path), self._label(tests), count

    def _by_name(self) -> dict[str, list[list[ListEntry]]]:
        """Each name's entries in each row. Spellings are one name, unless a row has both."""
        rows = [[(_text(entry, self.key), entry) for entry in entries] for entries in self.by_row]
        spellings = (Counter(map(caseless, {name for name, _ in row})) for row in rows)
        distinct = {name for counts in spellings for name, count in counts.items() if count > 1}
        usual: dict[str, str] = {}
        found: dict[str, dict[int, list[ListEntry]]] = {}
        for place, row in enumerate(rows):
            for name, entry in row:
                if name and len(name) <= _LONGEST_NAME:
                    spelled = name if caseless(name) in distinct else usual.setdefault(caseless(name), name)
                    found.setdefault(spelled, {}).setdefault(place, []).append(entry)
        return {name: list(by_row.values()) for name, by_row in found.items()}

    def _qualifiers(self, by_row: list[list[ListEntry]], entries: list[ListEntry]) -> list[str]:
        """The further fields to test: a currency, and what tells apart one row's entries of one name."""
        others = [field for field in self.fields if field not in (self.key, self.value)]
        everywhere = [field for field in others if all(_text(entry, field) for entry in entries)]
        chosen = [field for field in everywhere if CURRENCY_HEADER.search(field)][:1]

        def told_apart(fields: list[str]) -> int:
            return sum(len({_texts(entry, fields) for entry in found}) for found in by_row)

        for field in everywhere:
            if _field_like((*_SORTING, _QUALIFYING), [field]) and told_apart([*chosen, field]) > told_apart(chosen):
                chosen.append(field)
        return chosen

    def _label(self, tests: list[tuple[str, str]]) -> str:
        """`Color`, or `net_list price EUR`."""
        (_, name), *others = tests
        qualifiers = [f"from {text}" if text.isdigit() else text for _, text in others]
        if self.has_names:
            return " ".join([name, *qualifiers])
        of_list, of_value = words_in(own_name(self.path)), words_in(own_name(self.value))
        subject = [word for word in dict.fromkeys([*of_list, *of_value]) if word not in _LABEL_WORDS]
        subject = [_SAID.get(word, word) for word in subject if word not in ("article", "product")] or of_list
        is_kind = _field_like(_SORTING[:2], [self.key])
        return " ".join([name.partition("/")[0], *subject, *qualifiers] if is_kind else [*subject, name, *qualifiers])


def named_values(records: list[ListEntry], id_column: str | None) -> NamedValues:
    """The selectors for all such lists, the most often filled if they are too many."""
    numbered = _add_numbered_lists(records)
    row_paths = enclosing_paths(id_column or "")
    paths = dict.fromkeys(entries[0].path for record in records for entries in record.lists.values())
    namers = {fold(naming_list(path)) for path in numbered}
    found: list[tuple[str, str, int]] = []
    taken = {path for path in paths if fold(path) in namers}
    for path in paths:
        if path in row_paths or not taken.isdisjoint([path, *enclosing_paths(path)]):
            continue
        if named := _named_list(path, _by_row(path, records, row_paths)):
            found += [one for one in named.selectors() if parse_selector(one[0])]
            taken.add(path)
    kept = {selector for selector, *_ in sorted(found, key=lambda one: -one[2])[:_MOST_SELECTORS]}
    columns = dict.fromkeys(column for record in records for column in record.values)
    replaced = [
        column
        for column in columns
        if not taken.isdisjoint([column, *enclosing_paths(column)]) or column.rstrip("0123456789") in numbered
    ]
    return NamedValues({selector: label for selector, label, _ in found if selector in kept}, replaced)


def _add_numbered_lists(records: list[ListEntry]) -> set[str]:
    """Returns the paths of the lists that were made of numbered fields."""
    columns = {column for record in records for column in record.values}
    made = set()
    for path in sorted(match[1] for match in map(_FIRST_NUMBERED.fullmatch, columns) if match):
        if not any(fold(path) in record.lists for record in records):
            for record in records:
                add_numbered_list(record, path)
            made |= {path for record in records if fold(path) in record.lists}
    return made


def _by_row(path: str, records: list[ListEntry], row_paths: list[str]) -> list[list[ListEntry]]:
    """A list's entries, apart for each record or variant that has any."""
    around = [outer for outer in row_paths if path.startswith(f"{outer}.")]
    owners = [one for record in records for one in record.lists.get(fold(around[-1]), ())] if around else records
    return [entries for owner in owners if (entries := owner.lists.get(fold(path)))]


def _named_list(path: str, by_row: list[list[ListEntry]]) -> _NamedList | None:
    entries = [entry for found in by_row for entry in found]
    counts = Counter(column for entry in entries for column in entry.values)
    fields = [column for column in counts if column.rpartition(".")[0] == path]
    usual = [field for field in fields if counts[field] >= _MOSTLY * len(entries)]
    if not usual:
        return None
    repeats = any(len(found) > 1 or found[0].in_array for found in by_row)
    has_text = path in counts and any(_text(entry, path) for entry in entries)
    key = _field_like(_NAMING, usual)
    value = path if has_text else _field_like(_VALUES[:1], [field for field in fields if field != key])
    has_names = bool(key and value)
    if not has_names:
        key = _field_like((*_SORTING, *_LAST_RESORTS) if repeats else _SORTING[:2], usual)
        key = key or (_field_like(_NAMING[:1], usual) if repeats else None)
        values = _VALUES if key and _field_like(_SORTING, [key]) else _VALUES[:2]
        value = path if has_text else _field_like(values, [field for field in fields if field != key])
    if not key or not value:
        return _by_its_values(path, by_row, fields, [*usual, path] if has_text else usual) if repeats else None
    names = {_text(entry, key) for entry in entries}
    # Reviews have a title and a text too, but no title comes twice.
    if len(entries) >= _ENOUGH_TO_REPEAT and len(names) > len(entries) / 2 and len(by_row) >= _ENOUGH_TO_REPEAT / 2:
        return None
    # `<title type="text">` is the title.
    if has_text and not has_names and not repeats and len(names) == 1:
        return None
    return _NamedList(path, by_row, fields, key, value, has_names)


def _by_its_values(path: str, by_row: list[list[ListEntry]], fields: list[str], usual: list[str]) -> _NamedList | None:
    """In any language: pairs whose first is a word that comes once in a row, and with other values in other rows."""
    pair = [field for field in usual if not words.UNIT.within(own_name(field))]
    if len(pair) != 2:
        return None
    key, value = pair
    names = [[_text(entry, key) for entry in found] for found in by_row]
    distinct = {name for of_row in names for name in of_row}
    pairs = {(_text(entry, key), _text(entry, value)) for found in by_row for entry in found}
    are_words = all(any(map(str.isalpha, name)) and "://" not in name for name in distinct)
    comes_once = sum(len(set(of_row)) == len(of_row) for of_row in names) >= _MOSTLY * len(names)
    if not (are_words and comes_once and len(distinct) < len(pairs)) or 3 * len(distinct) > 2 * sum(map(len, names)):
        return None
    return _NamedList(path, by_row, fields, key, value, has_names=words.NAME.within(own_name(key)))


def _field_like(patterns: tuple[str, ...], fields: list[str]) -> str | None:
    spelled = {field: " ".join(words_in(own_name(field))) for field in fields}
    return next((field for pattern in patterns for field in fields if re.fullmatch(pattern, spelled[field])), None)


def _text(entry: ListEntry, column: str) -> str:
    return next(iter(texts_of(entry.values.get(column))), "")


def _texts(entry: ListEntry, columns: list[str]) -> tuple[str, ...]:
    return tuple(_text(entry, column) for column in columns)
