"""Turns one part of a change set into the changes that take it back.

A record has four states here. `was` is the record before the load and `wrote` after it. `before` is the record today,
and `after` once it is undone.
"""

from dataclasses import dataclass

import polars as pl

from pipeline.catalog.change_set import AFTER, BEFORE, CREATE, DELETE, UNCHANGED, UPDATE, Bucket, beside_stored
from pipeline.catalog.stored import NO_VALUES, differences, edited, values_in
from pipeline.catalog.undo.restorable import Restorable
from pipeline.context.records import FIELDS, KEY, Catalog, is_member
from pipeline.core.codes import LEFT_ALONE
from pipeline.core.issues import Report, quoted
from pipeline.core.table import ROW_NUMBER, is_one_of
from pipeline.definitions.schema import CHANNELS, HEX, NAME, TYPE_PATH, Schema

EXISTS = pl.col("pk").is_not_null()
LATER = "a later load has changed it"
UNFIT = "what it was no longer fits the schema or the catalog"
_VALUE = ["index", "slug"]


def with_today(changes: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """A load's changes as `was`, `wrote` and `before`, with what the load `did` and each one's `position`."""
    was = {f"was_{field}": f"before_{field}" for field in FIELDS}
    wrote = {f"wrote_{field}": f"after_{field}" for field in FIELDS}
    frame = changes.select(*KEY, did="action", first_creator="creator", **was, **wrote)
    return beside_stored(frame, catalog).with_row_index("position")


def same(one: str, other: str) -> pl.Expr:
    """Whether a record is equal in these two states."""
    return pl.all_horizontal(pl.col(f"{one}_{field}").eq_missing(pl.col(f"{other}_{field}")) for field in FIELDS)


def after_as(state: str) -> dict[str, str]:
    """The columns that make a record's `after` equal to this state."""
    return {f"after_{field}": f"{state}_{field}" for field in FIELDS}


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


@dataclass
class Updates:
    """Puts back each value that a process changed, unless it has changed again or no longer fits."""

    restorable: Restorable
    left_alone: LeftAlone

    def reverse(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The records with their `after` and `action`, and the `differences` that this makes, by position."""
        self.left_alone.records(frame.filter(~EXISTS), " is not changed back, because it has been removed since.")
        frame, edits = self._values_back(frame)
        frame = self._field_back(frame, "name", NAME, fits=pl.lit(True))
        has_parent = (frame["was_parent"] == "") | self.restorable.can_be_parents(frame["was_parent"])
        frame = self._field_back(frame, "parent", "parent", fits=pl.lit(has_parent))
        frame = self._field_back(frame, "type", TYPE_PATH, fits=pl.lit(self._fits_old_type(frame)))
        action = pl.when(same("before", "after")).then(pl.lit(UNCHANGED)).otherwise(pl.lit(UPDATE))
        return frame.with_columns(action=action), edits.with_columns(index=frame["position"].gather(edits["index"]))

    def _values_back(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The records with their `after_data`, and the edits that make it."""
        due = differences(frame["wrote_data"], frame["was_data"])
        due = _with_later_work(due.filter(frame["pk"].is_not_null().gather(due["index"])), frame)
        values = due.select(*_VALUE, type=frame["was_type"].gather(due["index"]), fragment="after")
        due = due.join(self.restorable.unfit(values).select(*_VALUE, is_unfit=True), on=_VALUE, how="left")
        due = due.with_columns(obstacle=pl.when("is_later").then(pl.lit(LATER)).when("is_unfit").then(pl.lit(UNFIT)))
        blocked = due.drop_nulls("obstacle")
        self.left_alone.values(blocked, frame)

        edits = due.filter(pl.col("obstacle").is_null()).select(*_VALUE, "before", "after")
        # Usually nothing has happened since and all comes back, which needs no taking apart.
        is_blocked = is_one_of(frame.with_row_index()["index"], blocked["index"])
        whole = frame["before_data"].eq_missing(frame["wrote_data"]) & ~is_blocked
        by_value = edited(frame["before_data"], edits.filter(~whole.gather(edits["index"])))
        return frame.with_columns(after_data=frame["was_data"].zip_with(whole, by_value)), edits

    def _fits_old_type(self, frame: pl.DataFrame) -> pl.Series:
        """Whether each record's old type still exists, and has a property for every value that stays."""
        moved = frame.with_row_index().filter(EXISTS, pl.col("was_type") != pl.col("wrote_type"))
        staying = differences(moved["was_data"], moved["after_data"], only_stated=True)
        staying = staying.select("slug", index=moved["index"].gather(staying["index"]))
        foreign = self.restorable.undefined(staying.with_columns(type=frame["was_type"].gather(staying["index"])))
        has_foreign_value = is_one_of(frame.with_row_index()["index"], foreign["index"])
        return self.restorable.are_types(frame["was_type"]) & ~has_foreign_value

    def _field_back(self, frame: pl.DataFrame, field: str, slug: str, fits: pl.Expr) -> pl.DataFrame:
        """The records with their name, type or parent put back where it can be."""
        was, wrote, today = (pl.col(f"{state}_{field}") for state in ("was", "wrote", "before"))
        due = EXISTS & (was != wrote) & (today != was)
        obstacle = pl.when(today != wrote).then(pl.lit(LATER)).when(~fits).then(pl.lit(UNFIT))
        blocked = frame.with_row_index().select("index", slug=pl.lit(slug), obstacle=pl.when(due).then(obstacle))
        self.left_alone.values(blocked.drop_nulls(), frame)
        return frame.with_columns(pl.when(due & obstacle.is_null()).then(was).otherwise(today).alias(f"after_{field}"))


def _with_later_work(due: pl.DataFrame, frame: pl.DataFrame) -> pl.DataFrame:
    """The due values with `is_later`, for those changed since. Those that are back already are left out."""
    touched = frame.with_row_index().filter(pl.col("before_data") != pl.col("wrote_data"))
    later = differences(touched["wrote_data"], touched["before_data"])
    later = later.select("slug", index=touched["index"].gather(later["index"]), today="after", is_later=True)
    due = due.join(later, on=_VALUE, how="left")
    due = due.filter(pl.col("is_later").is_null() | pl.col("today").ne_missing(pl.col("after")))
    # A color's channels stay with its hex, or the two forms would disagree.
    is_channel = (frame["scope"] == "color").gather(due["index"]) & is_one_of(due["slug"], list(CHANNELS))
    has_later_hex = is_one_of(due["index"], later.filter(slug=HEX)["index"])
    return due.with_columns(is_later=pl.col("is_later").fill_null(False) | (is_channel & has_later_hex))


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
