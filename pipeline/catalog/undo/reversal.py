"""Turns one part of a change set into the changes that take it back. `states` explains the columns."""

import polars as pl

from pipeline.catalog.change_set import AFTER, BEFORE, CREATE, DELETE, UNCHANGED, UPDATE, Bucket
from pipeline.catalog.stored import NO_VALUES, edited, values_in
from pipeline.catalog.undo.left_alone import LATER, UNFIT, LeftAlone
from pipeline.catalog.undo.restorable import Restorable
from pipeline.catalog.undo.states import EXISTS, after_as, same, with_today
from pipeline.catalog.undo.updates import Updates
from pipeline.context.records import KEY, Catalog
from pipeline.core.issues import Report
from pipeline.core.table import ROW_NUMBER
from pipeline.definitions.schema import Schema


class Reversal:
    """Reverses creations, updates and removals, and reports what it has to leave alone."""

    def __init__(self, catalog: Catalog, then: Schema, now: Schema, report: Report) -> None:
        self._catalog = catalog
        self._restorable = Restorable(catalog, then, now)
        self._left_alone = LeftAlone(report)

    def of(self, changes: pl.DataFrame, referred_to: pl.DataFrame) -> Bucket:
        """The records that take these changes back. Entities in `referred_to` are not deleted."""
        frame = with_today(changes, self._catalog)
        updates, edits = Updates(self._restorable, self._left_alone).reverse(frame.filter(did=UPDATE))
        parts = [
            updates,
            self._delete_created(frame.filter(did=CREATE), referred_to),
            self._restore_members(frame.filter(did=DELETE)),
        ]
        columns = ["position", *KEY, "action", "pk", "previous", *BEFORE, *AFTER]
        planned = pl.concat(part.select(*columns, creator=pl.coalesce("creator", "first_creator")) for part in parts)
        return Bucket(planned.sort("position").with_columns(row=pl.lit(None, ROW_NUMBER)), edits)

    def _delete_created(self, frame: pl.DataFrame, referred_to: pl.DataFrame) -> pl.DataFrame:
        """Delete the created records that nothing has changed since, and that nothing refers to."""
        frame = frame.join(referred_to.with_columns(is_needed=True), on=KEY, how="left", maintain_order="left")
        is_untouched = same("before", "wrote")
        is_needed = pl.col("is_needed").fill_null(False)
        warn = self._left_alone.records
        warn(frame.filter(EXISTS, ~is_untouched), f" is not deleted, because {LATER}.")
        warn(frame.filter(is_untouched, is_needed), " is not deleted, because something else refers to it.")
        action = pl.when(is_untouched & ~is_needed).then(pl.lit(DELETE)).otherwise(pl.lit(UNCHANGED))
        return frame.with_columns(**after_as("before"), action=action)

    def _restore_members(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Put back the removed members whose item and assortment still exist."""
        can_return = pl.lit(self._restorable.can_be_members(frame["scope"], frame["id"]))
        warn = self._left_alone.records
        warn(frame.filter(EXISTS, ~same("before", "was")), " keeps the values that it was added again with.")
        warn(frame.filter(~EXISTS, ~can_return), " is not restored, because the item or the assortment is gone.")
        action = pl.when(~EXISTS & can_return).then(pl.lit(CREATE)).otherwise(pl.lit(UNCHANGED))
        frame = frame.with_columns(**after_as("was"), action=action)
        return frame.with_columns(after_data=self._fitting_values(frame))

    def _fitting_values(self, frame: pl.DataFrame) -> pl.Series:
        """The old values of the restored members, without those that cannot come back."""
        values = values_in(frame["was_data"].set(frame["action"] != CREATE, NO_VALUES), self._restorable.slugs)
        unfit = self._restorable.unfit(values.with_columns(type=frame["was_type"].gather(values["index"])))
        self._left_alone.values(unfit.with_columns(obstacle=pl.lit(UNFIT)), frame)
        removals = unfit.select("index", "slug", before="fragment", after=pl.lit(None, pl.String))
        return edited(frame["was_data"], removals)
