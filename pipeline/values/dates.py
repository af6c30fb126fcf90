"""Dates, and how a column settles whether the day or the month comes first."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from pipeline.core.issues import Remedy
from pipeline.core.table import only
from pipeline.values.cells import LONGEST_VALUE, OR_EMPTY_VALUES, Parser, Unreadable, in_plain_digits
from pipeline.values.months import MONTHS, is_weekday, months_named

_ORDER_NAMES = {"DMY": "day", "MDY": "month"}
_OTHER_ORDER = {"DMY": "MDY", "MDY": "DMY"}
_EXCEL_EPOCH = date(1899, 12, 30)
_DAYS_UNTIL_1904 = 1462
_FIRST_POSIX_YEAR = 69

_ZONE = r"(?: ?(?:Z|[A-Z]{3,4}))?(?: ?[-+]\d\d?(?::?\d\d)?)?"
_CLOCK = r"[0-2]?\d:[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?(?: ?[AP]\.?M\.?)?|[01]?\d ?[AP]M"
_TIME = rf"(?:(?:T|,? | at )(?:{_CLOCK}){_ZONE}|T\d{{4}}(?:\d\d)?{_ZONE}|Z)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_WORD = "[A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ]"
_OTHER_WEEKDAY = re.compile(rf"({_WORD}+(?:-feira)?)\.?,? (?:den |le |d\. )?(?=[0-9])")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.?[º°]|-го)?"
# Irish has months of two words.
_MONTH = rf"(?P<month>{_WORD}{{3,12}}(?: F[óÓo]mhair)?)\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WORD_FOR_YEAR = r"(?: ?(?:[грr]|года?|року|roku))?\.?"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(_WEEKDAY + text + _TIME, re.ASCII | re.IGNORECASE)


_EITHER_ORDER = _pattern(rf"(?P<first>\d\d?)(?P<by>[-/.]) ?(?P<second>\d\d?)(?P=by) ?{_YEAR}{_WORD_FOR_YEAR}")
_ONE_ORDER = (
    _pattern(r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d\d?|[a-z]{3,9})(?P=by)(?P<day>\d\d?)"),
    _pattern(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"),
    _pattern(rf"{_DAY}\.?[-/ ]?(?:de |of |ta['’] ?)?{_MONTH},?[-/ ]?(?:del? )?{_YEAR}{_WORD_FOR_YEAR}"),
    _pattern(rf"{_MONTH}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}"),
    # Hungarian and Lithuanian, then Latvian.
    _pattern(rf"(?P<year>\d{{4}})(?:\. ?| m\. | ){_MONTH} ?(?P<day>\d\d?)(?:\.| d\.)?"),
    _pattern(rf"(?P<year>\d{{4}})\. ?(?:gada|g\.) (?P<day>\d\d?)\. ?{_MONTH}"),
)
_EXCEL_DAYS = re.compile(r"([1-9]\d{4})(?:[.,]\d+)?", re.ASCII)


@dataclass(frozen=True)
class WrittenDate:
    """The day that a text means under each order that fits it. Only `04/05/2026` and its like have a separator."""

    readings: dict[str, date]
    separator: str | None = None
    months: tuple[int, ...] = ()  # where its month's name means several


def written_date(text: str) -> WrittenDate | None:
    """What a text can mean as a date. None if it is not shaped like one; no readings if there is no such day."""
    if len(text) > LONGEST_VALUE:
        return None
    text = " ".join(in_plain_digits(text).split())
    if written := _written_date(text):
        return written
    weekday = _OTHER_WEEKDAY.match(text)
    if not weekday or _EXCEL_DAYS.fullmatch(rest := text[weekday.end() :]):
        return None
    written = _written_date(rest)
    return written if written and is_weekday(weekday[1]) else None


def _written_date(text: str) -> WrittenDate | None:
    if match := _EITHER_ORDER.fullmatch(text):
        first, separator, second, year = match.groups()
        days = {"DMY": _day(year, second, first), "MDY": _day(year, first, second)}
        return WrittenDate({order: day for order, day in days.items() if day}, separator)
    if match := _EXCEL_DAYS.fullmatch(text):
        return WrittenDate(dict.fromkeys(_ORDER_NAMES, _EXCEL_EPOCH + timedelta(int(match[1]))))
    for pattern in _ONE_ORDER:
        match = pattern.fullmatch(text)
        if not match:
            continue
        months = [int(match["month"])] if match["month"].isdigit() else months_named(match["month"])
        if len(months) > 1:
            return WrittenDate({}, months=tuple(months))
        if months:
            day = _day(match["year"], str(months[0]), match["day"])
            return WrittenDate(dict.fromkeys(_ORDER_NAMES, day) if day else {})
    return None


def counted_from_1904(text: pl.Series) -> pl.Series:
    """The dates that a 1904 workbook's day counts stand for, and null for other texts."""
    days = text.str.extract(f"^{_EXCEL_DAYS.pattern}$").cast(pl.Int32, strict=False) + _DAYS_UNTIL_1904
    return pl.select(pl.lit(_EXCEL_EPOCH) + pl.duration(days=pl.lit(days))).to_series().cast(pl.String)


def _day(year: str, month: str, day: str) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 1900 if number >= _FIRST_POSIX_YEAR else 2000
    try:
        found = date(number, int(month), int(day))
    except ValueError:
        return None
    return found if found.year >= 1000 else None


class DateParser(Parser):
    """Reads a column's dates, in the order that the setting or the column's other dates establish."""

    # Leaves 29 February to `parse_plain`.
    settled = (
        "^[1-9][0-9]{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
        "|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)$"
    )

    def __init__(self, setting: str | None = None, seen: frozenset[str] = frozenset()) -> None:
        """`seen` holds the separator and order, such as `/DMY`, of the cells that can be read one way only."""
        self._setting = setting
        self._seen = seen

    def order(self, separator: str) -> str | None:
        """The order in which dates with this separator are read when both would fit."""
        seen = [order for order in _ORDER_NAMES if separator + order in self._seen]
        if self._setting:
            return self._setting if self._setting in seen or not seen else None
        if not seen and separator == ".":
            return "DMY"
        return seen[0] if len(seen) == 1 else None

    def parse(self, text: str) -> str:
        written = written_date(text)
        if written is None:
            raise Unreadable(f"is not a date. Write it like 2026-03-30{OR_EMPTY_VALUES}.")
        if written.months:
            either = " or ".join(MONTHS[month - 1] for month in written.months)
            raise Unreadable(f"could be in {either}, depending on its language. Write the month as a number.")
        days = written.readings
        if not days:
            raise Unreadable("is not a day in the calendar. Check its day, month and year.")
        if self._setting and self._setting not in days:
            raise Unreadable(
                f"does not have the {_ORDER_NAMES[self._setting]} first, as the source settings say. "
                "Mend the cell, or change the date order (dateOrder).",
                self._remedy,
            )
        if len(set(days.values())) == 1:
            return min(days.values()).isoformat()
        separator = written.separator or ""
        if order := self.order(separator):
            return days[order].isoformat()
        either = " or ".join(f"{day.day} {MONTHS[day.month - 1]}" for day in days.values())
        if self._setting:
            raise Unreadable(
                f"could be {either}, as its column's other dates are not written as the source settings say. "
                "Mend them, or change the date order (dateOrder).",
                self._remedy,
            )
        cause = ", as its column has dates in both orders" if f"{separator}DMY" in self._seen else ""
        raise Unreadable(
            f"could be {either}{cause}. Set the date order (dateOrder) in the source settings.", self._remedy
        )

    @property
    def _remedy(self) -> Remedy:
        """The other order than the one that is set, or an open choice."""
        return Remedy("dateOrder", _OTHER_ORDER.get(self._setting or ""))

    def parse_plain(self, text: pl.Series) -> pl.Series:
        iso = text.str.extract(r"^([1-9][0-9]{3}-[0-9]{2}-[0-9]{2})(?:[T ][0-2][0-9](?::[0-5][0-9]){1,2}Z?)?$")
        for separator in "./-":
            if order := self.order(separator):
                shape = rf"^([0-9]{{2}})[{separator}]([0-9]{{2}})[{separator}]([1-9][0-9]{{3}})$"
                turned = text.str.replace(shape, "$3-$2-$1" if order == "DMY" else "$3-$1-$2")
                iso = turned.zip_with(turned != text, iso)
        return only(iso, iso.str.to_date("%Y-%m-%d", strict=False).is_not_null())
