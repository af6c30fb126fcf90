"""What a file's cells show about its notation. It only grows, so neither order nor chunk size matters."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import polars as pl

from pipeline.core.table import Kind, Table
from pipeline.values.cells import LONGEST_VALUE
from pipeline.values.dates import written_date
from pipeline.values.decimals import Readings, is_ambiguous, point_is_doubtful
from pipeline.values.measurements import quantity
from pipeline.values.numbers import amounts

_OTHER_DIGITS = list("23456789")
_NAMES_SOMETHING = r"[^-0-9.]"
# Two chunks are surveyed at once.
_COUNTING = Lock()
_LAST_ROW = 1000  # looking further would slow every large file
_NUMBER = r"^[-€$£ ]{0,3}[0-9][0-9.,]*(?: ?[€$£])?$"
_GROUPED = {".": r"[0-9],[0-9]{3}\.[0-9]", ",": r"[0-9]\.[0-9]{3},[0-9]"}
_CENTS = {".": r"^[^.,]+\.[0-9]{2}[^0-9.,]*$", ",": r"^[^.,]+,[0-9]{2}[^0-9.,]*$"}


@dataclass
class Evidence:
    """The marks, currencies, units and date orders that one column's cells have shown so far."""

    decimal_marks: set[str] = field(default_factory=set)  # of numbers that can be read one way only
    doubtful_marks: set[str] = field(default_factory=set)  # of those that can be read two ways
    currencies: set[str] = field(default_factory=set)
    units: set[str] = field(default_factory=set)
    date_separators: set[str] = field(default_factory=set)  # of dates that end in their year
    date_orders: set[str] = field(default_factory=set)  # such as `/DMY`, of dates that can be read one way only
    amounts: Counter[str] = field(default_factory=Counter)  # as `CurrencyRule.cells`
    is_counted: bool = False  # a later stage sees some of the same cells again
    is_stored: bool = False  # a column that only rules read as a number may hold anything, such as versions

    def add_numbers(self, raw: pl.Series, typed: pl.Series) -> None:
        """Notes marks and currencies. `typed` cells have a point in any file, so they show only a currency."""
        named = typed.filter(typed.str.contains(_NAMES_SOMETHING))
        counts = Counter({"": len(typed) - len(named)})
        for text in (raw, named):
            for shape, count in _shapes(text):
                if not (found := amounts(shape)):
                    if text is named and (measured := quantity(shape)) and measured.unit:
                        self.units.add(measured.unit.symbol)
                    continue
                currencies = sorted({amount.currency for amount in found if amount.currency})
                self.currencies.update(currencies)
                counts[" ".join(currencies)] += count
                if text is raw:
                    for amount in found:
                        self._add_marks(amount.readings)
        if not self.is_counted:
            with _COUNTING:
                self.amounts += counts

    def add_measurements(self, raw: pl.Series, typed: pl.Series, family: str) -> None:
        for text in (raw, typed.filter(typed.str.contains(_NAMES_SOMETHING))):
            for shape, _ in _shapes(text):
                if not (found := quantity(shape, family)):
                    continue
                if found.unit:
                    self.units.update(unit.symbol for unit in (found.unit, *found.larger_units))
                if text is raw:
                    self._add_marks(found.readings)

    def add_dates(self, text: pl.Series) -> None:
        distinct = text.unique()
        candidates = distinct.filter(distinct.str.contains(r"(?:^|\s)[0-9]{1,2}[-/.]\s*[0-9]{1,2}[-/.]"))
        # The time of day says nothing about the order, and would make every cell distinct. Nor does the year,
        # except on 29 February.
        shapes = candidates.str.replace(r"[0-2]?[0-9](?::[0-5][0-9]){1,2}", "0:00")
        any_year = shapes.str.replace(r"^(..[-/.]..[-/.])[1-9][0-9]{3}$", "${1}2000")
        shapes = shapes.zip_with(shapes.str.contains(r"^(?:29.02|02.29)"), any_year)
        for value in shapes.unique().to_list():
            written = written_date(value)
            if written and written.separator and written.readings:
                self.date_separators.add(written.separator)
                if len(written.readings) == 1:
                    self.date_orders.add(written.separator + min(written.readings))

    def dump(self) -> dict[str, Any]:
        dumped: dict[str, Any] = {name: sorted(found) for name, found in self._sets().items() if found}
        if self.currencies:
            dumped["amounts"] = dict(sorted(self.amounts.items()))
        return dumped | {"is_stored": self.is_stored} if dumped else {}

    def merge(self, dumped: Mapping[str, Any]) -> None:
        """Takes in the `dump` of what was seen of the whole column."""
        for name, found in self._sets().items():
            found.update(dumped.get(name, ()))
        self.is_stored |= dumped.get("is_stored", False)
        if "amounts" in dumped and not self.is_counted:
            self.amounts = Counter(dumped["amounts"])
            self.is_counted = True

    def learned(self) -> dict[str, Any]:
        """Like `dump`, but whole."""
        return {name: sorted(found) if isinstance(found, set) else found for name, found in vars(self).items()}

    def learn(self, learned: Mapping[str, Any]) -> None:
        """Adds what was `learned` elsewhere: before this stage, or from another of its chunks."""
        for name, found in self._sets().items():
            found.update(learned[name])
        self.is_stored |= learned["is_stored"]
        if not self.is_counted:
            self.amounts.update(learned["amounts"])
        self.is_counted |= learned["is_counted"]

    def _sets(self) -> dict[str, set[str]]:
        return {name: found for name, found in vars(self).items() if isinstance(found, set)}

    def _add_marks(self, found: Readings) -> None:
        if len(found) == 1:
            self.decimal_marks.update(found)
        elif is_ambiguous(found):
            self.doubtful_marks.add("." if point_is_doubtful(found) else ",")


def _shapes(text: pl.Series) -> list[tuple[str, int]]:
    """The distinct texts with 1 for each digit but 0, and how many cells have each. Their marks mean the same."""
    if text.is_empty():
        return []
    cell = pl.col("cell")
    distinct = text.to_frame("cell").filter(cell.str.len_chars() <= LONGEST_VALUE).group_by(cell).len()
    # A fraction's digits decide whether it is one, and the 2 of `m2` is a part of its unit.
    shape = cell.str.replace_many(_OTHER_DIGITS, ["1"] * 8)
    shape = pl.when(cell.str.contains("[/⁄]|[mMмМnt^][23]\\.?$")).then(cell).otherwise(shape)
    return distinct.group_by(shape).agg(pl.sum("len")).rows()


class LooseMarks:
    """The decimal marks in a file's first rows. Only prices in a column of nothing but numbers count."""

    def __init__(self, marks: Mapping[str, str] | None = None) -> None:
        self._marks = {header: set(found) for header, found in (marks or {}).items()}
        self._worded: set[str] = set()

    @property
    def agreed(self) -> str | None:
        """The mark, if all the columns that show one agree."""
        marks = set().union(*self._marks.values())
        return marks.pop() if len(marks) == 1 else None

    def survey(self, table: Table, delimiter: str | None) -> None:
        if not table.height or table.rows[0] > _LAST_ROW:
            return
        for header, column in table.slice(0, int((table.rows <= _LAST_ROW).sum())).columns.items():
            if header in self._worded:
                continue
            text = column.text.filter(column.is_kind(Kind.RAW)).drop_nulls()
            if not text.head(1).str.contains(_NUMBER).all() or not text.str.contains(_NUMBER).all():
                self._worded.add(header)
                self._marks.pop(header, None)
                continue
            for mark in set(".,") - self._marks.get(header, set()):
                # Among semicolons, `31.10` is as likely a code or a day.
                has_cents = mark == "," or delimiter == ","
                if text.str.contains(f"{_GROUPED[mark]}|{_CENTS[mark]}" if has_cents else _GROUPED[mark]).any():
                    self._marks.setdefault(header, set()).add(mark)

    def dump(self) -> dict[str, str]:
        return {header: "".join(sorted(found)) for header, found in sorted(self._marks.items())}
