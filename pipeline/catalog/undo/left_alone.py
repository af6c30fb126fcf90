"""The warnings that say what an undo leaves alone, and why."""

from dataclasses import dataclass

import polars as pl

from pipeline.context.records import is_member
from pipeline.core.codes import LEFT_ALONE
from pipeline.core.issues import Report, quoted
from pipeline.core.table import ROW_NUMBER

LATER = "a later load has changed it"
UNFIT = "what it was no longer fits the schema or the catalog"


@dataclass
class LeftAlone:
    """Reports the records and the values that an undo does not change back."""

    report: Report

    def records(self, records: pl.DataFrame, predicate: str, slug: str | None = None) -> None:
        """Warn of each record. The message is its id, its place if it is a member, and the `predicate`."""
        place = pl.when(is_member(pl.col("scope"))).then(" in the " + pl.col("scope").str.replace(":", " "))
        message = quoted(records["id"]) + records.select(place.fill_null("")).to_series() + predicate
        no_rows = pl.repeat(None, records.height, dtype=ROW_NUMBER, eager=True)
        self.report.add_rows(LEFT_ALONE, no_rows, message, column=slug, value=records["id"])

    def values(self, blocked: pl.DataFrame, records: pl.DataFrame) -> None:
        """Warn of each blocked value, which has a `slug`, an `obstacle`, and its `index` among the records."""
        for (slug, obstacle), part in blocked.partition_by("slug", "obstacle", as_dict=True).items():
            self.records(records[part["index"]], f": {slug} is not changed back, because {obstacle}.", slug)
