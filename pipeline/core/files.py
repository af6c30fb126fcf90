"""Where a load keeps its results, and the two formats that it keeps them in."""

import io
import json
from collections.abc import Sequence
from typing import Any, Protocol

import polars as pl


class Files(Protocol):
    """A store of named files. Each name is written once."""

    def write(self, name: str, content: bytes) -> None: ...

    def read(self, name: str) -> bytes: ...


class MemoryFiles(dict[str, bytes]):
    """A store of files that keeps nothing on disk."""

    def write(self, name: str, content: bytes) -> None:
        self[name] = content

    def read(self, name: str) -> bytes:
        return self[name]


class NewerFormat(Exception):
    """A stored file comes from a later release than this one."""


def write_frame(files: Files, name: str, frame: pl.DataFrame, row_group_size: int | None = None) -> None:
    buffer = io.BytesIO()
    frame.write_parquet(
        buffer, compression="zstd", compression_level=1, statistics=False, row_group_size=row_group_size
    )
    files.write(name, buffer.getvalue())


def read_frame(files: Files, name: str, columns: Sequence[str] | None = None) -> pl.DataFrame:
    return pl.read_parquet(files.read(name), columns=None if columns is None else list(columns))


def write_manifest(files: Files, name: str, version: int, content: dict[str, Any]) -> None:
    """Stores `content` as JSON with its format's version. Dataclasses are written as their fields."""
    files.write(name, json.dumps({"format": version, **content}, default=vars, separators=(",", ":")).encode())


def read_manifest(files: Files, name: str, version: int) -> dict[str, Any]:
    content = json.loads(files.read(name))
    if content.pop("format") > version:
        raise NewerFormat("These results were stored by a later release of Loader Admin. Upgrade to open them.")
    return content
