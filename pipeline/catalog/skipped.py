"""Keeps a skipped row from costing data: a record's other rows must not clear what that row gave.

A skipped row still gives its family's values, which a shop's export holds on the family's first row alone.
"""

from dataclasses import dataclass

import polars as pl

from pipeline.catalog.change_set import EVERY_SLUG
from pipeline.catalog.drafts import FAMILY, FLAT, MEMBER, OPTION, find_parents
from pipeline.catalog.duplicates import merge
from pipeline.catalog.stored import CLEAR, fragment_of_list, texts_in
from pipeline.context.context import Context
from pipeline.context.records import KEY, Catalog
from pipeline.core.codes import DUPLICATE_ID, EXPRESSION_FAILED, RULE_FAILED, VALUE_KEPT
from pipeline.core.issues import Report, quoted
from pipeline.core.sheets import Sheets
from pipeline.core.table import ROW_NUMBER, Kind, Table, is_one_of
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import FAMILY_ID, FEDERATED_ID, OPTION_ID
from pipeline.results.issue_list import IssueList
from pipeline.results.reader import Results

# The id of a row's own entity, and that of its family.
SUBJECTS = pl.Schema({"row": ROW_NUMBER(), "id": pl.String(), "family": pl.String()})


def subjects_of(table: Table, context: Context, catalog: Catalog) -> pl.DataFrame:
    """What some constructed rows are about, as far as they say."""
    ids = {name: table[name].text if name in table else None for name in (OPTION_ID, FEDERATED_ID, FAMILY_ID)}
    frame = table.rows.to_frame("row").with_columns(pl.lit(text, pl.String).alias(name) for name, text in ids.items())
    frame = frame.select("row", id=pl.coalesce(OPTION_ID, FEDERATED_ID), family=FAMILY_ID)
    if FAMILY_ID in table:
        # With an unreadable family id, it could be about any family.
        frame = frame.with_columns(frame["id"].set(table[FAMILY_ID].is_kind(Kind.REFUSED), None))
    if (parents := find_parents(table, context, catalog)) is None:
        return frame
    flat = frame.filter(pl.col("family").is_null()).with_columns(family=parents)
    return pl.concat([frame.drop_nulls("family"), flat])


def rows_in_doubt(results: Results, context: Context) -> pl.Series:
    """The rows whose family's values may not be what the rules would make them, since a rule failed there."""
    properties = [prop for kind in context.schema.types.values() for prop in kind.properties]
    of_options = {prop.slug for prop in properties} - {prop.slug for prop in properties if prop.level == "family"}
    of_options -= set(context.config.on_family)
    lists = (IssueList(results, code=kind.code) for kind in (EXPRESSION_FAILED, RULE_FAILED))
    rows = (frame["row"].filter(~is_one_of(frame["name"], of_options)) for found in lists for frame in found.frames())
    return pl.concat([SUBJECTS.to_frame()["row"], *rows])


def with_family_values(settled: pl.DataFrame, of_skipped: pl.DataFrame) -> pl.DataFrame:
    """The settled drafts, each family's joined by those of its skipped rows, unless they contradict it."""
    if of_skipped.is_empty():
        return settled
    families = settled.filter(role=FAMILY).join(of_skipped, on=KEY, how="semi")
    # Only rows that are loaded decide a family's type.
    given = of_skipped.join(families, on=KEY, how="semi").with_columns(type=pl.lit(None, pl.String))
    if given.is_empty():
        return settled
    merged, _ = merge(pl.concat([families, given]).sort("row"))
    return pl.concat([settled.join(merged, on=KEY, how="anti"), merged]).sort("id", "scope")


@dataclass
class SkippedRows:
    """What the skipped rows are about (`subjects`). A `misread` row's cells may be in the wrong columns."""

    subjects: pl.DataFrame
    misread: pl.Series
    config: LoaderDefinition
    report: Report
    sheets: Sheets

    def without_outranked(self, settled: pl.DataFrame) -> pl.DataFrame:
        """Fail each draft that would take the place of a skipped row which counts as its id's first or last."""
        if self.subjects.is_empty() or self.config.duplicates not in ("first", "last") or self.config.loads_assortments:
            return settled
        entities = settled.filter(pl.col("role").is_in([FLAT, OPTION]))
        rivals = entities.join(self.subjects.select("id", skipped="row"), on="id")
        is_earlier = pl.col("skipped") < pl.col("row")
        outranked = rivals.filter(is_earlier == (self.config.duplicates == "first")).sort("row", "skipped")
        outranked = outranked.unique("row", keep="first", maintain_order=True)
        message = "The id " + quoted(outranked["id"]) + " is also on row " + self.sheets.labelled(outranked["skipped"])
        self.report.add_rows(DUPLICATE_ID, outranked["row"], message + ", which counts (duplicates) and is skipped.")
        return settled.join(outranked, on=KEY, how="anti", maintain_order="left")

    def with_unread(self, settled: pl.DataFrame, drafts: pl.DataFrame) -> pl.DataFrame:
        """The settled drafts, whose `unread` now names the slugs that some row of the record could not give."""
        refused = drafts.select(*KEY, "unread").filter(pl.col("unread") != "")
        if not refused.is_empty():
            by_record = refused.group_by(KEY).agg(pl.col("unread").str.join())
            settled = settled.drop("unread").join(by_record, on=KEY, how="left", maintain_order="left")
        if self.subjects.is_empty():
            return settled
        every_slug = pl.when(self._lacks_a_row(settled)).then(pl.lit(EVERY_SLUG))
        return settled.with_columns(unread=every_slug.otherwise("unread"))

    def with_all_their_rows(self, settled: pl.DataFrame) -> pl.DataFrame:
        """The drafts to which no skipped row could add. What the others lack may stand on such a row."""
        return settled.filter(~self._lacks_a_row(settled))

    def _lacks_a_row(self, settled: pl.DataFrame) -> pl.Expr:
        named = pl.concat([self.subjects["id"], self.subjects["family"]]).drop_nulls()
        is_nameless = self.subjects["id"].is_null() & self.subjects["family"].is_null()
        could_be_any = bool(is_nameless.any() or len(self.misread))
        merges = self.config.duplicates == "merge"
        has_several_rows = (pl.col("role") == FAMILY) | merges
        is_named = pl.lit(is_one_of(settled["id"], named)) & ((pl.col("role") != MEMBER) | merges)
        return is_named | (has_several_rows & could_be_any)


def keep_unread(edits: pl.DataFrame, headers: dict[str, str], report: Report) -> pl.DataFrame:
    """The edits without what they would take from those slugs: a value stays, and so do a list's members."""
    unread, before, after = pl.col("unread"), pl.col("before"), pl.col("after")
    is_unread = (unread == EVERY_SLUG) | unread.str.contains("," + pl.col("slug") + ",", literal=True)
    takes_away = before.is_not_null() & ((after == CLEAR) | after.str.starts_with("["))
    is_affected = edits.select((is_unread & takes_away).fill_null(False)).to_series()
    if not is_affected.any():
        return edits
    members = texts_in(before).list.concat(texts_in(after)).list.unique(maintain_order=True)
    affected = edits.filter(is_affected)
    lists = affected.filter(after != CLEAR).filter(texts_in(before).list.set_difference(texts_in(after)).list.len() > 0)
    kept = pl.concat([affected.filter(after == CLEAR), lists])
    for (slug,), of_slug in kept.sort("row").partition_by("slug", as_dict=True).items():
        message = quoted(of_slug["id"]) + " keeps what is stored here, since another of its rows could not be read."
        report.add_rows(VALUE_KEPT, of_slug["row"], message, column=headers.get(slug, slug), name=slug)
    joined = lists.with_columns(after=fragment_of_list(members)).filter(before != after)
    return pl.concat([edits.join(kept, on=["index", "slug"], how="anti", maintain_order="left"), joined])
