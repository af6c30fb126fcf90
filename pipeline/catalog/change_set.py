"""A change set: each record that a process changes, before and after. docs/storage.md describes the format."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from pipeline.catalog.records import FIELDS, KEY, Catalog, fetch_all
from pipeline.files import Files, read_frame, read_manifest
from pipeline.table import ROW_NUMBER

FORMAT = 1
CREATE, UPDATE, DELETE, UNCHANGED = "create", "update", "delete", "unchanged"
BEFORE = [f"before_{field}" for field in FIELDS]
AFTER = [f"after_{field}" for field in FIELDS]

# `tags` are what pages filter by: the action (`member:<action>` for a member), `changed:<slug>`, `cleared:<slug>`.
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
class ChangeSet:
    files: Files
    name: str
    # Each has its `file`, its `first` and `last` id, its `size`, and how many of its changes bear each of its `tags`.
    parts: list[dict[str, Any]]
    summary: dict[str, Any]

    @classmethod
    def open(cls, files: Files, name: str) -> Self:
        return cls(files, name, **read_manifest(files, name, FORMAT))

    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        return (read_frame(self.files, part["file"], columns) for part in self.parts)

    def side_frame(self, name: str) -> pl.DataFrame | None:
        """`ids` (all those in the file), `missing` (those of the file before that it lacks) or `moves`."""
        file = self.summary["files"].get(name)
        return read_frame(self.files, file) if file else None

    def find(self, scope: str, federated_id: str) -> dict[str, Any] | None:
        for part in self.parts:
            if part["first"] <= federated_id <= part["last"]:
                found = read_frame(self.files, part["file"]).filter(scope=scope, id=federated_id)
                if not found.is_empty():
                    return found.row(0, named=True)
        return None

    def digest(self) -> str:
        """Equal for two change sets exactly when they do the same to the same records."""
        digest = hashlib.sha256()
        columns = [*KEY, "action", *BEFORE, *AFTER]
        for frame in self.frames(columns):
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
        skip, wanted = window.start or 0, window.stop - (window.start or 0)
        found: list[dict[str, Any]] = []
        for part in self.changes.parts:
            if skip < self._count(part) and len(found) < wanted:
                frame = read_frame(self.changes.files, part["file"])
                frame = frame if self.tag is None else frame.filter(pl.col("tags").list.contains(self.tag))
                found += frame.slice(skip, wanted - len(found)).to_dicts()
            skip = max(0, skip - self._count(part))
        return found

    def _count(self, part: dict[str, Any]) -> int:
        return part["size"] if self.tag is None else part["tags"].get(self.tag, 0)
