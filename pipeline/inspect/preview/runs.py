"""What one set of rules makes of a feed's rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from pipeline.core.issues import ERROR, located
from pipeline.core.table import Table
from pipeline.engine.stages import stages
from pipeline.inspect.live_feed import LiveFeed


@dataclass(frozen=True)
class Result:
    """Where an issue stops the load, `table` holds the rows as far as they got."""

    table: Table
    issues: pl.DataFrame

    @property
    def stopping(self) -> list[str]:
        general = self.issues.filter(pl.col("row").is_null(), severity=ERROR)
        return general["message"].unique(maintain_order=True).to_list()

    @property
    def errors(self) -> pl.DataFrame:
        """The first of each row."""
        return self.issues.filter(severity=ERROR).drop_nulls("row").unique("row", keep="first").sort("row")

    def error_texts(self, rows: pl.Series) -> Iterator[str]:
        for issue in self.errors.filter(pl.col("row").is_in(rows.implode())).iter_rows(named=True):
            yield located(issue["message"], issue["row"], issue["column"])


class AdapterRun(LiveFeed):
    """Ends with the normalized cells, as the feed's page does."""

    def result(self, offset: int, length: int) -> Result:
        rows = self.page(offset, length)
        return Result(rows.normalized or rows.raw, rows.issues)


class LoaderRun(AdapterRun):
    """Ends with the values that would be stored, and the conditional columns that only help to make them."""

    def result(self, offset: int, length: int) -> Result:
        raw = self.raw_page(offset, length)
        outcomes, issues = self.run(raw, stages(self.context))
        last = outcomes[-1]
        if last.stops_load:
            return Result(last.before, issues)
        targets = (last.before.find(definition.to_property) for definition in self.context.config.conditional_columns)
        helpers = {name: last.before[name] for name in targets if name and name not in last.after}
        return Result(last.after.with_columns(helpers), issues)
