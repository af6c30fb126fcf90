"""The plan of an undo: a change set reversed, without losing what was done since."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from pipeline.catalog.change_set import CREATE, DELETE, UPDATE, Bucket, ChangeSet
from pipeline.catalog.undo.links import TARGET, links_in, reference_slugs, still_referred_to
from pipeline.catalog.undo.reversal import Reversal
from pipeline.context.records import KEY, Catalog, is_member
from pipeline.core.issues import Report
from pipeline.definitions.schema import Schema
from pipeline.engine.compare import COMPARE, ChangePlan
from pipeline.engine.runner import Runner

_KEYS = pl.Schema(dict.fromkeys(KEY, pl.String()))


class UndoPlan(ChangePlan):
    """Takes back the change set `undone`, which was made under `schema_then`. The runner has today's schema."""

    def __init__(self, runner: Runner, catalog: Catalog, undone: ChangeSet, schema_then: Schema) -> None:
        super().__init__(runner, catalog)
        self._undone = undone
        self._schema_then = schema_then
        self._schema = runner.context.schema

    def buckets(self, report: Report) -> Iterator[Bucket]:
        needed = self._still_needed()
        reversal = Reversal(self.catalog, self._schema_then, self._schema, report)
        for done, changes in enumerate(self._undone.frames()):
            self.runner.watcher.progress(COMPARE, done / len(self._undone.parts))
            yield reversal.of(changes, needed)

    def summary(self) -> dict[str, Any]:
        return {"createdByOthers": 0}

    def _still_needed(self) -> pl.DataFrame:
        """The keys of the created entities that something will still point to after the undo."""
        none = _KEYS.to_frame()
        created = none
        for changes in self._undone.frames([*KEY, "action"]):
            created = created.vstack(changes.filter(~is_member(pl.col("scope")), action=CREATE).select(KEY))
        if created.is_empty():
            return none

        def links_to_created(records: pl.DataFrame) -> pl.DataFrame:
            return links_in(records, self._schema).join(created, left_on=TARGET, right_on=KEY, how="semi")

        links = [links_to_created(records) for records in self.catalog.linking(reference_slugs(self._schema))]
        if all(found.is_empty() for found in links):
            return none
        # A trial that deletes all it can shows which of today's links the undo itself takes away.
        trial = Reversal(self.catalog, self._schema_then, self._schema, Report())
        leaving, updated, new_links = [none], [none], []
        for changes in self._undone.frames():
            planned = trial.of(changes, none).records
            leaving.append(planned.filter(action=DELETE).select(KEY))
            updates = planned.filter(action=UPDATE)
            after = updates.select(*KEY, type="after_type", parent="after_parent", data="after_data")
            updated.append(after.select(KEY))
            new_links.append(links_to_created(after))
        untouched = pl.concat(links).join(pl.concat(updated), on=KEY, how="anti")
        return still_referred_to(pl.concat(leaving), pl.concat([untouched, *new_links]))
