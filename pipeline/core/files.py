"""Where a load keeps its results, and the two formats that it keeps them in."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol, Self

import polars as pl
from pydantic import BaseModel, ConfigDict

# A store may compress a file whose name ends thus, and then reads it back as it was written.
PACKED = ".zst"


class Files(Protocol):
    """A store of named files. Each name is written once."""

    def write(self, name: str, content: bytes) -> None: ...

    def read(self, name: str) -> bytes: ...


Write = Callable[[Files, str, pl.DataFrame], None]


class NewerFormat(Exception):
    """A stored file comes from a later release than this one."""


def as_parquet(frame: pl.DataFrame, row_group_size: int | None = None) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(
        buffer, compression="zstd", compression_level=1, statistics=False, row_group_size=row_group_size
    )
    return buffer.getvalue()


def write_frame(files: Files, name: str, frame: pl.DataFrame) -> None:
    files.write(name, as_parquet(frame))


@contextmanager
def writing_behind() -> Iterator[Write]:
    """A `write_frame` that lets its caller go on to the next frame meanwhile. All is written when the block ends."""
    with ThreadPoolExecutor(1) as thread:
        last = thread.submit(lambda: None)

        def write(files: Files, name: str, frame: pl.DataFrame) -> None:
            nonlocal last
            last.result()
            last = thread.submit(write_frame, files, name, frame)

        try:
            yield write
        finally:
            last.result()


def read_frame(files: Files, name: str, columns: Sequence[str] | None = None) -> pl.DataFrame:
    return pl.read_parquet(files.read(name), columns=None if columns is None else list(columns))


class Manifest(BaseModel):
    """A JSON file that lists stored frames. A subclass's default `format` is the one that this release writes."""

    model_config = ConfigDict(defer_build=True)

    format: int

    @classmethod
    def read(cls, files: Files, name: str) -> Self:
        content = json.loads(files.read(name))
        if content["format"] > cls.model_fields["format"].default:
            raise NewerFormat("These results were stored by a later release of Loader Admin. Upgrade to open them.")
        return cls.model_validate(content)

    def write(self, files: Files, name: str) -> None:
        files.write(name, self.model_dump_json().encode())
