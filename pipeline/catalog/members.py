"""The members that leave an assortment because the file no longer has them."""

from collections.abc import Iterator

import polars as pl

from pipeline.catalog.change_set import AFTER, DELETE, beside_stored
from pipeline.context.records import KEY, Catalog
from pipeline.core.codes.catalog import DELETES_WITHHELD
from pipeline.core.issues import Report
from pipeline.core.limits import Limits
from pipeline.core.names import listing
from pipeline.core.table import ROW_NUMBER, is_one_of


def may_delete(
    memberships: pl.DataFrame, skipped: pl.Series, misread: pl.Series, catalog: Catalog, report: Report
) -> bool:
    """Not while a skipped row could be about any member. A `misread` row's cells may be in the wrong columns."""
    rows = memberships.filter(is_one_of(memberships["row"], skipped))
    unusable = rows["row"].filter(rows["id"].is_null() | rows["scope"].is_null())
    doubtful = beside_stored(rows.filter(is_one_of(rows["row"], misread)).drop_nulls(), catalog)
    blocking = pl.concat([unusable, doubtful["row"].filter(doubtful["pk"].is_null())]).unique().sort().to_list()
    if blocking:
        report.add(
            DELETES_WITHHELD,
            "No member is deleted from any assortment, because there is no telling which member is meant by the "
            f"skipped {'row' if len(blocking) == 1 else 'rows'} {listing(blocking)}.",
        )
    return not blocking


def without_protected(drafts: pl.DataFrame, memberships: pl.DataFrame, skipped: pl.Series) -> pl.DataFrame:
    """Without the drafts that would drop the member of a skipped row."""
    protected = memberships.filter(is_one_of(memberships["row"], skipped)).select(*KEY, dropped=True)
    return drafts.join(protected, on=protected.columns, how="anti", maintain_order="left")


def absent_members(
    memberships: pl.DataFrame, skipped: pl.Series, catalog: Catalog, limits: Limits
) -> Iterator[pl.DataFrame]:
    """Deletions, from each assortment that a loaded row names, of the members that no row does."""
    without_assortment = memberships["id"].filter(memberships["scope"].is_null())
    for scope in memberships["scope"].filter(~is_one_of(memberships["row"], skipped)).drop_nulls().unique().sort():
        staying = pl.concat([memberships.filter(scope=scope)["id"], without_assortment])
        stored = catalog.ids(scope)
        leaving = stored.filter(~is_one_of(stored, staying)).sort().to_frame("id")
        for part in leaving.iter_slices(limits.chunk_rows):
            yield beside_stored(part.with_columns(scope=pl.lit(scope)), catalog).with_columns(
                *(pl.lit(None, pl.String).alias(name) for name in AFTER),
                action=pl.lit(DELETE),
                row=pl.lit(None, ROW_NUMBER),
            )
