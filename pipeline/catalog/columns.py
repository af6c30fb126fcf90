"""Records as columns, one for each property, in which any of them is quick to filter and sort by."""

import polars as pl

from pipeline.catalog.stored import values_in

FIELD_SCHEMA = pl.Schema(
    dict.fromkeys(["pk", "creator", "last_process"], pl.Int64())
    | dict.fromkeys(["scope", "id", "type", "name", "parent", "search", "sources"], pl.String())
)
WORDS = "words"
MOST_SEARCHED = 20_000  # characters of one record's texts
_LONGEST_WORD = 60
_VALUE = "="
# Texts and long numbers, but no web addresses and dates.
_SEARCHED = r'^(?:\[?"|[0-9]{8,}$)'
_NOT_SEARCHED = r'^\[?"(?i:https?://|\d{4}-\d\d-\d\d"$)'


def column_of(slug: str) -> str:
    """The name of the column with a property's fragments."""
    return _VALUE + slug


def as_columns(records: pl.DataFrame) -> pl.DataFrame:
    """Records that have FIELD_SCHEMA and `data`, with their values taken apart and their WORDS."""
    values = values_in(records["data"])
    wide = values.with_columns(slug=_VALUE + pl.col("slug")).pivot("slug", index="index", values="fragment")
    fragment = pl.col("fragment")
    searched = values.filter(fragment.str.contains(_SEARCHED), ~fragment.str.contains(_NOT_SEARCHED))
    texts = searched.group_by("index").agg(fragment.str.join(" ").alias(WORDS))
    frame = records.drop("data").with_row_index()
    for part in (wide, texts):
        frame = frame.join(part, on="index", how="left", maintain_order="left")
    unescaped = pl.col(WORDS).str.replace_all(r"\\(?:u00..|.)", " ")
    text = pl.concat_str("name", unescaped, separator=" ", ignore_nulls=True).str.slice(0, MOST_SEARCHED)
    return frame.with_columns(words_in(text).alias(WORDS)).drop("index")


def words_in(text: pl.Expr) -> pl.Expr:
    """Its words in small letters and without accents, each after a space."""
    plain = text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[\u0300-\u036f]+", "")
    spaced = (" " + plain).str.replace_all(r"[^\pL\pN\pM]+", " ").str.strip_chars_end()
    return spaced.str.replace_all(rf"([^ ]{{{_LONGEST_WORD}}})[^ ]+", "${1}")
