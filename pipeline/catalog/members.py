"""The members that leave an assortment because the file no longer has them.

`memberships` are those that the file's rows name: see `drafts.named_memberships`.
"""

from collections.abc import Iterator

import polars as pl

from pipeline.catalog.change_set import AFTER, DELETE, beside_stored
from pipeline.context.records import KEY, Catalog
from pipeline.core.codes import DELETES_WITHHELD
from pipeline.core.issues import Report
from pipeline.core.limits import Limits
from pipeline.core.names import listing
from pipeline.core.sheets import Sheets
from pipeline.core.table import ROW_NUMBER, is_one_of


def may_delete(
    memberships: pl.DataFrame, skipped: pl.Series, misread: pl.Series, catalog: Catalog, report: Report, sheets: Sheets
) -> bool:
    """Whether no skipped row could be about just any member. A `misread` row's cells may be in the wrong columns."""
    rows = memberships.filter(is_one_of(memberships["row"], skipped))
    unusable = rows["row"].filter(rows["id"].is_null() | rows["scope"].is_null())
    doubtful = beside_stored(rows.filter(is_one_of(rows["row"], misread)).drop_nulls(), catalog)
    blocking = pl.concat([unusable, doubtful["row"].filter(doubtful["pk"].is_null())]).unique().sort().to_list()
    if blocking:
        rows_named = f"{'row' if len(blocking) == 1 else 'rows'} {listing(list(map(sheets.label, blocking)))}"
        why = f"there is no telling which member is meant by the skipped {rows_named}"
        report.add(DELETES_WITHHELD, f"No member is deleted from any assortment, because {why}.")
    return not blocking


def without_protected(drafts: pl.DataFrame, memberships: pl.DataFrame, skipped: pl.Series) -> pl.DataFrame:
    """The drafts, without those that would drop the member of a skipped row."""
    protected = memberships.filter(is_one_of(memberships["row"], skipped)).select(*KEY, dropped=True)
    return drafts.join(protected, on=protected.columns, how="anti", maintain_order="left")


def absent_members(
    memberships: pl.DataFrame, skipped: pl.Series, catalog: Catalog, limits: Limits
) -> Iterator[pl.DataFrame]:
    """Deletions, from each assortment that a loaded row names, of the members that no row does."""
    without_assortment = memberships["id"].filter(memberships["scope"].is_null())
    loaded = memberships["scope"].filter(~is_one_of(memberships["row"], skipped))
    for scope in loaded.drop_nulls().unique().sort():
        staying = pl.concat([memberships.filter(scope=scope)["id"], without_assortment])
        stored = catalog.ids(scope)
        leaving = stored.filter(~is_one_of(stored, staying)).sort().to_frame("id")
        for part in leaving.iter_slices(limits.chunk_rows):
            yield removals(part.with_columns(scope=pl.lit(scope)), catalog)


def removals(members: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """The changes that delete the members with these keys."""
    nothing_after = dict.fromkeys([*AFTER, "after_statements"], pl.lit(None, pl.String))
    stored = beside_stored(members.select(KEY), catalog)
    return stored.with_columns(action=pl.lit(DELETE), row=pl.lit(None, ROW_NUMBER), **nothing_after)
