"""All of a load's drafts, handed back in order of id and half a chunk at a time."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from pipeline.catalog.drafts import DRAFT_SCHEMA, FAMILY
from pipeline.core.limits import Limits
from pipeline.core.table import is_one_of
from pipeline.core.threads import map_ahead

_CHUNKS_IN_MEMORY = 3
_INDEX = ["row", "scope", "id", "role", "type"]


class Spool:
    """Holds drafts in memory or, past a limit, on disk. Those that share an id come back in one bucket."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder = folder
        self._limits = limits
        self._parts: list[pl.LazyFrame] = []
        self._index = [DRAFT_SCHEMA.to_frame().select(_INDEX)]
        self._bytes = 0

    def add(self, drafts: pl.DataFrame) -> None:
        self._index.append(drafts.select(_INDEX))
        self._bytes += int(drafts["patch"].str.len_bytes().sum())
        if self._bytes <= _CHUNKS_IN_MEMORY * self._limits.chunk_bytes:
            self._parts.append(drafts.lazy())
        else:
            # Sorted into small row groups, so that a bucket reads only its own part of each file.
            path = self._folder / f"{len(self._parts)}.parquet"
            drafts.sort("id").write_parquet(path, compression="lz4", row_group_size=max(100, drafts.height // 40))
            self._parts.append(pl.scan_parquet(path, glob=False))

    def has_role(self, *roles: str) -> bool:
        return any(part["role"].is_in(roles).any() for part in self._index)

    def index(self, skipped: pl.Series) -> pl.DataFrame:
        """The narrow columns of every draft."""
        index = pl.concat(self._index)
        return index.filter(~is_one_of(index["row"], skipped))

    def subjects(self, rows: pl.Series) -> pl.DataFrame:
        """What these rows' drafts are about: `row`, and either `id` or `family`."""
        drafts = pl.concat(part.filter(is_one_of(part["row"], rows)) for part in self._index)
        is_family = pl.col("role") == FAMILY
        return drafts.select("row", id=pl.when(~is_family).then("id"), family=pl.when(is_family).then("id"))

    def buckets(self, skipped: pl.Series) -> Iterator[tuple[float, pl.DataFrame]]:
        """The drafts of the rows that are not skipped, each bucket with the share of the work that came before it."""
        ids = pl.concat(self._index)["id"].sort()
        fitting = min(self._limits.chunk_rows, len(ids) * self._limits.chunk_bytes // max(1, self._bytes))
        # Half, since each is compared with a stored record of its own size.
        size = max(1, fitting // 2)
        starts = ids.gather_every(size).unique(maintain_order=True).to_list()
        del ids

        def bucket(number: int) -> pl.DataFrame:
            inside = pl.col("id") >= starts[number]
            if number + 1 < len(starts):
                inside &= pl.col("id") < starts[number + 1]
            drafts = pl.concat([part.filter(inside) for part in self._parts]).collect()
            return drafts.filter(~is_one_of(drafts["row"], skipped)).sort("id", "scope", "row")

        for number, drafts in enumerate(map_ahead(bucket, range(len(starts)))):
            if not drafts.is_empty():
                yield number / len(starts), drafts
