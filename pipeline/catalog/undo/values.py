"""Takes back a process's statements value by value, where something has happened to a record since."""

from dataclasses import dataclass

import polars as pl

from pipeline.catalog.change_set import CREATE, EVERY_SLUG
from pipeline.catalog.rewrites.base import Rewrite
from pipeline.catalog.statements.entries import ENTRY_COLUMNS, ENTRY_KEY, IS_ID, of_records, split_by
from pipeline.catalog.statements.text import CONTESTED, CORRECTION, FILE, MISSING, PERSON
from pipeline.catalog.undo.restorable import Restorable
from pipeline.catalog.undo.states import CORRECTED, LATER, SAID_AGAIN, UNFIT, LeftAlone
from pipeline.core.table import is_one_of
from pipeline.definitions.schema import CHANNELS, HEX

_SOURCE = ["index", "loader"]
_WAS, _WROTE, _TODAY = pl.col("fragment"), pl.col("wrote"), pl.col("today")
_IS_FREE = pl.col("obstacle").is_null()


@dataclass
class ValueReversal:
    """Its entries are those of `frame`'s records. `said` has the `index`, `loader` and `said` of the later loads."""

    frame: pl.DataFrame
    said: pl.DataFrame
    restorable: Restorable
    left_alone: LeftAlone
    # Of a change to the schema: what makes the values that stay fit the old one.
    back: Rewrite | None = None

    def run(self, was: pl.DataFrame, wrote: pl.DataFrame, today: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The entries that stay as they are today, and those that come back."""
        due = self._with_obstacles(self._due(was, wrote, today))
        due = self._keeping_ids(due, today)
        self._warn(due.filter(~_IS_FREE))
        free = due.filter(_IS_FREE)
        staying = today.join(free, on=ENTRY_KEY, how="anti")
        returning = free.drop_nulls("fragment").select(ENTRY_COLUMNS)
        # A value does not come back to a loader that has since withdrawn the whole entity.
        stating = pl.concat([staying, returning]).filter(IS_ID)
        withdrawn = wrote.filter(IS_ID, kind=FILE).join(stating, on=_SOURCE, how="anti")
        return staying, returning.join(withdrawn, on=_SOURCE, how="anti")

    def _due(self, was: pl.DataFrame, wrote: pl.DataFrame, today: pl.DataFrame) -> pl.DataFrame:
        """The entries as they were, of all that the process changed or said again, unless they are back already."""
        due = was.join(wrote.select(*ENTRY_KEY, wrote="fragment", wrote_in="process"), ENTRY_KEY, "full", coalesce=True)
        is_dated = pl.lit(self.frame["wrote_statements"].is_not_null().gather(due["index"]))
        due = due.filter(_WAS.ne_missing(_WROTE) | is_dated & (pl.col("process") != pl.col("wrote_in")))
        due = due.join(today.select(*ENTRY_KEY, today="fragment", today_in="process"), on=ENTRY_KEY, how="left")
        return due.filter(_WAS.eq_missing(_WROTE) | _TODAY.ne_missing(_WAS))

    def _with_obstacles(self, due: pl.DataFrame) -> pl.DataFrame:
        owners = self.frame.select(
            "scope",
            type=pl.coalesce("was_type", "wrote_type"),
            are_dated=pl.col("wrote_statements").is_not_null() & pl.col("before_statements").is_not_null(),
        )
        due = due.hstack(owners[due["index"]])
        unfit = self.restorable.unfit(due.filter(_WROTE.fill_null("") != _WAS, pl.col("kind") != CONTESTED))
        due = due.join(unfit.select(*ENTRY_KEY, is_unfit=True), on=ENTRY_KEY, how="left")
        due = due.join(self.said.group_by(_SOURCE).agg(pl.col("said").unique().str.join()), on=_SOURCE, how="left")

        said = pl.col("said")
        names_it = said.str.contains("," + pl.col("slug") + ",", literal=True) | said.str.contains(
            EVERY_SLUG, literal=True
        )
        is_said = said.is_not_null() & (IS_ID | (pl.col("kind") == MISSING) | names_it)
        is_said |= pl.col("are_dated") & (pl.col("today_in") != pl.col("wrote_in"))
        has_changed = _TODAY.ne_missing(_WROTE)
        by_person = pl.when((has_changed | is_said) & (pl.col("loader") == PERSON)).then(pl.lit(CORRECTED))
        obstacle = by_person.when(has_changed).then(pl.lit(LATER)).when(is_said).then(pl.lit(SAID_AGAIN))
        due = due.with_columns(obstacle=obstacle.when("is_unfit").then(pl.lit(UNFIT)))
        # A color's channels stay with its hex, or the two forms would disagree.
        is_color = (pl.col("scope") == "color") & pl.col("slug").is_in([HEX, *CHANNELS])
        due = _together(due, pl.when(is_color).then("index"))
        # What a change to the schema moved from one place to another goes back whole, or not at all.
        return _together(due, pl.lit(self.back.groups(self.frame).gather(due["index"]))) if self.back else due

    def _keeping_ids(self, due: pl.DataFrame, today: pl.DataFrame) -> pl.DataFrame:
        """A source goes on stating an entity while any of its values stays, and then keeps the required ones."""
        staying = today.join(due.filter(_IS_FREE), on=ENTRY_KEY, how="anti")
        speaking = staying.filter(pl.col("kind").is_in([FILE, MISSING, CORRECTION])).unique(_SOURCE)
        due = due.join(speaking.select(*_SOURCE, speaks=True), on=_SOURCE, how="left")
        is_first_id = IS_ID & _WAS.is_null() & pl.col("kind").is_in([FILE, CORRECTION])
        cause = pl.when(pl.col("loader") == PERSON).then(pl.lit(CORRECTED)).otherwise(pl.lit(LATER))
        due = due.with_columns(pl.col("obstacle").fill_null(pl.when(is_first_id, "speaks").then(cause)))
        of_id = pl.when(is_first_id).then("obstacle").max().over(_SOURCE)
        is_needed = self.restorable.are_required(due) & _WAS.is_null()
        return due.with_columns(pl.col("obstacle").fill_null(pl.when(is_needed).then(of_id)))

    def _warn(self, blocked: pl.DataFrame) -> None:
        self.left_alone.has_left_any |= not blocked.is_empty()
        ids, values = split_by(blocked.filter(_WAS.ne_missing(_TODAY), pl.col("kind") != CONTESTED), IS_ID)
        kept = ids.filter(_WAS.is_null(), self.frame["did"].gather(ids["index"]) == CREATE)
        has_changed = is_one_of(kept["index"], values.filter(obstacle=LATER)["index"])
        kept = kept.with_columns(obstacle=pl.when(has_changed).then(pl.lit(LATER)).otherwise("obstacle"))
        for (obstacle,), part in kept.partition_by("obstacle", as_dict=True).items():
            self.left_alone.records(self.frame[part["index"].unique()], f" is not deleted, because {obstacle}.")
        if not (self.back and self.back.converts):
            self.left_alone.values(values.filter(~of_records(kept["index"])), self.frame)


def _together(due: pl.DataFrame, group: pl.Expr) -> pl.DataFrame:
    """The entries, where an obstacle to one of a group holds back the others. Null is no group."""
    of_group = pl.when(pl.col("group").is_not_null()).then(pl.col("obstacle").max().over("group"))
    return due.with_columns(group=group).with_columns(pl.col("obstacle").fill_null(of_group)).drop("group")
