"""What one set of rules makes of a feed's rows: one side of a preview."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from pipeline.core.issues import ERROR, located
from pipeline.core.table import Table, is_one_of
from pipeline.engine.stages import stages
from pipeline.inspect.live_feed import LiveFeed


@dataclass(frozen=True)
class PreviewResult:
    """Some rows after the last step, and their issues. Where an issue stops the load, as far as they got."""

    table: Table
    issues: pl.DataFrame

    @property
    def stopping(self) -> list[str]:
        """The messages of the errors that would stop the load."""
        general = self.issues.filter(pl.col("row").is_null(), severity=ERROR)
        return general["message"].unique(maintain_order=True).to_list()

    @property
    def errors(self) -> pl.DataFrame:
        """The first error of each row."""
        return self.issues.filter(severity=ERROR).drop_nulls("row").unique("row", keep="first").sort("row")

    def error_texts(self, rows: pl.Series) -> Iterator[str]:
        errors = self.errors
        for issue in errors.filter(is_one_of(errors["row"], rows)).iter_rows(named=True):
            yield located(issue["message"], issue["row"], issue["column"])


class AdapterPreview(LiveFeed):
    """A feed up to its normalized cells, as the feed's page shows them."""

    def result(self, offset: int, length: int) -> PreviewResult:
        rows = self.page(offset, length)
        return PreviewResult(rows.normalized or rows.raw, rows.issues)


class LoaderPreview(AdapterPreview):
    """A feed up to the values that would be stored, with the conditional columns that only help to make them."""

    def result(self, offset: int, length: int) -> PreviewResult:
        outcomes, issues = self.run(self.rows.page(offset, length), stages(self.context))
        last = outcomes[-1]
        if last.stops_load:
            return PreviewResult(last.before, issues)
        written = (last.before.find(definition.to_property) for definition in self.context.config.conditional_columns)
        helpers = {name: last.before[name] for name in written if name and name not in last.after}
        return PreviewResult(last.after.with_columns(helpers), issues)
