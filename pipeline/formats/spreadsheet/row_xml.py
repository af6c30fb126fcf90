"""An xlsx's rows as XML, made a column at a time. XlsxWriter makes them a cell at a time, which is far slower."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from string import ascii_uppercase

import polars as pl

from pipeline.core.currencies import is_currency
from pipeline.core.table import distinct_texts, map_distinct, only
from pipeline.core.units import find_unit
from pipeline.formats.grid import Cells, Layout

EXACT_DIGITS = 15  # all that a spreadsheet's number holds

_NUMBER = re.compile(
    r"(?P<number>-?(?P<whole>[0-9]+)(?:\.(?P<decimals>[0-9]+))?(?P<exponent>E\+[0-9]{2,3})?)"
    r"(?:(?P<percent>%)| (?P<label>.+))?"
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?P<time>T[0-9]{2}:[0-9]{2}:[0-9]{2})?")
# What XML cannot hold, and an underscore that could start an escape.
_UNWRITABLE, _LIKE_AN_ESCAPE = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", "x[0-9A-Fa-f]{4}"
_NEEDS_ESCAPE = re.compile(f"{_UNWRITABLE}|_(?={_LIKE_AN_ESCAPE})")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_FIRST_YEAR = 1905  # that both ways of counting days can hold
_DAY_0, _DAY_0_FROM_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)


@dataclass
class RowXml:
    """Writes one sheet's rows. `style` gives the number of the workbook's style that has these properties."""

    layout: Layout
    style: Callable[..., str]

    def of(self, cells: Cells, first_row: int, styles: list[str | None]) -> pl.Expr:
        """The rows, for any thread to work out `as_bytes`. `styles` has each column's own style, as far as it goes."""
        rows = pl.int_range(first_row, first_row + cells.texts.height, eager=True).cast(pl.String)
        columns = []
        for place, text in enumerate(cells.texts):
            style = pl.lit(styles[place] if place < len(styles) else None, pl.String)
            columns.append(self._cells(f'<c r="{column_letters(place)}' + pl.lit(rows) + '"', text, cells, style))
        return pl.concat_str('<row r="' + pl.lit(rows) + '">', *columns, pl.lit("</row>"), ignore_nulls=True)

    def _cells(self, opening: pl.Expr, text: pl.Series, cells: Cells, style: pl.Expr) -> pl.Expr:
        rest = _as_text(text)
        if text.name in cells.is_number:
            numbers, number_styles = self._numbers(only(text, cells.is_number[text.name]))
            rest = pl.coalesce("><v>" + pl.lit(numbers) + "</v></c>", rest)
            style = pl.coalesce(pl.lit(number_styles), style)
        if text.name in cells.fills:
            fills = pl.lit(
                map_distinct(cells.fills[text.name].cast(pl.String), lambda color: self.style(bg_color=color))
            )
            rest = pl.coalesce(rest, pl.when(fills.is_not_null()).then(pl.lit("/>")))
            style = pl.coalesce(fills, style)
        return pl.concat_str(opening, (' s="' + style + '"').fill_null(""), rest)

    def _numbers(self, text: pl.Series) -> tuple[pl.Series, pl.Series]:
        """The value and the style of each cell that can be a number or a date."""
        if not self.layout.has_formats:
            fits = (text.str.count_matches("[0-9]") <= EXACT_DIGITS).fill_null(False)
            return only(text, fits), text.clear(len(text))
        found = {cell: typed for cell in distinct_texts(text).sort() if (typed := formatted_cell(cell))}
        values = {cell: f"{self._as_number(value):.16G}" for cell, (value, _) in found.items()}
        styles = {cell: self.style(num_format=code) for cell, (_, code) in found.items()}
        return map_distinct(text, values.get), map_distinct(text, styles.get)

    def _as_number(self, value: float | datetime) -> float:
        if isinstance(value, float):
            return value
        return (value - (_DAY_0_FROM_1904 if self.layout.days_from_1904 else _DAY_0)) / timedelta(days=1)


def as_bytes(rows: pl.Expr) -> bytes:
    return pl.select(rows.str.join().cast(pl.Binary)).item()


def column_letters(place: int) -> str:
    before, last = divmod(place, len(ascii_uppercase))
    return (column_letters(before - 1) if before else "") + ascii_uppercase[last]


def _as_text(text: pl.Series) -> pl.Expr:
    """What follows a text cell's position and style. Null for an empty one."""
    if (is_odd := text.str.contains(f"{_UNWRITABLE}|_{_LIKE_AN_ESCAPE}").fill_null(False)).any():
        text = map_distinct(only(text, is_odd), _escaped).fill_null(text)
    escaped = pl.lit(text).replace("", None)
    if text.str.contains("[&<>]").any():
        escaped = escaped.str.replace_many(_ENTITIES)
    keeps_spaces = (
        pl.when(pl.lit(text).str.contains(r"^\s|\s$")).then(pl.lit(' xml:space="preserve"')).otherwise(pl.lit(""))
    )
    return pl.concat_str(pl.lit(' t="inlineStr"><is><t'), keeps_spaces, pl.lit(">"), escaped, pl.lit("</t></is></c>"))


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def formatted_cell(text: str) -> tuple[float | datetime, str] | None:
    """The value and format for `1.5`, `00420`, `12.5%`, `750 g` or `2026-03-30`. None for what must be a text."""
    if number := _NUMBER.fullmatch(text):
        return _number_cell(number)
    if date := _DATE.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            if moment.year >= _FIRST_YEAR:
                return moment, "yyyy-mm-dd hh:mm:ss" if date["time"] else "yyyy-mm-dd"
    return None


def _number_cell(typed: re.Match[str]) -> tuple[float, str] | None:
    value = Decimal(typed["number"])
    whole, decimals, label = typed["whole"], typed["decimals"] or "", typed["label"]
    if len((whole + decimals).strip("0")) > EXACT_DIGITS or (label and not (find_unit(label) or is_currency(label))):
        return None
    is_padded = len(whole) > 1 and whole.startswith("0")
    digits = "0" * (len(whole) if is_padded else 1) + ("." + "0" * len(decimals) if decimals else "")
    if typed["percent"]:
        return float(value.scaleb(-2)), f"{digits}%"
    if typed["exponent"]:
        digits += "E+00"
    elif not is_padded:
        digits = "General"
    suffix = "".join(f"\\{character}" for character in f" {label}") if label else ""
    return float(value), digits + suffix
