"""Reads a color's hex value."""

import polars as pl


def hex_digits(text: pl.Series) -> pl.Series:
    """Each color as six digits in lower case, and null for what is none."""
    # Three digits are a short form only after a #: alone, they may have lost their zeros in a spreadsheet.
    digits = text.str.to_lowercase().str.replace("^#([0-9a-f])([0-9a-f])([0-9a-f])$", "${1}${1}${2}${2}${3}${3}")
    return digits.str.extract("^(?:#|0x)?([0-9a-f]{6})$")
