"""Which loader a file belongs to, by its headers and then by its name. Where in doubt, a person is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.core.names import fold
from pipeline.core.parts import marks_part
from pipeline.definitions.references import Use, names_in
from pipeline.definitions.schema import FEDERATED_ID, ID_COLUMNS
from pipeline.formats.archives.unpacking import plain_name
from pipeline.formats.clean import clean_headers
from pipeline.formats.reading import Peek

LEAST_FIT = 0.6
# Fits that differ by less may be one template, to which a supplier has added a column.
_CLEAR_LEAD = 0.15

# Each header with its cells in the file's first rows. An empty cell is ''.
Columns = dict[str, list[str]]


def columns_of(found: Peek) -> Columns:
    """A file's first rows by their headers, without the columns that have neither a header nor a value."""
    names = found.names or next((cells for number, cells in found.grid if number == 0), [])
    rows = [cells for _, cells in found.data_rows]
    columns = {}
    for place, header in enumerate(clean_headers(names, Report())):
        values = [cells[place] if place < len(cells) else "" for cells in rows]
        if (names[place] or any(values)) and not marks_part(header):
            columns[header] = values
    return columns | {header: [""] * len(rows) for header in found.added if header not in columns}


def distinct_values(cells: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, cells)))


def ids_in(columns: Columns, rules: Context) -> list[str] | None:
    """What may be the ids of the first rows, as the loader would store them. None where a rule works them out."""
    written = names_in(rules.config, Use.COMPUTED) + names_in(rules.adapter, Use.COMPUTED)
    if rules.config.preprocessor or not rules.headers_giving([FEDERATED_ID]).isdisjoint(map(fold, written)):
        return None
    id_headers = rules.headers_giving(ID_COLUMNS)
    headers = [header for header in columns if fold(header) in id_headers] or list(columns)
    return [rules.config.id_prefix + cell for header in headers for cell in distinct_values(columns[header])]


@dataclass
class UsualFiles:
    """What a loader's files look like. `layouts` holds the headers of its recent files, the newest first."""

    rules: Context
    layouts: list[list[str]]
    filenames: list[str]

    @cached_property
    def named(self) -> set[str]:
        """The columns that its rules name, folded."""
        adapter = self.rules.adapter
        own = names_in(adapter, Use.TAKEN_FROM_FILE | Use.COMPUTED)
        return set(map(fold, [*own, *names_in(self.rules.config, Use.TAKEN_FROM_FILE)]))

    @cached_property
    def _targets(self) -> dict[str, str]:
        mappings = self.rules.adapter.column_mappings if self.rules.adapter else {}
        return {fold(header): fold(target) for header, target in mappings.items()}

    def _keys(self, headers: Sequence[str]) -> set[str]:
        """The names that headers are mapped to. A header and the one that it replaced so count as one."""
        return {self._targets.get(name, name) for name in map(fold, headers)}

    def fit(self, headers: Sequence[str]) -> float:
        """How well a file's headers fit, from 0 to 1, which is for the very columns of a recent file."""
        keys = self._keys(headers)
        fits = [0.0]
        for layout in map(self._keys, self.layouts or [self._expected(headers)]):
            fits.append(2 * len(keys & layout) / (len(keys) + len(layout) or 1))
            # Such as only the ids and the prices.
            fits.append(LEAST_FIT if len(keys) > 1 and keys <= layout else 0)
        return max(fits)

    def _expected(self, headers: Sequence[str]) -> list[str]:
        """The headers that the rules expect, for a loader that has had no file yet."""
        mappings = self.rules.config.federated_mappings
        labels = self.rules.vocabulary.labels()
        ids = [mappings[slug] for slug in ID_COLUMNS if slug in mappings]
        if not self._keys(ids) <= self._keys(headers) | set(self._targets.values()):
            return []
        understood = [header for header in headers if fold(header) in self.named or labels.slugs_for(header)]
        return [*self._targets, *understood]


@dataclass(frozen=True)
class Match:
    """The loader that a file belongs to, if that is clear. `rivals` are several that fit about equally well."""

    loader: int | None
    rivals: list[int]


def match(filename: str, fits: dict[int, float], usual: dict[int, UsualFiles]) -> Match:
    """The loader that fits best. Of several, the file's name must single one out, or one must fit exactly."""
    best = max(fits.values(), default=0)
    close = [key for key, fit in fits.items() if fit >= LEAST_FIT and best - fit < _CLEAR_LEAD]
    if len(close) < 2:
        return Match(next(iter(close), None), [])
    of_loaders = {key: _words(usual[key].rules.config.name) for key in close}
    of_files = {key: set.intersection(*map(_file_words, usual[key].filenames or [""])) for key in close}
    for known in (of_loaders, of_files):
        owners = [[key for key in close if word in known[key]] for word in _file_words(filename)]
        singled_out = {keys[0] for keys in owners if len(keys) == 1}
        if len(singled_out) == 1:
            return Match(singled_out.pop(), close)
    exact = [key for key in close if fits[key] == 1]
    return Match(exact[0], []) if len(exact) == 1 else Match(None, close)


def _file_words(filename: str) -> set[str]:
    return _words(PurePath(plain_name(filename)).stem)


def _words(name: str) -> set[str]:
    """The words of a name, without its numbers, which are mostly dates."""
    return set(re.findall(r"[^\W\d_]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
