"""Turns one part of a change set into the changes that take it back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from pipeline.catalog.change_set import (
    CREATE,
    DELETE,
    SAID_SCHEMA,
    Bucket,
    ChangeSet,
    is_in_catalog,
)
from pipeline.catalog.rewrites.base import Rewrite
from pipeline.catalog.statements.entries import ENTRY_KEY, of_records, split_by, statements_from
from pipeline.catalog.statements.settling import settle, shown_as
from pipeline.catalog.statements.text import DELETION
from pipeline.catalog.stored import NO_VALUES, has_value, marker, values_in
from pipeline.catalog.undo.authors import attributed, has_other_author, with_authors
from pipeline.catalog.undo.restorable import Restorable
from pipeline.catalog.undo.states import (
    CORRECTED,
    EXISTS,
    LATER,
    SAID_AGAIN,
    UNFIT,
    LeftAlone,
    entries_in,
    same,
    statements_in,
    with_today,
)
from pipeline.catalog.undo.values import ValueReversal
from pipeline.context.records import KEY, Catalog, is_member
from pipeline.core.codes import UNREADABLE_VALUE
from pipeline.core.issues import Report
from pipeline.core.table import is_one_of
from pipeline.definitions.schema import TYPE_PATH

_IS_MEMBER = is_member(pl.col("scope"))


@dataclass(frozen=True)
class Undone:
    """A process that is to be taken back, and what has been applied since and still stands, the earliest first."""

    process: int
    changes: ChangeSet
    later_loads: Sequence[tuple[int, ChangeSet]] = ()  # each with its loader
    later_rewrites: Sequence[Rewrite] = ()
    # Of a change to the schema or to priorities: the opposite change, for all that has been stored since.
    back: Rewrite | None = None
    # Whether it only let saved priorities take effect. These stay, and would resolve to the same again.
    only_resolved: bool = False


@dataclass
class Reversal:
    """Reverses creations, updates and removals, and reports what it has to leave alone."""

    undone: Undone
    catalog: Catalog
    restorable: Restorable
    report: Report
    left_alone: LeftAlone = field(init=False)

    def __post_init__(self) -> None:
        self.left_alone = LeftAlone(self.report)

    def of(self, changes: pl.DataFrame, referred_to: pl.DataFrame) -> Bucket:
        """The records that take these changes back. Entities in `referred_to` are not deleted."""
        frame = self._comparable(with_today(changes, self.undone.process, self.catalog))
        said = self._said_since(frame)
        statements = self._statements(frame, said)
        statements = self._as_today(statements, frame, self._obstructed(frame, statements, referred_to))
        frame = frame.with_columns(
            after_name=pl.coalesce("before_name", "was_name"),
            stays_sole=pl.col("was_statements").is_null() & same("before", "wrote")
            | pl.col("before_statements").is_null() & (EXISTS | pl.col("was_statements").is_null()),
        )
        has_parent = (frame["was_parent"] == "") | self.restorable.can_be_parents(frame["was_parent"])
        frame = self._field_back(frame, "parent", "parent", has_parent, said.filter("says_parent"))
        frame = self._field_back(
            frame, "type", TYPE_PATH, self._fits_old_type(frame, statements), said.filter("says_type")
        )
        bucket = settle(frame, statements, self.catalog)
        return shown_as(bucket, "was", same("before", "wrote")) if self.undone.only_resolved else bucket

    def _comparable(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The records that there is anything to do for, with their old types as they are called today."""
        is_gone = ~EXISTS & pl.col("wrote_type").is_not_null()
        gone, frame = split_by(frame, is_gone)
        removed = gone.filter(pl.col("did") == "update")
        self.left_alone.records(removed, " is not changed back, because it has been removed since.")
        again, frame = split_by(frame, _IS_MEMBER & EXISTS & (pl.col("did") == DELETE))
        self.left_alone.records(again.filter(~same("before", "was")), " keeps the values that it was added again with.")
        for rewrite in self.undone.later_rewrites:
            frame = frame.with_columns(rewrite.types(frame[name]) for name in ("was_type", "wrote_type"))
        return frame

    def _said_since(self, frame: pl.DataFrame) -> pl.DataFrame:
        """What each later load said of the records, with their `index` and its `loader`."""
        keys = frame.with_row_index().select("index", *KEY, "creator")
        found = [SAID_SCHEMA.to_frame().with_columns(loader=pl.lit(0, pl.Int64))]
        found += [load.said_of(keys).with_columns(loader=pl.lit(of, pl.Int64)) for of, load in self.undone.later_loads]
        said = pl.concat(found).unique().join(keys, on=KEY)
        return said.with_columns(loader=pl.when(_IS_MEMBER).then("creator").otherwise("loader"))

    def _statements(self, frame: pl.DataFrame, said: pl.DataFrame) -> pl.DataFrame:
        """The records' statements without the process's. Usually nothing has happened since, and all comes back."""
        undone = self.undone
        was_text = pl.concat_str("was_data", "was_statements", ignore_nulls=True)
        markers = list(map(marker, self.restorable.slugs))
        is_doubtful = was_text.str.contains_any(markers) if markers else pl.lit(False)
        is_plain = same("before", "wrote") & ~of_records(said["index"]) & ~is_doubtful
        if not undone.changes.has_statements:
            frame = with_authors(frame, undone.process, self.catalog)
            is_plain &= ~has_other_author()
        is_plain &= not (undone.back or undone.later_rewrites)
        plain, others = split_by(frame.with_row_index(), is_plain)
        found = [_placed(statements_in(plain.drop("index"), "was"), plain["index"])]
        if not others.is_empty():
            positions = others.select(position="index").with_row_index()
            said = said.rename({"index": "position"}).join(positions, on="position")
            found.append(_placed(statements_from(self._entries(others.drop("index"), said)), others["index"]))
        return pl.concat(found)

    def _entries(self, frame: pl.DataFrame, said: pl.DataFrame) -> pl.DataFrame:
        undone = self.undone
        was, wrote, today = (entries_in(frame, state) for state in ("was", "wrote", "before"))
        for rewrite in undone.later_rewrites:
            records = frame.with_columns(before_type=pl.coalesce("before_type", "was_type"))
            was, wrote = (rewrite.as_of_today(records, entries) for entries in (was, wrote))
        if not undone.changes.has_statements:
            was, wrote = attributed(frame, was, wrote, today)
        reversal = ValueReversal(frame, said, self.restorable, self.left_alone, undone.back)
        staying, returning = reversal.run(was, wrote, today)
        if undone.back:
            staying, failures = undone.back.apply(frame, staying)
            undone.back.report_failures(failures, frame, UNREADABLE_VALUE, self.report)
        return pl.concat([staying, returning]).unique(ENTRY_KEY, keep="first")

    def _obstructed(self, frame: pl.DataFrame, statements: pl.DataFrame, referred_to: pl.DataFrame) -> pl.Series:
        """The positions of the records that stay as they are, since they can neither go nor come back."""
        frame = frame.with_row_index().join(
            referred_to.with_columns(is_needed=True), KEY, "left", maintain_order="left"
        )
        exists = of_records(statements.drop_nulls("id")["index"])
        is_shown = exists & ~of_records(statements.filter(kind=DELETION)["index"])
        corrected = frame.filter(is_in_catalog("before"), ~exists, of_records(statements["index"]))
        needed = frame.filter(is_in_catalog("before"), ~is_shown, ~of_records(corrected["index"]), "is_needed")
        members, entities = split_by(frame.filter(~is_in_catalog("before"), is_shown), _IS_MEMBER)
        homeless = members.filter(~self.restorable.can_be_members(members["scope"], members["id"]))
        has_parent = (entities["was_parent"] == "") | self.restorable.can_be_parents(entities["was_parent"])
        unfit = entities.filter(~has_parent | ~self.restorable.are_types(entities["was_type"]))
        warn = self.left_alone.records
        warn(corrected, f" is not deleted, because {CORRECTED}.")
        warn(needed, " is not deleted, because something else refers to it.")
        warn(homeless, " is not restored, because the item or the assortment is gone.")
        warn(unfit, " is not restored, because its family or its type is gone.")
        return pl.concat([part["index"] for part in (corrected, needed, homeless, unfit)])

    @staticmethod
    def _as_today(statements: pl.DataFrame, frame: pl.DataFrame, positions: pl.Series) -> pl.DataFrame:
        if positions.is_empty():
            return statements
        today = _placed(statements_in(frame[positions], "before"), positions)
        return pl.concat([statements.filter(~of_records(positions)), today])

    def _fits_old_type(self, frame: pl.DataFrame, statements: pl.DataFrame) -> pl.Series:
        """Whether each record's old type still exists, and has a property for every value that is new since."""
        frame = frame.with_row_index()
        moved = statements.filter(of_records(frame.filter(pl.col("was_type") != pl.col("wrote_type"))["index"]))
        values = values_in(moved["data"])
        owners = frame.select("index", "was_data", type="was_type")[moved["index"].gather(values["index"])]
        values = owners.with_columns(values["slug"])
        is_old = has_value(pl.col("was_data").fill_null(NO_VALUES), pl.col("slug"))
        foreign = self.restorable.undefined(values.filter(~is_old))
        return self.restorable.are_types(frame["was_type"]) & ~is_one_of(frame["index"], foreign["index"])

    def _field_back(
        self, frame: pl.DataFrame, name: str, slug: str, fits: pl.Series, said: pl.DataFrame
    ) -> pl.DataFrame:
        """The records with their type or parent put back where it can be."""
        was, wrote, today = (pl.col(f"{state}_{name}") for state in ("was", "wrote", "before"))
        due = EXISTS & (was != wrote) & (today != was)
        obstacle = pl.when(today != wrote).then(pl.lit(LATER)).when(of_records(said["index"])).then(pl.lit(SAID_AGAIN))
        obstacle = obstacle.when(~fits).then(pl.lit(UNFIT))
        frame = frame.with_row_index()
        blocked = frame.select("index", slug=pl.lit(slug), obstacle=pl.when(due).then(obstacle))
        self.left_alone.values(blocked.drop_nulls(), frame)
        after = pl.when(due & obstacle.is_null()).then(was).otherwise(today.fill_null(was))
        return frame.with_columns(after.alias(f"after_{name}")).drop("index")


def may_leave(changes: pl.DataFrame) -> pl.DataFrame:
    """The keys of the entities that undoing these changes could delete."""
    could_be_last = (pl.col("action") == CREATE) | pl.col("after_statements").is_not_null()
    return changes.filter(~_IS_MEMBER, could_be_last).select(KEY)


def _placed(statements: pl.DataFrame, positions: pl.Series) -> pl.DataFrame:
    """The statements of some of a frame's records, with their `positions` in the whole."""
    return statements.with_columns(index=positions.gather(statements["index"]))
