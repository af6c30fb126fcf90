"""The four states of a record in an undo.

`was` is the record before the process and `wrote` after it. `before` is the record today, and `after` once undone.
"""

from dataclasses import dataclass

import polars as pl

from pipeline.catalog.change_set import beside_stored
from pipeline.catalog.statements.entries import entries_of
from pipeline.catalog.statements.text import statements_of
from pipeline.context.records import FIELDS, KEY, Catalog, is_member
from pipeline.core.codes import LEFT_ALONE
from pipeline.core.issues import Report, quoted
from pipeline.core.table import ROW_NUMBER

EXISTS = pl.col("pk").is_not_null()
STATE_FIELDS = (*FIELDS, "statements")
LATER = "a later load has changed it"
SAID_AGAIN = "a later load has said it again"
CORRECTED = "it has been corrected since"
UNFIT = "what it was no longer fits the schema or the catalog"


def with_today(changes: pl.DataFrame, process: int, catalog: Catalog) -> pl.DataFrame:
    """A process's changes as `was`, `wrote` and `before`, with what it `did`."""
    was = {f"was_{field}": f"before_{field}" for field in STATE_FIELDS}
    wrote = {f"wrote_{field}": f"after_{field}" for field in STATE_FIELDS}
    dates = {"was_process": "previous", "wrote_process": pl.lit(process, pl.Int64)}
    frame = beside_stored(changes.select(*KEY, did="action", first_creator="creator", **was, **wrote, **dates), catalog)
    creator = pl.coalesce("creator", "first_creator")
    # A member has one statement, whichever loader wrote it.
    first_creator = pl.when(is_member(pl.col("scope"))).then(creator).otherwise("first_creator")
    return frame.with_columns(creator=creator, first_creator=first_creator, row=pl.lit(None, ROW_NUMBER))


def statements_in(frame: pl.DataFrame, state: str) -> pl.DataFrame:
    if state == "before":
        return statements_of(frame)
    return statements_of(frame.with_columns(creator="first_creator"), state, f"{state}_process")


def entries_in(frame: pl.DataFrame, state: str) -> pl.DataFrame:
    return entries_of(statements_in(frame, state))


def same(one: str, other: str) -> pl.Expr:
    """Whether a record is equal in these two states."""
    return pl.all_horizontal(pl.col(f"{one}_{field}").eq_missing(pl.col(f"{other}_{field}")) for field in STATE_FIELDS)


@dataclass
class LeftAlone:
    """Reports the records and the values that an undo does not change back."""

    report: Report
    # Also of what needs no warning, such as the date of a value.
    has_left_any: bool = False

    def records(self, records: pl.DataFrame, predicate: str, slug: str | None = None) -> None:
        """Warn of each record. The message is its id, its place if it is a member, and the `predicate`."""
        self.has_left_any |= not records.is_empty()
        place = pl.when(is_member(pl.col("scope"))).then(" in the " + pl.col("scope").str.replace(":", " "))
        message = quoted(records["id"]) + records.select(place.fill_null("")).to_series() + predicate
        no_rows = pl.repeat(None, records.height, dtype=ROW_NUMBER, eager=True)
        self.report.add_rows(LEFT_ALONE, no_rows, message, column=slug, value=records["id"])

    def values(self, blocked: pl.DataFrame, records: pl.DataFrame) -> None:
        """Warn of each blocked value, which has a `slug`, an `obstacle`, and its `index` among the records."""
        for (slug, obstacle), part in blocked.partition_by("slug", "obstacle", as_dict=True).items():
            owners = records.select(KEY)[part["index"].unique()]
            self.records(owners, f": {slug} is not changed back, because {obstacle}.", slug)
