"""The headers that a file has lost since its loader's last one, and which new header each is likely to be."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from pipeline.context.context import Context
from pipeline.context.mapping import new_names
from pipeline.core.currencies import USUAL_CODES
from pipeline.core.names import fold
from pipeline.suggest.dropped.matching import Columns, Habits, distinct_values
from pipeline.suggest.headers import clear_winner, name_score, plain

_NAME, _VALUES, _PLACE = "a similar name", "the same values", "the same place"
_WEIGHTS = {_NAME: 2, _VALUES: 2, _PLACE: 1}
_SIMILAR_NAME = 75
_SHORTEST_PART = 3
# Headers that differ in one of these are alike in every other way, and mean another amount.
_MEASURES = (
    [{"net", "netto", "ht", "excl", "ex", "exkl"}, {"gross", "brutto", "bruto", "ttc", "incl", "inc", "inkl"}],
    [{code.lower()} for code in USUAL_CODES],
)


@dataclass(frozen=True)
class LostHeader:
    header: str
    candidates: list[str]
    proposal: str | None
    reasons: list[str]


def lost_headers(before: Columns, now: Columns, habits: Habits, rules: Context) -> list[LostHeader]:
    """`rules` have an adapter. A column that they made no use of is not missed."""
    old_names, names = new_names(before, rules), new_names(now, rules)
    present, supplied = set(map(fold, now)), set(map(fold, names.values()))
    familiar = {fold(header) for header in before} | habits.named
    new = [header for header in now if fold(header) not in familiar]
    lost = [
        header
        for header in before
        if fold(header) not in present and fold(old_names.get(header, header)) not in supplied
        if fold(header) in habits.named or old_names.get(header) in rules.attributes.titles
    ]
    if not new:
        return []
    reasons = {(old, header): _reasons(old, header, before, now) for old in lost for header in new}
    # Only the values tell a renamed column from another one: `Height` is not the new `Weight`.
    scores = {pair: sum(map(_WEIGHTS.__getitem__, found)) for pair, found in reasons.items() if _VALUES in found}
    heirs = {old: clear_winner({header: scores.get((old, header), 0) for header in new}) for old in lost}
    forebears = {header: clear_winner({old: scores.get((old, header), 0) for old in lost}) for header in new}
    return [
        LostHeader(old, new, heir, reasons[old, heir])
        if heir and forebears[heir] == old
        else LostHeader(old, new, None, [])
        for old, heir in heirs.items()
    ]


def _reasons(old: str, new: str, before: Columns, now: Columns) -> list[str]:
    if _are_other_amounts(old, new):
        return []
    old_values, values = distinct_values(before[old]), distinct_values(now[new])
    if old_values and values and _is_numeric(old_values) != _is_numeric(values) and plain(old) != plain(new):
        return []
    holds = {
        _NAME: _are_similar(plain(old), plain(new)),
        _VALUES: _have_same_values(old, new, before, now),
        _PLACE: _place(old, before, now) == _place(new, now, before),
    }
    return [reason for reason, is_so in holds.items() if is_so]


def _have_same_values(old: str, new: str, before: Columns, now: Columns) -> bool:
    """In half of the rows that both files have. Where rows cannot be paired, in half of the distinct values."""
    key = _pairing_column(before, now)
    if key is None:
        old_values, values = (set(distinct_values(cells)) for cells in (before[old], now[new]))
        shared = len(old_values & values)
        return shared > 0 and 2 * shared >= min(len(old_values), len(values))
    earlier = dict(zip(before[key], before[old], strict=False))
    pairs = [(earlier[row], cell) for row, cell in zip(now[key], now[new], strict=True) if row and earlier.get(row)]
    return bool(pairs) and 2 * sum(was == cell for was, cell in pairs) >= len(pairs)


def _pairing_column(before: Columns, now: Columns) -> str | None:
    """The first that both files have, that tells rows apart and that has a value in common."""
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


def _are_similar(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    is_part = len(shorter) >= _SHORTEST_PART and shorter in longer
    return is_part or bool(name_score(one, {other})) or (bool(shorter) and fuzz.ratio(one, other) >= _SIMILAR_NAME)


def _is_numeric(values: list[str]) -> bool:
    """Whether most are mostly digits, as prices, dates and measurements are."""
    return 2 * sum(2 * sum(map(str.isdigit, value)) >= len(plain(value)) > 0 for value in values) > len(values)


def _place(header: str, columns: Columns, others: Columns) -> tuple[str, int]:
    """Counted from the last column before it that both files have, so that one added elsewhere does not move it."""
    shared, earlier = set(map(fold, others)), list(map(fold, columns))[: list(columns).index(header)]
    return next(((name, gap) for gap, name in enumerate(reversed(earlier)) if name in shared), ("", len(earlier)))
