"""The plan that brings deleted entities back."""

from collections.abc import Iterator

import polars as pl

from pipeline.catalog.change_set import Bucket, as_before
from pipeline.catalog.rewrites.base import Rewrite
from pipeline.catalog.statements.entries import ENTRY_KEY, entries_of, statements_from
from pipeline.catalog.statements.settling import settle
from pipeline.catalog.statements.text import CONTESTED, DELETION, is_deleted, statements_of
from pipeline.catalog.stored import as_text
from pipeline.catalog.undo.restorable import Restorable
from pipeline.catalog.undo.reversal import Reversal, Undone
from pipeline.context.records import KEY, KEY_SCHEMA, fetch_all, is_member
from pipeline.core.codes import VALUE_DROPPED
from pipeline.core.issues import Report, quoted
from pipeline.definitions.corrections import Entities
from pipeline.definitions.schema import Schema
from pipeline.engine.plans.by_hand import HandPlan


class RestorationPlan(HandPlan[Entities]):
    """Brings deleted entities back as their sources have them today, with their families and what went with them."""

    request_type = Entities

    def deletion(self, process: int) -> tuple[Undone, Schema] | None:
        """What an undo of the deletion would need, and its schema. None once its change set is pruned."""
        raise NotImplementedError

    def buckets(self, report: Report) -> Iterator[Bucket]:
        self.require(is_deleted(pl.col("before_statements")), "{} is not among the deleted entities.")
        named = self._deleted(self.keys)
        families = named.filter(pl.col("parent") != "").select("scope", id="parent")
        options = self._deleted(self.catalog.options_of(named.filter(scope="item")["id"], deleted_too=True))
        # An option that was deleted by itself, before its family, stays away.
        options = options.join(named, left_on=["parent", "process"], right_on=["id", "process"], how="semi")
        returning = pl.concat([named, self._deleted(families), options]).unique()
        lost = families.join(fetch_all(self.catalog, families, deleted_too=True), on=KEY, how="anti")["id"]
        restorable = Restorable(self.catalog, self.schema, self.schema, returning)
        for records in self.records(returning):
            records = records.with_columns(after_parent=pl.col("before_parent").replace(lost.unique().to_list(), ""))
            entries = entries_of(statements_of(records).filter(pl.col("kind") != DELETION))
            yield settle(records, statements_from(_with_targets(entries, records, restorable, report)), self.catalog)
        for (process,), items in (
            returning.filter(scope="item").sort("process").partition_by("process", as_dict=True).items()
        ):
            yield from self._memberships(process, items, report)

    def _deleted(self, keys: pl.DataFrame) -> pl.DataFrame:
        """KEY and `parent` of the deleted entities among these, with the `process` that deleted each."""
        records = as_before(fetch_all(self.catalog, keys, deleted_too=True))
        deletions = statements_of(records).filter(kind=DELETION)
        return records.select(*KEY, parent="before_parent")[deletions["index"]].with_columns(deletions["process"])

    def _memberships(self, process: int, items: pl.DataFrame, report: Report) -> Iterator[Bucket]:
        """They come back as they would with an undo of the deletion."""
        if found := self.deletion(process):
            undone, then = found
            reversal = Reversal(undone, self.catalog, Restorable(self.catalog, then, self.schema, items), report)
            for changes in undone.changes.frames():
                members = changes.filter(is_member(pl.col("scope"))).join(items, on="id", how="semi")
                if not members.is_empty():
                    yield reversal.of(members, KEY_SCHEMA.to_frame())


def _with_targets(entries: pl.DataFrame, records: pl.DataFrame, restorable: Restorable, report: Report) -> pl.DataFrame:
    """The entries without the references to what has left the catalog meanwhile, which are warned of."""
    values = entries.filter(pl.col("kind") != CONTESTED)
    unfit = restorable.unfit(values.with_columns(type=records["before_type"].gather(values["index"])))
    fault = "It refers to " + quoted(unfit.select(as_text(pl.col("fragment"))).to_series()) + ", which is gone."
    Rewrite.report_failures(unfit.select("index", "slug", fault=fault), records, VALUE_DROPPED, report)
    return entries.join(unfit, on=ENTRY_KEY, how="anti")
