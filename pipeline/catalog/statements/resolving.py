"""The name and the values that a record's statements come to.

Each statement is laid over the weaker ones. Ranking single values costs several times as much, so only those are
ranked that do not follow the order of their statements.
"""

from collections import Counter

import polars as pl

from pipeline.catalog.edits import Comparisons, edited, overlay
from pipeline.catalog.statements.entries import VALUE_KEY, entries_of, of_records, split_by
from pipeline.catalog.statements.ranking import ranked, winners
from pipeline.catalog.statements.text import FILE, MISSING, PERSON
from pipeline.catalog.stored import CLEAR, has_value, text_in, values_in, without_clears
from pipeline.context.records import Catalog
from pipeline.definitions.schema import NAME


def resolved(
    statements: pl.DataFrame, catalog: Catalog, process: int | None, comparisons: Comparisons
) -> tuple[pl.DataFrame, Counter[int]]:
    """`index`, `name` and `data` of what shows, and by whom how many of the process's values are outranked."""
    plural, single = split_by(statements, pl.col("index").is_duplicated() | (pl.col("kind") != FILE))
    single = single.select("index", "name", "data")
    if plural.is_empty() or (plural := ranked(plural, catalog)).is_empty():
        return single, Counter()
    slugs = _ranked_apart(plural, catalog)
    chosen = winners(plural.clear() if slugs.is_empty() else plural, catalog, slugs)
    shown = _with_chosen(_laid_over(plural[single.columns], comparisons), slugs, chosen)
    shown = shown.with_columns(data=without_clears(shown["data"]))
    return pl.concat([single, shown]), _outranked(plural, process or 0, shown, chosen, comparisons)


def _laid_over(layers: pl.DataFrame, comparisons: Comparisons) -> pl.DataFrame:
    """One row for each record, of its `ranked` statements. Each round halves them, by laying one over the next."""
    index, position = pl.col("index"), pl.int_range(pl.len())
    depth = position - pl.when(index.ne_missing(index.shift())).then(position).forward_fill()
    while (lower := layers.select(pl.arg_where(depth % 2 == 1)).to_series()).len():
        under, over = layers[lower], layers[lower - 1]
        laid = overlay(under["data"], over["data"])
        data = laid.applied(under["data"], over["data"])
        comparisons.remember(under.select("index", before="data", after=data), laid.edits)
        layers = layers.with_columns(
            layers["data"].clone().scatter(lower - 1, data),
            layers["name"].clone().scatter(lower - 1, over["name"].fill_null(under["name"])),
        ).filter(depth % 2 == 0)
    return layers


def _ranked_apart(statements: pl.DataFrame, catalog: Catalog) -> pl.Series:
    """The slugs that have priorities of their own, and those that a loader takes back from a missing entity."""
    withdrawn = entries_of(statements.filter(kind=MISSING)).filter(fragment=CLEAR)["slug"].unique()
    slugs = {slug for own in catalog.priorities().values() for slug in own.by_slug}
    return pl.Series(sorted({*slugs, *withdrawn}), dtype=pl.String)


def _with_chosen(shown: pl.DataFrame, slugs: pl.Series, chosen: pl.DataFrame) -> pl.DataFrame:
    """The records, in which the values of these slugs are replaced by the `chosen` ones."""
    if slugs.is_empty():
        return shown
    own = values_in(shown["data"], slugs).filter(pl.col("slug").is_in(slugs.implode())).rename({"fragment": "before"})
    names, values = split_by(chosen, pl.col("slug") == NAME)
    values = values.select("slug", after="fragment", index=shown["index"].search_sorted(values["index"]))
    edits = own.join(values, on=VALUE_KEY, how="full", coalesce=True)
    data = edited(shown["data"], edits.filter(pl.col("before").ne_missing(pl.col("after"))))
    names = names.select("index", chosen=text_in(pl.col("fragment")))
    named = shown.join(names, on="index", how="left", maintain_order="left")
    return named.select("index", name=pl.coalesce("chosen", "name"), data=data)


def _outranked(
    statements: pl.DataFrame, process: int, shown: pl.DataFrame, chosen: pl.DataFrame, comparisons: Comparisons
) -> Counter[int]:
    """Count the process's values that differ from what shows, by the source of that."""
    is_own = statements["process"].eq_missing(process) & (statements["loader"] != PERSON)
    # The strongest statement can lose a value only to another that has been chosen.
    is_overruled = of_records(chosen.filter(pl.col("process").ne_missing(process))["index"])
    own = statements.filter(is_own, is_overruled | ~pl.col("index").is_first_distinct())
    if own.is_empty():
        return Counter()
    beside = own.join(shown, on="index", suffix="_shown")
    names = beside.filter(pl.col("name") != pl.col("name_shown")).select("index", slug=pl.lit(NAME))
    edits = comparisons.edits(beside.select("index", before=without_clears(beside["data"]), after="data_shown"))
    values = edits.drop_nulls("before").select("index", "slug")
    lost = pl.concat([names, values.with_columns(index=beside["index"].gather(values["index"]))])
    by_choice = chosen.join(lost, on=VALUE_KEY, how="semi")["loader"]
    by_rank = _strongest_givers(lost.join(chosen, on=VALUE_KEY, how="anti"), statements.filter(~is_own))
    return Counter(dict(pl.concat([by_choice, by_rank]).value_counts().iter_rows()))


def _strongest_givers(values: pl.DataFrame, statements: pl.DataFrame) -> pl.Series:
    """For each value, the loader of the first of its record's statements that has it. One of them does."""
    several, one = split_by(statements, pl.col("index").is_duplicated())
    rivals = several.join(values, on="index", maintain_order="left")
    slug = pl.col("slug")
    giving = rivals.filter(
        pl.when(slug == NAME).then(pl.col("name").is_not_null()).otherwise(has_value(pl.col("data"), slug))
    )
    sole = values.select("index").join(one.select("index", "loader"), on="index")
    return pl.concat([sole["loader"], giving.unique(VALUE_KEY, keep="first")["loader"]])
