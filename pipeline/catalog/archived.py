"""Keeps an archived option in a multi-select that holds it, while its row names it. It cannot be added anywhere."""

import polars as pl

from pipeline.catalog.stored import fragment_of_list, texts_in
from pipeline.context.placement import Target
from pipeline.context.records import KEY
from pipeline.core.codes import UNKNOWN_OPTION
from pipeline.core.table import ROW_NUMBER, map_distinct
from pipeline.definitions.entity_types import PropertyType
from pipeline.definitions.schema import Schema
from pipeline.results.issue_list import IssueList
from pipeline.results.reader import Results
from pipeline.values.choices import OptionIndex

_NAMED = pl.Schema({"row": ROW_NUMBER(), "slug": pl.String(), "key": pl.String()})


def archived_named(results: Results, stored: list[Target], schema: Schema) -> pl.DataFrame:
    """`row`, `slug` and `key` of each archived option that the steps took out of a multi-select's cell."""
    found = [_NAMED.to_frame()]
    for prop in (target.prop for target in stored):
        options = schema.options(prop) if prop.type == PropertyType.MULTI_SELECT else []
        if not any(option.archived for option in options):
            continue
        index = OptionIndex(options)
        for issues in IssueList(results, code=UNKNOWN_OPTION.code).frames():
            refused = issues.filter(name=prop.slug)
            found.append(refused.select("row", slug="name", key=_keys(refused["value"], index)).drop_nulls())
    return pl.concat(found)


def keep_archived(edits: pl.DataFrame, named: pl.DataFrame) -> pl.DataFrame:
    """The edits, with each list keeping the archived options that it holds and that its rows name.

    `edits` has KEY, `slug`, `before` and `after`. `named` has KEY, `slug` and `key`.
    """
    subject = [*KEY, "slug"]
    edits = edits.join(named.group_by(subject).agg("key"), on=subject, how="left", maintain_order="left")
    is_affected = (pl.col("key").is_not_null() & pl.col("after").str.starts_with("[")).fill_null(False)
    is_affected &= pl.col("before").is_not_null()
    before, after = texts_in(pl.col("before")), texts_in(pl.col("after"))
    live = fragment_of_list(before.list.set_difference(pl.col("key")))
    with_archived = fragment_of_list(after.list.concat(before.list.set_intersection(pl.col("key"))))
    affected = edits.filter(is_affected).filter(live != pl.col("after")).with_columns(after=with_archived)
    return pl.concat([edits.filter(~is_affected), affected.filter(pl.col("after") != pl.col("before"))])


def _keys(texts: pl.Series, index: OptionIndex) -> pl.Series:
    return map_distinct(texts, lambda text: option.key if (option := index.find(text)) else None)
