"""Whoever the rows of a file speak for: its loader, or a person who corrects."""

from dataclasses import dataclass

import polars as pl

from pipeline.catalog.change_set import Bucket, with_action
from pipeline.catalog.statements.entries import split_by
from pipeline.context.records import Catalog, is_member
from pipeline.core.issues import Report


@dataclass
class Speaker:
    """Makes statements of drafts. Its frames have each draft beside its stored record."""

    loader: int
    process: int
    catalog: Catalog

    def with_own(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame with the `own_name` and `own_data` that the drafts are to change. Null where there are none."""
        return frame.with_columns(own_name="before_name", own_data="before_data")

    def state(self, frame: pl.DataFrame, edits: pl.DataFrame, report: Report) -> Bucket:
        """The records, given each one's own name and data as `after`, and the `edits` that made that data."""
        frame = frame.with_columns(pl.col("creator").fill_null(self.loader))
        plain, others = split_by(frame.with_row_index("position"), is_member(pl.col("scope")) | self._is_sole())
        leaves = pl.when(~pl.col("dropped")).then(pl.col("^after_.*$"))
        plain = with_action(plain.with_columns(leaves, after_statements=pl.lit(None, pl.String)))
        if others.is_empty():
            return Bucket(plain.drop("position"), edits)
        settled = self._settle(others, report)
        assert settled.differences is not None
        differences = settled.differences.with_columns(index=others["position"].gather(settled.differences["index"]))
        records = pl.concat([plain, settled.records.select(plain.columns)]).sort("position").drop("position")
        own_edits = edits.filter(pl.col("index").is_in(plain["position"].implode()))
        return Bucket(records, pl.concat([own_edits, differences]), settled.outranked)

    def _is_sole(self) -> pl.Expr:
        """Whether the record can stand for this source's statement, since there is no other."""
        raise NotImplementedError

    def _settle(self, frame: pl.DataFrame, report: Report) -> Bucket:
        """`state` for the records that keep their statements."""
        raise NotImplementedError
