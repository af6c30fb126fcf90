"""An archived option cannot be added to a multi-select. One that a record holds stays while its row names it."""

import polars as pl

from pipeline.catalog.stored import list_fragment, texts_in
from pipeline.context.records import KEY
from pipeline.context.targets import Target
from pipeline.core.codes.loading import UNKNOWN_OPTION
from pipeline.core.table import MEMBER_SEPARATOR, ROW_NUMBER, map_distinct
from pipeline.definitions.entity_types import PropertyType
from pipeline.definitions.schema import Schema
from pipeline.results.issue_list import IssueList
from pipeline.results.reader import Results
from pipeline.values.options import OptionIndex

_NAMED = pl.Schema({"row": ROW_NUMBER(), "slug": pl.String(), "key": pl.String()})


def archived_named(results: Results, stored: list[Target], schema: Schema) -> pl.DataFrame:
    """`row`, `slug` and `key` of each archived option that the steps took out of a multi-select's cell."""
    found = [_NAMED.to_frame()]
    for prop in (target.prop for target in stored if target.prop.type == PropertyType.MULTI_SELECT):
        if any(option.archived for option in schema.options(prop)):
            index = OptionIndex(schema.options(prop))
            for issues in IssueList(results, code=UNKNOWN_OPTION.code).frames():
                refused = issues.filter(name=prop.slug)
                found.append(refused.select("row", slug="name", key=_keys(refused["value"], index)).drop_nulls())
    return pl.concat(found)


def keep_archived(edits: pl.DataFrame, named: pl.DataFrame) -> pl.DataFrame:
    """`edits` has KEY, `slug`, `before` and `after`. `named` has KEY, `slug` and `key`."""
    subject = [*KEY, "slug"]
    edits = edits.join(named.group_by(subject).agg("key"), on=subject, how="left", maintain_order="left")
    is_affected = (pl.col("key").is_not_null() & pl.col("after").str.starts_with("[")).fill_null(False)
    is_affected &= pl.col("before").is_not_null()
    before, after = texts_in(pl.col("before")), texts_in(pl.col("after"))
    live = _as_fragment(before.list.set_difference(pl.col("key")))
    with_archived = _as_fragment(after.list.concat(before.list.set_intersection(pl.col("key"))))
    affected = edits.filter(is_affected).filter(live != pl.col("after")).with_columns(after=with_archived)
    return pl.concat([edits.filter(~is_affected), affected.filter(pl.col("after") != pl.col("before"))])


def _keys(texts: pl.Series, index: OptionIndex) -> pl.Series:
    return map_distinct(texts, lambda text: option.key if (option := index.find(text)) else None)


def _as_fragment(texts: pl.Expr) -> pl.Expr:
    return list_fragment(texts.list.join(MEMBER_SEPARATOR))
