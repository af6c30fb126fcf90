"""The headers that a file has lost, which new header each is likely to be, and the rules that then read both."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.context.context import Context
from pipeline.context.mapping import new_names
from pipeline.core.currencies import USUAL_CODES
from pipeline.core.names import fold
from pipeline.core.units import UNITS, unit_in_header
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.builder import write_column
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, references
from pipeline.expressions import columns_named
from pipeline.suggest.dropped.matching import Columns, UsualFiles, distinct_values
from pipeline.suggest.headers import clear_pairs, likeness, plain

_NAME, _VALUES, _PLACE = "a similar name", "the same values", "the same place"
_WEIGHTS = {_NAME: 2, _VALUES: 2, _PLACE: 1}
# Headers that differ in one of these are alike in every other way, and mean another amount.
_MEASURES = (
    [{"net", "netto", "ht", "excl", "ex", "exkl"}, {"gross", "brutto", "bruto", "ttc", "incl", "inc", "inkl"}],
    [{code.lower()} for code in USUAL_CODES],
)
_EXPRESSION_KEYS = {"when", "conditional", "default", "value"}
_PLACEHOLDER = re.compile(r'\{"(?:[^"\\]|\\.)+"\}|\{(?!\s)[^{}]+\}')


@dataclass(frozen=True)
class LostHeader:
    """A header of the last file that this one lacks, with the new headers that it may have become."""

    header: str
    candidates: list[str]
    proposal: str | None
    reasons: list[str]


def lost_headers(before: Columns, now: Columns, usual: UsualFiles, rules: Context) -> list[LostHeader]:
    """The used headers that are gone, where the file has new ones. `rules` must have an adapter."""
    familiar = set(map(fold, before)) | usual.named
    new = [header for header in now if fold(header) not in familiar]
    if not new:
        return []
    lost = _missed(before, now, usual, rules)
    reasons = {(old, header): _reasons(old, header, before, now) for old in lost for header in new}
    # Only the values tell a renamed column from another one: `Height` is not the new `Weight`.
    scores = {pair: sum(_WEIGHTS[reason] for reason in found) for pair, found in reasons.items() if _VALUES in found}
    proposals = clear_pairs(scores)
    return [LostHeader(old, new, proposals.get(old), reasons.get((old, proposals.get(old, "")), [])) for old in lost]


def _missed(before: Columns, now: Columns, usual: UsualFiles, rules: Context) -> list[str]:
    """The earlier headers that the rules made use of, and that no column of the new file stands in for."""
    old_names = new_names(before, rules)
    present = set(map(fold, now))
    supplied = set(map(fold, new_names(now, rules).values()))
    used = [old for old in before if fold(old) in usual.named or old_names.get(old) in rules.attributes.titles]
    return [old for old in used if fold(old) not in present and fold(old_names.get(old, old)) not in supplied]


def _reasons(old: str, new: str, before: Columns, now: Columns) -> list[str]:
    """What speaks for one header being another's new name, in the words that a page shows."""
    if _are_other_amounts(old, new):
        return []
    old_values, values = distinct_values(before[old]), distinct_values(now[new])
    if old_values and values and _is_numeric(old_values) != _is_numeric(values) and plain(old) != plain(new):
        return []
    holds = {
        _NAME: bool(likeness(old, new)),
        _VALUES: _have_same_values(old, new, before, now),
        _PLACE: _place(old, before, now) == _place(new, now, before),
    }
    return [reason for reason, is_so in holds.items() if is_so]


def _have_same_values(old: str, new: str, before: Columns, now: Columns) -> bool:
    """Whether two columns agree in half of their rows or, where rows cannot be paired, of their values."""
    key = _pairing_column(before, now)
    if key is None:
        old_values, values = (set(distinct_values(cells)) for cells in (before[old], now[new]))
        shared = len(old_values & values)
        return shared > 0 and 2 * shared >= min(len(old_values), len(values))
    earlier = dict(zip(before[key], before[old], strict=False))
    pairs = [(earlier[row], cell) for row, cell in zip(now[key], now[new], strict=True) if row and earlier.get(row)]
    return bool(pairs) and 2 * sum(was == cell for was, cell in pairs) >= len(pairs)


def _pairing_column(before: Columns, now: Columns) -> str | None:
    """The first column that both files have, that tells rows apart and that has a value in common."""
    for header in (header for header in before if header in now):
        cells = list(filter(None, before[header]))
        if len(set(cells)) == len(cells) and not set(cells).isdisjoint(now[header]):
            return header
    return None


def _are_other_amounts(*headers: str) -> bool:
    words = [set(re.findall("[a-z]+", header.lower())) for header in headers]
    for kinds in _MEASURES:
        one, other = ([kind for kind in kinds if kind & own] for own in words)
        if one and other and one != other:
            return True
    return False


def _is_numeric(values: list[str]) -> bool:
    """Whether most values are mostly digits, as prices, dates and measurements are."""
    numeric = [value for value in values if 0 < len(plain(value)) <= 2 * sum(map(str.isdigit, value))]
    return 2 * len(numeric) > len(values)


def _place(header: str, columns: Columns, others: Columns) -> tuple[str, int]:
    """A column's place, counted from the last one before it that both files have. One added elsewhere moves nothing."""
    shared = set(map(fold, others))
    earlier = list(map(fold, columns))[: list(columns).index(header)]
    return next(((name, gap) for gap, name in enumerate(reversed(earlier)) if name in shared), ("", len(earlier)))


class Remapping:
    """Rewrites rules for `renames`, each old header's new one. A rule then names what both headers become."""

    def __init__(self, rules: Context, renames: Mapping[str, str]) -> None:
        self._rules = rules
        self._renames = renames
        self._names = new_names(renames, rules)
        self._common = {fold(old): name for old, name in self._names.items() if fold(old) != fold(name)}

    def adapter(self) -> AdapterDefinition:
        adapter = self._rules.rules
        rules = self._with_common_names(adapter, Use.READ | Use.COMPUTED)
        rules["columnMappings"] = adapter.column_mappings | {self._renames[old]: to for old, to in self._names.items()}
        ignored = [new for old, new in self._renames.items() if old not in self._names]
        rules["ignoredColumns"] = adapter.ignored_columns + ignored
        rules["defaults"] = {self._name(key): value for key, value in adapter.defaults.items()}
        rules["valueMappings"] = {}
        for key, values in adapter.value_mappings.items():
            rules["valueMappings"].setdefault(self._name(key), {}).update(values)
        units = {new: unit for old, new in self._renames.items() if (unit := self.unit_of(old, new))}
        rules["source"] = adapter.source.dump() | {"units": adapter.source.units | units}
        return AdapterDefinition.parse(rules)

    def config(self, config: LoaderDefinition) -> LoaderDefinition:
        mappings = {target: self._name(source) for target, source in config.federated_mappings.items()}
        # Under its common name, a column that is mapped and then removed would take the mapped copy with it.
        removed = [name if self._name(name) in mappings else self._name(name) for name in config.properties_to_remove]
        rules = self._with_common_names(config, Use.READ | Use.STEERING)
        return LoaderDefinition.parse(rules | {"federatedMappings": mappings, "propertiesToRemove": removed})

    def unit_of(self, old: str, new: str) -> str | None:
        """The unit of a measurement's bare numbers: the new header's own, or else the old header's."""
        name = self._names.get(old, old)
        labels = self._rules.attributes
        copies = [to for to, source in self._rules.config.federated_mappings.items() if fold(source) == fold(old)]
        props = (labels.live(slug) for target in (name, *copies) for slug in labels.slugs_for(target))
        family = next((UNITS[prop.unit].family for prop in props if prop and prop.unit), None)
        if family is None:
            return None
        stated = {fold(header): UNITS[symbol] for header, symbol in self._rules.source.units.items()}
        known = stated.get(fold(old)) or stated.get(fold(name)) or unit_in_header(old, family)
        return (unit_in_header(new, family) or known).symbol if known else None

    def _name(self, column: str) -> str:
        return self._common.get(fold(column), column)

    def _placeholder(self, found: re.Match[str]) -> str:
        names = columns_named(found[0])
        return write_column(self._name(names[0])) if names and fold(names[0]) in self._common else found[0]

    def _with_common_names(self, definition: AdapterDefinition | LoaderDefinition, uses: Use) -> dict[str, Any]:
        """A definition's dump, with the old headers replaced wherever it names them for one of these uses."""
        dumped = definition.dump()
        for *parents, key in {reference.path for reference in references(definition, uses)}:
            rule: Any = dumped
            for parent in parents:
                rule = rule[parent]
            if key in _EXPRESSION_KEYS:
                rule[key] = _PLACEHOLDER.sub(self._placeholder, rule[key])
            elif isinstance(rule[key], list):
                rule[key] = list(map(self._name, rule[key]))
            else:
                rule[key] = self._name(rule[key])
        return dumped
