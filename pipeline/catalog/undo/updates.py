"""Takes a load's updates back, value by value."""

from dataclasses import dataclass

import polars as pl

from pipeline.catalog.change_set import UNCHANGED, UPDATE
from pipeline.catalog.stored import differences, edited
from pipeline.catalog.undo.left_alone import LATER, UNFIT, LeftAlone
from pipeline.catalog.undo.restorable import Restorable
from pipeline.catalog.undo.states import EXISTS, same
from pipeline.core.table import is_one_of
from pipeline.definitions.schema import CHANNELS, HEX, NAME, TYPE_PATH

_VALUE = ["index", "slug"]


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
