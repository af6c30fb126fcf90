"""Whose values those are in a change set of format 1, which says only what the catalog showed."""

import polars as pl

from pipeline.catalog.change_set import UPDATE
from pipeline.catalog.statements.entries import ENTRY_COLUMNS, IS_ID, SAME_ID, VALUE_KEY, split_by
from pipeline.catalog.statements.text import DELETED_LOADER, FILE
from pipeline.context.records import Catalog, is_member
from pipeline.definitions.schema import FEDERATED_ID


def with_authors(frame: pl.DataFrame, process: int, catalog: Catalog) -> pl.DataFrame:
    """The records with the loader that updated each (`writer`), and the one that had last changed it (`author`)."""
    loaders = catalog.loaders_of([process, *frame["was_process"].drop_nulls().unique()])

    def loader_of(column: str) -> pl.Expr:
        loader = pl.col(column).replace_strict(loaders, default=None, return_dtype=pl.Int64)
        # A deleted loader's processes no longer name it, but the records that it created do.
        is_creator = (loader == DELETED_LOADER) & ~pl.col("first_creator").is_in(list(catalog.priorities()))
        return pl.when(~is_creator).then(loader).fill_null(pl.col("first_creator"))

    author, writer = loader_of("was_process"), loader_of("wrote_process")
    is_updated = (pl.col("did") == UPDATE) & ~is_member(pl.col("scope"))
    return frame.with_columns(author=pl.when(is_updated).then(author), writer=pl.when(is_updated).then(writer))


def has_other_author() -> pl.Expr:
    return ((pl.col("author") != pl.col("creator")) | (pl.col("writer") != pl.col("creator"))).fill_null(False)


def attributed(
    frame: pl.DataFrame, was: pl.DataFrame, wrote: pl.DataFrame, today: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`was` and `wrote`, with each value that the update changed as the word of its author and of its writer.

    A value that no longer stands is the writer's on both sides, so that the undo leaves it alone.
    """
    is_updated = pl.col("index").is_in(frame.with_row_index().drop_nulls("writer")["index"].implode())
    (old, was), (new, wrote) = split_by(was, is_updated), split_by(wrote, is_updated)
    same = [*VALUE_KEY, "fragment"]
    old, new = old.join(new, on=same, how="anti"), new.join(old, on=same, how="anti")
    supplied = today.filter(~IS_ID, kind=FILE)
    holders = new.select(same).join(supplied, on=same).sort("process").unique(VALUE_KEY, keep="last")
    overtaken = (
        pl.concat([new.select(VALUE_KEY), supplied.select(VALUE_KEY)]).join(holders, on=VALUE_KEY, how="anti").unique()
    )

    new = new.join(holders.select(*VALUE_KEY, holder="loader"), on=VALUE_KEY, how="left")
    new = new.with_columns(loader=new["holder"].fill_null(frame["writer"].gather(new["index"])))
    old = old.join(overtaken.with_columns(is_overtaken=True), on=VALUE_KEY, how="left")
    sides = frame.select("writer", "author")[old["index"]]
    old = old.with_columns(loader=sides["writer"].zip_with(old["is_overtaken"].is_not_null(), sides["author"]))

    changers = frame.with_row_index().filter(pl.col("writer") != pl.col("author"))
    arrivals = changers.filter(pl.col("writer") != pl.col("creator"))
    old_ids, new_ids = _ids(changers, "author", "was_process"), _ids(arrivals, "writer", "wrote_process")
    return pl.concat([was, old.select(ENTRY_COLUMNS), old_ids]), pl.concat([wrote, new.select(ENTRY_COLUMNS), new_ids])


def _ids(records: pl.DataFrame, loader: str, process: str) -> pl.DataFrame:
    fields = {"kind": pl.lit(FILE), "slug": pl.lit(FEDERATED_ID), "fragment": pl.lit(SAME_ID)}
    return records.with_columns(loader=loader, process=process, **fields).select(ENTRY_COLUMNS)
