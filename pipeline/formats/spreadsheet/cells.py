"""The number and the format with which a spreadsheet's cell reads back as a given typed text."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from pipeline.core.currencies import is_currency
from pipeline.core.units import find_unit

EXACT_DIGITS = 15  # all that a spreadsheet's number holds

_NUMBER = re.compile(
    r"(?P<number>-?(?P<whole>[0-9]+)(?:\.(?P<decimals>[0-9]+))?(?P<exponent>E\+[0-9]{2,3})?)"
    r"(?:(?P<percent>%)| (?P<label>.+))?"
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?P<time>T[0-9]{2}:[0-9]{2}:[0-9]{2})?")
_FIRST_YEAR = 1905  # that both ways of counting days can hold


def formatted_cell(text: str) -> tuple[float | datetime, str] | None:
    """For `1.5`, `00420`, `12.5%`, `750 g`, `9.5 USD` or `2026-03-30`. None for what only a text cell can hold."""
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
