"""A change set: each record that a process changes, before and after. See docs/reference/storage.md."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import polars as pl

from pipeline.catalog.statements.text import is_deleted
from pipeline.catalog.stored import is_number, marker, number_in
from pipeline.context.records import FIELDS, KEY, Catalog, fetch_all, is_member
from pipeline.core.files import Files, Manifest, read_frame
from pipeline.core.limits import Limits
from pipeline.core.table import ROW_NUMBER
from pipeline.definitions.schema import NAME, TYPE_PATH
from pipeline.results.reader import page_parts

CREATE, UPDATE, DELETE, UNCHANGED = "create", "update", "delete", "unchanged"
BEFORE = [f"before_{name}" for name in FIELDS]
AFTER = [f"after_{name}" for name in FIELDS]
STATEMENTS = ["before_statements", "after_statements"]
# The slugs under which a record's own fields are counted and shown among its values.
FIELD_SLUGS = {"name": NAME, "type": TYPE_PATH, "parent": "parent"}
# A page reads only the row groups that hold its changes.
ROW_GROUP = 2_000

# `tags` are what pages filter by: the action (`<action>:<scope>` for a member), `changed:<slug>`, `cleared:<slug>`,
# CLEARED and FOREIGN. `created:<slug>` is counted like a tag, but is read from the values.
CLEARED, FOREIGN, CREATED = "cleared", "foreign", "created:"
CHANGE_SCHEMA = pl.Schema(
    dict.fromkeys([*KEY, "action"], pl.String())
    | {"row": ROW_NUMBER(), "pk": pl.Int64(), "previous": pl.Int64(), "creator": pl.Int64()}
    | dict.fromkeys([*BEFORE, *AFTER, *STATEMENTS], pl.String())
    | {"tags": pl.List(pl.String)}
)
# `said` lists slugs and `name` between commas, or is EVERY_SLUG.
SAID_SCHEMA = pl.Schema(
    dict.fromkeys([*KEY, "said"], pl.String()) | dict.fromkeys(["says_type", "says_parent"], pl.Boolean())
)
EVERY_SLUG = "*"
_NONE_REPLACED = pl.DataFrame(schema=dict.fromkeys(["id", "slug", "before", "after"], pl.String) | {"index": pl.UInt32})
_NO_MOVES = pl.DataFrame(schema=_NONE_REPLACED.schema | dict.fromkeys(["old", "new"], pl.Float64))
_NAMING = (*KEY, "action", "before_name", "after_name")


def as_before(records: pl.DataFrame) -> pl.DataFrame:
    """Stored records with their fields as a change's `before`."""
    return records.rename({name: f"before_{name}" for name in (*FIELDS, "statements")})


def beside_stored(keyed: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """A frame of keys with each one's stored record, if any, as its `before`. It may be one that a person deleted."""
    stored = as_before(fetch_all(catalog, keyed, deleted_too=True))
    return keyed.join(stored, on=KEY, how="left", maintain_order="left")


def batches(keys: pl.DataFrame, limits: Limits) -> Iterator[pl.DataFrame]:
    """A bucket's worth of keys at a time, each batch in order of id. Keys that share a `group` stay together."""
    ordered = keys.with_columns(group="group" if "group" in keys else "id").sort("group")
    first_of_group = pl.col("group").rank("min") - 1
    for batch in ordered.with_columns(group=first_of_group // limits.bucket_records).partition_by("group"):
        yield batch.drop("group").sort("id", "scope")


def is_in_catalog(state: str) -> pl.Expr:
    """Whether a record exists in this state, and no person has deleted it."""
    return pl.col(f"{state}_type").is_not_null() & ~is_deleted(pl.col(f"{state}_statements"))


def with_action(records: pl.DataFrame) -> pl.DataFrame:
    """The records with what happens to each, as far as the catalog shows it."""
    was_shown, is_shown = is_in_catalog("before"), is_in_catalog("after")
    differs = pl.any_horizontal(pl.col(before) != pl.col(after) for before, after in zip(BEFORE, AFTER, strict=True))
    comes_or_goes = pl.when(is_shown & ~was_shown).then(pl.lit(CREATE)).when(was_shown & ~is_shown).then(pl.lit(DELETE))
    return records.with_columns(
        action=comes_or_goes.when(is_shown & differs).then(pl.lit(UPDATE)).otherwise(pl.lit(UNCHANGED))
    )


@dataclass
class ChangePart:
    """One file of a change set, with its first and last id, and how many of its changes bear each tag."""

    file: str
    first: str
    last: str
    size: int
    tags: dict[str, int]


class ChangesManifest(Manifest):
    format: int = 3
    parts: list[ChangePart]
    # The records whose statements change while the catalog shows the same.
    unseen: list[ChangePart] = []
    # What a loader's file said of each record, whether or not that changed it.
    said: list[ChangePart] = []
    summary: dict[str, Any]


@dataclass
class ChangeSet:
    """A stored change set: Parquet files in order of id, and a manifest that sums them up."""

    files: Files
    name: str
    manifest: ChangesManifest

    @classmethod
    def open(cls, files: Files, name: str) -> Self:
        return cls(files, name, ChangesManifest.read(files, name))

    @property
    def parts(self) -> list[ChangePart]:
        return self.manifest.parts

    @property
    def all_parts(self) -> list[ChangePart]:
        """With those of the changes that the catalog does not show."""
        return [*self.parts, *self.manifest.unseen]

    @property
    def summary(self) -> dict[str, Any]:
        return self.manifest.summary

    @property
    def has_statements(self) -> bool:
        """Format 1 says only what the catalog showed."""
        return self.manifest.format > 1

    def file_names(self) -> set[str]:
        parts = [*self.all_parts, *self.manifest.said]
        return {self.name, *(part.file for part in parts), *self.summary["files"].values()}

    def frames(self, columns: Sequence[str] | None = None, *, unseen_too: bool = False) -> Iterator[pl.DataFrame]:
        return (self.read(part, columns) for part in (self.all_parts if unseen_too else self.parts))

    def among(self, keys: pl.DataFrame) -> pl.DataFrame:
        """The changes to these records, unseen ones too."""
        near = _near(self.all_parts, keys["id"])
        return pl.concat([CHANGE_SCHEMA.to_frame(), *(self.read(part).join(keys, KEY, "semi") for part in near)])

    def said_of(self, keys: pl.DataFrame) -> pl.DataFrame:
        """What its file said of these records, as in SAID_SCHEMA. Format 1 has only the ids, and may have said all."""
        if not self.has_statements and (ids := self.attachment("ids")) is not None:
            everything = {"said": pl.lit(EVERY_SLUG), "says_type": pl.lit(True), "says_parent": pl.lit(True)}
            return keys.select(KEY).join(ids, on="id", how="semi").with_columns(**everything)
        near = (read_frame(self.files, part.file) for part in _near(self.manifest.said, keys["id"]))
        return pl.concat([SAID_SCHEMA.to_frame(), *(said.join(keys, on=KEY, how="semi") for said in near)])

    def read(self, part: ChangePart, columns: Sequence[str] | None = None) -> pl.DataFrame:
        wanted = columns or CHANGE_SCHEMA.names()
        lacking = [] if self.has_statements else [name for name in STATEMENTS if name in wanted]
        frame = read_frame(self.files, part.file, [name for name in wanted if name not in lacking])
        return frame.with_columns(pl.lit(None, pl.String).alias(name) for name in lacking).select(wanted)

    def attachment(self, name: str) -> pl.DataFrame | None:
        """One of its lists: `ids`, `missing`, `absent`, `links` or `moves`."""
        file = self.summary["files"].get(name)
        return read_frame(self.files, file) if file else None

    def find(self, scope: str, federated_id: str) -> dict[str, Any] | None:
        """The change to one record, if there is one."""
        return next((change for change in self.about(federated_id) if change["scope"] == scope), None)

    def about(self, federated_id: str) -> list[dict[str, Any]]:
        """The changes to the records that have an id, in whatever scope."""
        is_wanted = pl.col("id") == federated_id
        parts = (part for part in self.parts if part.first <= federated_id <= part.last)
        return [change for part in parts for change in self.matching(part, is_wanted, 0, part.size)]

    def matching(self, part: ChangePart, condition: pl.Expr, skip: int, most: int) -> Iterator[dict[str, Any]]:
        """The changes in a part that meet the condition. Only the row groups that hold them are read."""
        stored = pl.scan_parquet(self.files.read(part.file))
        positions = stored.select(pl.arg_where(condition).slice(skip, most)).collect().to_series()
        for group, inside in groupby(positions, lambda position: position // ROW_GROUP):
            rows = stored.slice(group * ROW_GROUP, ROW_GROUP).collect()
            for change in rows[[position % ROW_GROUP for position in inside]].to_dicts():
                yield dict.fromkeys(STATEMENTS) | change

    @cached_property
    def digest(self) -> str:
        """A hash that is equal for two change sets exactly when they do the same to the same records."""
        digest = hashlib.sha256()
        for frame in self.frames([*KEY, "action", *BEFORE, *AFTER]):
            digest.update(frame.write_ndjson().encode())
        return digest.hexdigest()


def _near(parts: list[ChangePart], ids: pl.Series) -> list[ChangePart]:
    """The parts that may hold one of the ids."""
    return [part for part in parts if ids.is_between(pl.lit(part.first), pl.lit(part.last)).any()]


@dataclass(frozen=True)
class ChangeList:
    """The changes that bear a tag, in order of id. It can be given to a paginator."""

    changes: ChangeSet
    tag: str | None = None

    def __len__(self) -> int:
        return sum(map(self._count, self.changes.parts))

    def __getitem__(self, window: slice) -> list[dict[str, Any]]:
        parts = self.changes.parts
        found: list[dict[str, Any]] = []
        for position, offset, length in page_parts(window, map(self._count, parts)):
            found += self.changes.matching(parts[position], self._condition(), offset, length)
        return found

    def _condition(self) -> pl.Expr:
        if self.tag is None:
            return pl.col("action").is_not_null()
        if self.tag.startswith(CREATED):
            has_value = pl.col("after_data").str.contains(marker(self.tag.removeprefix(CREATED)), literal=True)
            return (pl.col("action") == CREATE) & has_value
        return pl.col("tags").list.contains(self.tag)

    def _count(self, part: ChangePart) -> int:
        return part.size if self.tag is None else part.tags.get(self.tag, 0)


@dataclass
class Bucket:
    """Some records in order of id, unchanged ones too, with their action and their state before and after."""

    records: pl.DataFrame
    # The `stored.differences` of the updated records.
    differences: pl.DataFrame | None = None
    # How many of the values that were given do not show, by the source that outranks them.
    outranked: Counter[int] = field(default_factory=Counter)
    # What a loader's file said of the records, as in SAID_SCHEMA.
    said: pl.DataFrame | None = None
    # The ids among them that `whenMissing` applies to for the first time.
    gone_missing: pl.Series | None = None

    @cached_property
    def replaced_values(self) -> pl.DataFrame:
        """`id`, `slug`, `before` and `after` of each stored value that changes, and its record's `index`."""
        if self.differences is None or self.differences.is_empty():
            return _NONE_REPLACED
        edits = self.differences.filter(pl.col("before").is_not_null())
        return edits.select(self.records["id"].gather(edits["index"]), "slug", "before", "after", "index")

    @cached_property
    def moved_numbers(self) -> pl.DataFrame:
        """Those of the `replaced_values` that are numbers on both sides, with these as `old` and `new`."""
        if self.replaced_values.is_empty():
            return _NO_MOVES
        numbers = self.replaced_values.filter(is_number(pl.col("before")))
        return numbers.with_columns(old=number_in(pl.col("before")), new=number_in(pl.col("after"))).drop_nulls()

    @cached_property
    def renamed(self) -> pl.DataFrame:
        """The entities that get another name."""
        return with_other_name(self.records[_NAMING].filter(action=UPDATE))


def with_other_name(records: pl.DataFrame) -> pl.DataFrame:
    """The entities whose name after is another than before. Case and spacing make none."""
    before, after = pl.col("before_name"), pl.col("after_name")
    changed = records.filter(~is_member(pl.col("scope")), before != after, before != "")
    if changed.is_empty():
        return changed
    old, new = (in_one_case(name).str.replace_all(r"\s+", "") for name in (before, after))
    return changed.filter(old != new)


def in_one_case(name: pl.Expr) -> pl.Expr:
    """By way of both cases, so that `ß`, `ẞ` and `ss` come out alike."""
    return name.str.to_lowercase().str.to_uppercase()
