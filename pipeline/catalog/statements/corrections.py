"""What people say of entities, which outranks every supplier."""

import polars as pl

from pipeline.catalog.change_set import Bucket
from pipeline.catalog.edits import differences
from pipeline.catalog.statements.entries import SAME_ID, VALUE_KEY, entries_of, new_entries, split_by, statements_from
from pipeline.catalog.statements.settling import settle
from pipeline.catalog.statements.speaker import Speaker
from pipeline.catalog.statements.text import CONTESTED, CORRECTION, PERSON, statements_of
from pipeline.catalog.stored import CLEAR, NO_VALUES, text_fragment
from pipeline.context.records import Catalog
from pipeline.core.issues import Report
from pipeline.definitions.schema import FEDERATED_ID, NAME

# In place of a fragment: the correction is taken back, or it stays and is no longer contested.
RELEASE, KEEP = "release", "keep"


def corrected(records: pl.DataFrame, edits: pl.DataFrame, process: int, catalog: Catalog) -> Bucket:
    """The records after these corrections, each an `index`, a `slug` and a `fragment`. New records are created."""
    is_personal = pl.col("kind").is_in([CORRECTION, CONTESTED])
    personal, others = split_by(statements_of(records), is_personal)
    earlier = entries_of(personal).join(edits.select(*VALUE_KEY, edit="fragment"), on=VALUE_KEY, how="left")
    is_kept = (pl.col("edit") == KEEP) & (pl.col("kind") == CORRECTION)
    staying = earlier.filter(pl.col("edit").is_null() | is_kept).drop("edit")

    created = records.with_row_index().filter(pl.col("pk").is_null())
    ids = created.select("index", slug=pl.lit(FEDERATED_ID), fragment=pl.lit(SAME_ID))
    given = pl.concat([ids, edits.select(ids.columns).filter(~pl.col("fragment").is_in([RELEASE, KEEP]))])
    new = new_entries(given.with_columns(row=records["row"].gather(given["index"])), PERSON, CORRECTION, process)
    statements = pl.concat([others, statements_from(pl.concat([staying, new]))])
    return settle(records.with_columns(pl.col("creator").fill_null(PERSON)), statements, catalog)


class PersonSpeaker(Speaker):
    """A file of corrections. Each cell that differs from what the catalog shows becomes one."""

    def _is_sole(self) -> pl.Expr:
        return pl.lit(False).and_(pl.col("dropped"))

    def _settle(self, frame: pl.DataFrame, report: Report) -> Bucket:
        values = differences(frame["before_data"].fill_null(NO_VALUES), frame["after_data"])
        values = values.select(*VALUE_KEY, fragment=pl.col("after").fill_null(CLEAR))
        renamed = frame.with_row_index().filter(pl.col("after_name").ne_missing(pl.col("before_name")))
        names = renamed.select("index", slug=pl.lit(NAME), fragment=text_fragment(pl.col("after_name")))
        return corrected(frame, pl.concat([names, values]), self.process, self.catalog)
