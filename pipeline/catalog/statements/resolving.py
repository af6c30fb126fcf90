"""The name and the values that a record's statements come to.

The strongest statement usually has all that shows. Taking statements apart costs several times as much as finding
that out, so only the values that may come from another are.
"""

from collections import Counter

import polars as pl

from pipeline.catalog.statements.entries import VALUE_KEY, of_records, split_by
from pipeline.catalog.statements.ranking import ranked, winners
from pipeline.catalog.statements.text import FILE, MISSING, PERSON
from pipeline.catalog.stored import differences, edited, has_value, slug_masks, text_in, values_in, without_clears
from pipeline.context.records import Catalog
from pipeline.definitions.schema import NAME


def resolved(statements: pl.DataFrame, catalog: Catalog, process: int | None) -> tuple[pl.DataFrame, Counter[int]]:
    """`index`, `name` and `data` of what shows, and by whom how many of the process's values are outranked."""
    plural, single = split_by(statements, pl.col("index").is_duplicated() | (pl.col("kind") != FILE))
    single = single.select("index", "name", "data")
    if plural.is_empty() or (plural := ranked(plural, catalog)).is_empty():
        return single, Counter()
    open_records, open_slugs = _open_values(plural, catalog)
    is_strongest = plural["index"].is_first_distinct()
    is_own = (plural["process"] == (process or 0)) & (plural["loader"] != PERSON)
    shown = plural.filter(is_strongest)
    if open_records.is_empty() and not (is_own & ~is_strongest).any():
        return pl.concat([single, shown[single.columns]]), Counter()
    chosen = winners(plural.filter(of_records(open_records)), catalog, open_slugs)
    shown = _with_chosen(shown, open_records, open_slugs, chosen)
    return pl.concat([single, shown[single.columns]]), _outranked(plural.filter(is_own), shown, chosen)


def _open_values(statements: pl.DataFrame, catalog: Catalog) -> tuple[pl.Series, pl.Series | None]:
    """The records in which another than the strongest statement may win, and the slugs for which. None is all."""
    masks = slug_masks(statements["data"])
    if masks is None:
        return statements["index"].unique(), None
    masks = pl.DataFrame([*masks, statements["name"].is_not_null().alias(NAME)])
    is_strongest = statements["index"].is_first_distinct()
    of_strongest = masks.filter(is_strongest)[is_strongest.cum_sum() - 1]
    ranked_apart = {slug for own in catalog.priorities().values() for slug in own.by_slug}
    # What a loader says of a missing entity may be that another source's value shows.
    may_withdraw = statements["kind"] == MISSING
    is_open = pl.DataFrame(
        has & (may_withdraw | (~is_strongest if has.name in ranked_apart else ~of_strongest[has.name])) for has in masks
    )
    slugs = pl.Series([column.name for column in is_open if column.any()], dtype=pl.String)
    return statements["index"].filter(is_open.max_horizontal()).unique(), slugs


def _with_chosen(
    strongest: pl.DataFrame, records: pl.Series, slugs: pl.Series | None, chosen: pl.DataFrame
) -> pl.DataFrame:
    """The strongest statements, in which the open values of the open records are replaced by the `chosen` ones."""
    positions = strongest.with_row_index("position").filter(of_records(records))
    own = values_in(positions["data"], slugs).rename({"fragment": "before"})
    own = own if slugs is None else own.filter(pl.col("slug").is_in(slugs.implode()))
    own = own.with_columns(index=positions["index"].gather(own["index"]))
    names, values = split_by(chosen, pl.col("slug") == NAME)
    edits = own.join(values.select(*VALUE_KEY, after="fragment"), on=VALUE_KEY, how="full", coalesce=True)
    edits = edits.filter(pl.col("before").ne_missing(pl.col("after"))).join(
        positions.select("index", "position"), "index"
    )
    data = without_clears(edited(strongest["data"], edits.with_columns(index="position")))
    names = names.select("index", chosen=text_in(pl.col("fragment")))
    named = strongest.join(names, on="index", how="left", maintain_order="left")
    return named.with_columns(name=pl.coalesce("chosen", "name"), data=data)


def _outranked(own: pl.DataFrame, shown: pl.DataFrame, chosen: pl.DataFrame) -> Counter[int]:
    """Count the values of these statements that differ from what shows, by the source of that."""
    beside = own.join(shown.select("index", "loader", "name", "data"), on="index", suffix="_shown")
    names = beside.filter(pl.col("name") != pl.col("name_shown")).select("index", "loader_shown", slug=pl.lit(NAME))
    # The strongest statement can lose only an open value, and only to another that has been chosen.
    overruled = chosen.join(own.select("index", own="loader"), on="index").filter(pl.col("loader") != pl.col("own"))
    may_lose = (pl.col("loader") != pl.col("loader_shown")) | of_records(_stated(overruled, own))
    differing = beside.filter(may_lose, pl.col("data") != pl.col("data_shown"))
    values = differences(differing["data_shown"], without_clears(differing["data"]), only_stated=True)
    values = differing.select("index", "loader_shown")[values["index"]].with_columns(values["slug"])
    lost = pl.concat([names, values]).join(chosen.select(*VALUE_KEY, "loader"), on=VALUE_KEY, how="left")
    return Counter(dict(lost["loader"].fill_null(lost["loader_shown"]).value_counts().iter_rows()))


def _stated(values: pl.DataFrame, statements: pl.DataFrame) -> pl.Series:
    """The records whose statement has one of these values' slugs."""
    beside = values.select(VALUE_KEY).join(statements.select("index", "data"), on="index")
    return beside.filter(has_value(pl.col("data"), pl.col("slug")))["index"]
