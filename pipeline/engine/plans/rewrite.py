"""The plan of a change to the schema or to priorities."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from pipeline.catalog.change_set import Bucket, beside_stored
from pipeline.catalog.guards import Hold
from pipeline.catalog.rewrites.base import Rewrite
from pipeline.catalog.statements.entries import entries_of, statements_from
from pipeline.catalog.statements.settling import settle
from pipeline.catalog.statements.text import statements_of
from pipeline.core.codes import UNREADABLE_VALUE, VALUE_DROPPED
from pipeline.core.issues import Report
from pipeline.core.table import ROW_NUMBER
from pipeline.definitions.schema_changes import SchemaChange
from pipeline.engine.compare import ChangePlan
from pipeline.engine.runner import Runner


class RewritePlan(ChangePlan):
    """Takes every record within a rewrite's reach through it. `notes` say what else it changes, in sentences."""

    def __init__(self, runner: Runner, rewrite: Rewrite[Any], notes: Sequence[str], doubts: Sequence[str]) -> None:
        super().__init__(runner, rewrite.catalog)
        self._rewrite = rewrite
        self._notes = notes
        self._doubts = doubts

    def buckets(self, report: Report) -> Iterator[Bucket]:
        rewrite, request = self._rewrite, self._rewrite.request
        may_drop = isinstance(request, SchemaChange) and request.drop_unreadable
        rewrite.prepare()
        for keys in self.in_batches(rewrite.reach()):
            records = beside_stored(keys, self.catalog).drop_nulls("pk")
            entries, failures = rewrite.apply(records, entries_of(statements_of(records)))
            rewrite.report_failures(failures, records, VALUE_DROPPED if may_drop else UNREADABLE_VALUE, report)
            records = records.with_columns(
                after_type=rewrite.types(records["before_type"]), row=pl.lit(None, ROW_NUMBER)
            )
            yield settle(records, statements_from(entries), self.catalog)

    def holds(self) -> list[Hold]:
        advice = "Approve, and then check that rule before its next file is loaded."
        return [
            Hold(guard="rules", title="A rule may change its meaning", finding=doubt, advice=advice)
            for doubt in self._doubts
        ]

    def summary(self) -> dict[str, Any]:
        return {"notes": list(self._notes)}
