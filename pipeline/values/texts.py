"""Properties that store a cell as it was typed."""

import polars as pl

from pipeline.issues import quoted
from pipeline.table import MEMBER_SEPARATOR, Column, Kind
from pipeline.values.cells import SEVERAL_VALUES, Parsed, only

_URL = r"^(?i:https?)://[^\s/?#\x00]+(?:[/?#][^\r\n\x00]*)?$"


def read_text(column: Column) -> Parsed:
    return Parsed.faultless(column.put(column.is_kind(Kind.LIST), column.shown(), Kind.RAW))


def read_url(column: Column) -> Parsed:
    wrong = ~column.text.str.contains(_URL).fill_null(True)
    return _refusing(column, wrong, "is not a web address. Give one address that starts with http:// or https://.")


def read_single(column: Column) -> Parsed:
    """Text that names one thing, so that a list of several is a fault."""
    if not column.is_kind(Kind.LIST).any():
        return Parsed.faultless(column)
    several = column.text.str.contains(MEMBER_SEPARATOR, literal=True).fill_null(False)
    return _refusing(column, several, SEVERAL_VALUES)


def _refusing(column: Column, wrong: pl.Series, problem: str) -> Parsed:
    result = read_text(column)
    if not wrong.any():
        return result
    return Parsed(result.column.overlay(wrong, column), quoted(only(column.shown(), wrong)) + f" {problem}")


def damaged_by_spreadsheet(text: pl.Series) -> pl.Series:
    """Long codes that a spreadsheet has turned into numbers like 4.00638E+12."""
    return text.str.contains(r"^[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{2,3}$").fill_null(False)
