"""Moves a property's values from options to their families, or the other way. An item without options keeps its own."""

import polars as pl

from pipeline.catalog.rewrites.base import NO_FAILURES
from pipeline.catalog.statements.entries import ENTRY_COLUMNS, ENTRY_KEY, of_records, split_by
from pipeline.catalog.statements.text import CONTESTED
from pipeline.catalog.stored import CLEAR, as_text, fragment_in
from pipeline.core.issues import quoted


def to_families(records: pl.DataFrame, entries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One property's entries with those of options on their families, and the families whose options disagree."""
    homes = _options_and_families(records)
    moved = entries.join(homes, on="index", how="left").with_columns(index=pl.coalesce("family", "index"))
    # Sources may differ among themselves, but none may give two options different values, nor a correction only some.
    stated = moved.filter(pl.col("kind") != CONTESTED)
    within_source = pl.col("fragment").n_unique().over(ENTRY_KEY) > 1
    shown = _shown(records, entries["slug"][0], homes)
    parted = pl.concat([stated.filter(within_source).select("index", "fragment"), shown]).unique().sort("fragment")
    texts = parted.with_columns(text=as_text(pl.col("fragment").replace(CLEAR, None))).group_by("index")
    pairs = texts.agg(one=pl.col("text").first(), other=pl.col("text").last())
    one, other = (quoted(pairs[name]).fill_null("none") for name in ("one", "other"))
    fault = "Its options have different values, such as " + one + " and " + other + "."
    failures = pairs.select("index", slug=pl.lit(entries["slug"][0]), fault=fault)
    agreed = moved.filter(~of_records(shown["index"]), ~within_source)
    return agreed.sort("process").unique(ENTRY_KEY, keep="last").select(ENTRY_COLUMNS), failures


def to_options(records: pl.DataFrame, entries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One property's entries with those of families on each of their options. An option's own value wins."""
    homes = _options_and_families(records)
    shared, own = split_by(entries, of_records(homes["family"]))
    copies = shared.rename({"index": "family"}).join(homes, on="family").select(ENTRY_COLUMNS)
    return pl.concat([own, copies.join(own, on="index", how="anti")]), NO_FAILURES


def _options_and_families(records: pl.DataFrame) -> pl.DataFrame:
    """The `index` of each option, and that of its `family`."""
    items = records.with_row_index().filter(scope="item")
    families = items.select(before_parent="id", family="index")
    return items.select("index", "before_parent").join(families, on="before_parent").drop("before_parent")


def _shown(records: pl.DataFrame, slug: str, homes: pl.DataFrame) -> pl.DataFrame:
    """The values that options show, under their family's `index`, for the families where they differ."""
    shown = fragment_in(pl.lit(records["before_data"].gather(homes["index"])), slug)
    values = homes.select(index="family", fragment=shown)
    return values.drop_nulls().filter(pl.col("fragment").n_unique().over("index") > 1)
