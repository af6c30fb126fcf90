"""A change set: each record that a process changes, before and after. See docs/reference/storage.md."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import polars as pl

from pipeline.catalog.stored import marker
from pipeline.context.records import FIELDS, KEY, Catalog, fetch_all, is_member
from pipeline.core.files import Files, Manifest, read_frame
from pipeline.core.names import fold
from pipeline.core.table import ROW_NUMBER
from pipeline.definitions.schema import NAME, TYPE_PATH
from pipeline.results.reader import page_parts

CREATE, UPDATE, DELETE, UNCHANGED = "create", "update", "delete", "unchanged"
BEFORE = [f"before_{field}" for field in FIELDS]
AFTER = [f"after_{field}" for field in FIELDS]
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
    | dict.fromkeys([*BEFORE, *AFTER], pl.String())
    | {"tags": pl.List(pl.String)}
)


def beside_stored(keyed: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """A frame of keys with each one's stored record, if any, as its `before`."""
    stored = fetch_all(catalog, keyed).rename(dict(zip(FIELDS, BEFORE, strict=True)))
    return keyed.join(stored, on=KEY, how="left", maintain_order="left")


@dataclass
class ChangePart:
    """One file of a change set, with its first and last id, and how many of its changes bear each tag."""

    file: str
    first: str
    last: str
    size: int
    tags: dict[str, int]


class ChangesManifest(Manifest):
    format: int = 1
    parts: list[ChangePart]
    summary: dict[str, Any]


@dataclass
class ChangeSet:
    """A stored change set: Parquet files in order of id, and a manifest that sums them up."""

    files: Files
    name: str
    parts: list[ChangePart]
    summary: dict[str, Any]

    @classmethod
    def open(cls, files: Files, name: str) -> Self:
        manifest = ChangesManifest.read(files, name)
        return cls(files, name, manifest.parts, manifest.summary)

    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        return (read_frame(self.files, part.file, columns) for part in self.parts)

    def attachment(self, name: str) -> pl.DataFrame | None:
        """One of its lists: `ids` (all those in the file), `missing` (those of the file before) or `moves`."""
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
            yield from rows[[position % ROW_GROUP for position in inside]].to_dicts()

    @cached_property
    def digest(self) -> str:
        """A hash that is equal for two change sets exactly when they do the same to the same records."""
        digest = hashlib.sha256()
        for frame in self.frames([*KEY, "action", *BEFORE, *AFTER]):
            digest.update(frame.write_ndjson().encode())
        return digest.hexdigest()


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

    @cached_property
    def replaced_values(self) -> pl.DataFrame:
        """`id`, `slug`, `before` and `after` of each stored value that changes, as fragments."""
        if self.differences is None or self.differences.is_empty():
            return pl.DataFrame(schema=dict.fromkeys(["id", "slug", "before", "after"], pl.String))
        edits = self.differences.filter(pl.col("before").is_not_null()).sort("index", "slug")
        return edits.select(self.records["id"].gather(edits["index"]), "slug", "before", "after")

    @cached_property
    def renamed(self) -> pl.DataFrame:
        """The entities that get another name. Case and spacing make none."""
        before, after = pl.col("before_name"), pl.col("after_name")
        changed = self.records.filter(~is_member(pl.col("scope")), before != after, before != "", action=UPDATE)
        pairs = changed.select(before, after).iter_rows()
        return changed.filter(pl.Series([fold(old) != fold(new) for old, new in pairs], dtype=pl.Boolean))
