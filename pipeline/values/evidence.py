"""What a column's cells show about its notation. It only grows, so neither order nor chunk size matters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from pipeline.values.cells import LONGEST_VALUE
from pipeline.values.dates import written_date
from pipeline.values.decimals import Readings, is_ambiguous, point_is_doubtful
from pipeline.values.measurements import quantity
from pipeline.values.numbers import amounts

_OTHER_DIGITS = list("23456789")


@dataclass
class Evidence:
    decimal_marks: set[str] = field(default_factory=set)  # of numbers that can be read one way only
    doubtful_marks: set[str] = field(default_factory=set)  # of those that can be read two ways
    currencies: set[str] = field(default_factory=set)
    date_separators: set[str] = field(default_factory=set)  # of dates that end in their year
    date_orders: set[str] = field(default_factory=set)  # such as `/DMY`, of dates that can be read one way only

    def add_numbers(self, text: pl.Series) -> None:
        for shape in _shapes(text):
            for amount in amounts(shape):
                self._add_marks(amount.readings)
                if amount.currency:
                    self.currencies.add(amount.currency)

    def add_measurements(self, text: pl.Series) -> None:
        for shape in _shapes(text):
            if found := quantity(shape):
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

    def dump(self) -> dict[str, list[str]]:
        return {name: sorted(found) for name, found in vars(self).items() if found}

    def merge(self, dumped: Mapping[str, Iterable[str]]) -> None:
        for name, found in vars(self).items():
            found.update(dumped.get(name, ()))

    def _add_marks(self, found: Readings) -> None:
        if len(found) == 1:
            self.decimal_marks.update(found)
        elif is_ambiguous(found):
            self.doubtful_marks.add("." if point_is_doubtful(found) else ",")


def _shapes(text: pl.Series) -> list[str]:
    """The distinct texts, with 1 for each digit but 0. Few are left, and their marks mean the same."""
    distinct = pl.first().filter(pl.first().str.len_chars() <= LONGEST_VALUE).unique()
    shapes = distinct.str.replace_many(_OTHER_DIGITS, ["1"] * len(_OTHER_DIGITS)).unique()
    return text.to_frame().select(shapes).to_series().to_list()
