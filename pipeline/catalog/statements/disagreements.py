"""Where suppliers give one entity different values."""

import polars as pl

from pipeline.catalog.matching import comparable
from pipeline.catalog.statements.entries import IS_ID, entries_of
from pipeline.catalog.statements.text import FILE, statements_of


def disagreements(records: pl.DataFrame) -> pl.DataFrame:
    """`index`, `slug`, and two loaders with their values: `loader`, `fragment`, `loader_other` and `fragment_other`."""
    given = entries_of(statements_of(records).filter(kind=FILE)).filter(~IS_ID)
    given = given.select("index", "slug", "loader", "fragment")
    pairs = given.join(given, on=["index", "slug"], suffix="_other")
    pairs = pairs.filter(pl.col("loader") < pl.col("loader_other"), pl.col("fragment") != pl.col("fragment_other"))
    return pairs.filter(comparable(pairs["fragment"]) != comparable(pairs["fragment_other"]))
