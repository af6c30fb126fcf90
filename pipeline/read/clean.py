"""Takes out of headers and values what nobody can see: padding, NULs and decomposed accents."""

import unicodedata
from collections.abc import Sequence

import polars as pl

from pipeline.codes.reading import REPEATED_HEADER
from pipeline.issues import Report
from pipeline.names import quote

# Unicode's white space, then the zero-width space, the word joiner and the byte order mark.
SPACES = (
    " \t\n\v\f\r\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\u200b\u2060\ufeff"
)


def clean_value(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\0", "").strip(SPACES))


def clean_text(text: pl.Series) -> pl.Series:
    """`clean_value` for a whole column, with empty cells as null."""
    text = text.cast(pl.String)
    # Most columns need neither of the two slow steps: text below U+0300 is always composed.
    if text.str.contains(r"[^\x01-\u02ff]").any():
        text = text.str.replace_all("\0", "", literal=True).str.normalize("NFC")
    return text.str.strip_chars(SPACES).to_frame().select(empty_to_null(pl.first())).to_series()


def empty_to_null(cells: pl.Expr) -> pl.Expr:
    return pl.when(cells.str.len_bytes() > 0).then(cells)


def clean_name(name: str) -> str:
    return " ".join(clean_value(name).split())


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
        header = stem = name or f"Column {place}"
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
