"""The plan of an undo: a change set reversed, without losing what was done since."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from pipeline.catalog.change_set import DELETE, Bucket
from pipeline.catalog.referrers import Referrers
from pipeline.catalog.undo.restorable import Restorable
from pipeline.catalog.undo.reversal import Reversal, Undone, may_leave
from pipeline.context.records import KEY, KEY_SCHEMA, Catalog, is_member
from pipeline.core.issues import Report
from pipeline.definitions.schema import Schema
from pipeline.engine.compare import COMPARE, ChangePlan
from pipeline.engine.runner import Runner

_NO_KEYS = KEY_SCHEMA.to_frame()


class UndoPlan(ChangePlan):
    """Takes back a process whose old values were stored under `schema_then`. The runner has the schema to come."""

    def __init__(self, runner: Runner, catalog: Catalog, undone: Undone, schema_then: Schema) -> None:
        super().__init__(runner, catalog)
        self._undone = undone
        self._schema_then = schema_then
        self._schema = runner.context.schema
        self._has_left_any = False

    def buckets(self, report: Report) -> Iterator[Bucket]:
        leaving, returning = [_NO_KEYS], [_NO_KEYS]
        for changes in self._undone.changes.frames([*KEY, "action", "after_statements"], unseen_too=True):
            leaving.append(may_leave(changes))
            returning.append(changes.filter(~is_member(pl.col("scope")), action=DELETE).select(KEY))
        restorable = Restorable(self.catalog, self._schema_then, self._schema, pl.concat(returning))
        needed = self._still_needed(pl.concat(leaving), restorable)
        reversal = Reversal(self._undone, self.catalog, restorable, report)
        for changes in self._parts():
            yield reversal.of(changes, needed)
        self._has_left_any = reversal.left_alone.has_left_any

    def summary(self) -> dict[str, Any]:
        return {"createdByOthers": 0, "leftAlone": self._has_left_any}

    def _parts(self) -> Iterator[pl.DataFrame]:
        """The changes to take back. With a way `back`, also a blank one for each other record that it reaches."""
        changes, back = self._undone.changes, self._undone.back
        if back is None:
            count = len(changes.parts) + len(changes.manifest.unseen)
            for done, part in enumerate(changes.frames(unseen_too=True)):
                self.runner.watcher.progress(COMPARE, done / count)
                yield part
            return
        changed = pl.concat([_NO_KEYS, *changes.frames(KEY, unseen_too=True)])
        for keys in self.in_batches(back.reach(changed)):
            yield keys.join(changes.among(keys), on=KEY, how="left", maintain_order="left")

    def _still_needed(self, entities: pl.DataFrame, restorable: Restorable) -> pl.DataFrame:
        """The keys of those of the entities that something will still point to after the undo."""
        referrers = Referrers(entities, self.catalog, self._schema)
        if not referrers:
            return _NO_KEYS
        # A trial that deletes all it can shows which of today's pointers the undo itself takes away.
        trial = Reversal(self._undone, self.catalog, restorable, Report())
        leaving = [_NO_KEYS]
        for changes in self._parts():
            planned = trial.of(changes, _NO_KEYS).records
            referrers.note(planned)
            leaving.append(planned.filter(~is_member(pl.col("scope")), action=DELETE).select(KEY))
        return referrers.needed(pl.concat(leaving), by_members=True)
