"""Takes out of headers and values what nobody can see: padding, NULs and decomposed accents."""

import re
import unicodedata
from collections.abc import Sequence

import polars as pl

from pipeline.core.codes import REPEATED_HEADER
from pipeline.core.issues import Report
from pipeline.core.names import SPACES, quote

# The apostrophe that keeps a spreadsheet from taking a code for a number. Text such as '123 is written with two.
TEXT_MARK = re.compile(r"^'('*[0-9]{3,})$")


def clean_value(text: str) -> str:
    text = unicodedata.normalize("NFC", text.replace("\0", "").strip(SPACES))
    return TEXT_MARK.sub(r"\1", text) if text.startswith("'") else text


def clean_text(text: pl.Series) -> pl.Series:
    """`clean_value` for a whole column, with empty cells as null."""
    text = text.cast(pl.String)
    # Most columns need neither of the two slow steps: text below U+0300 is always composed.
    if text.str.contains(r"[^\x01-\u02ff]").any():
        text = text.str.replace_all("\0", "", literal=True).str.normalize("NFC")
    text = text.str.strip_chars(SPACES)
    if text.str.starts_with("'").any():
        text = text.str.replace(TEXT_MARK.pattern, "$1")
    return text.to_frame().select(empty_to_null(pl.first())).to_series()


def empty_to_null(cells: pl.Expr) -> pl.Expr:
    return pl.when(cells.str.len_bytes() > 0).then(cells)


def clean_name(name: str) -> str:
    return " ".join(clean_value(name).split())


def column_name(place: int) -> str:
    """The name of a column that has none. Places count from 1."""
    return f"Column {place}"


def clean_headers(names: Sequence[str], report: Report) -> list[str]:
    """A distinct name for each column. One without a name is called by its place, as in `Column 4`."""
    typed = [clean_name(name) for name in names]
    taken = set(typed)
    copies: dict[str, int] = {}
    headers = []
    for place, name in enumerate(typed, 1):
        if name and name not in copies:
            copies[name] = 1
            headers.append(name)
            continue
        header = stem = name or column_name(place)
        copy = copies.get(stem, 1)
        while header in taken:
            copy += 1
            header = f"{stem} ({copy})"
        taken.add(header)
        headers.append(header)
        if name:
            copies[name] = copy
            message = f"The header {quote(name)} is repeated, so column {place} is called {quote(header)}."
            report.add(REPEATED_HEADER, message, column=header)
    return headers
