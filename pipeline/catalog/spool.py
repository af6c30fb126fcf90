"""Puts a file's drafts in order of id, in bounded memory: each chunk is sorted, and the chunks are merged."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Lock
from typing import IO

import polars as pl

from pipeline.catalog.drafts import DRAFT_SCHEMA, FAMILY
from pipeline.core.limits import Limits
from pipeline.core.table import is_one_of
from pipeline.core.threads import map_ahead

_CHUNKS_IN_MEMORY = 3
# Past this, room on the disk counts for more than the time that compressing takes.
_CHUNKS_UNCOMPRESSED = 30
_INDEX = ["row", "scope", "id", "role", "type"]


@dataclass(frozen=True)
class _DraftPage:
    """Some of a chunk's drafts that follow each other by id. They are held, or these bytes of the spool's file."""

    first_id: str
    height: int
    drafts: pl.DataFrame | range


@dataclass(frozen=True)
class SortedDrafts:
    """One chunk's drafts, ready to be added to their spool."""

    pages: list[_DraftPage]
    roles: set[str]
    bytes: int


class Spool:
    """Holds the drafts of so many `chunks`, in memory if those are few. Those that share an id come back together."""

    def __init__(self, file: IO[bytes], limits: Limits, chunks: int) -> None:
        self._file = file
        self._appending = Lock()
        self._limits = limits
        self._chunks = max(1, chunks)
        self._pages: list[_DraftPage] = []
        self._bytes = 0
        self.roles: set[str] = set()

    def sort(self, drafts: pl.DataFrame) -> SortedDrafts:
        """Any thread may do this."""
        # The merge holds up to a page of each chunk, which together are no more than would be kept in memory.
        page_height = max(1, drafts.height // max(self._chunks // _CHUNKS_IN_MEMORY, 10))
        frames = drafts.sort("id").iter_slices(page_height)
        pages = [_DraftPage(frame["id"][0], frame.height, self._kept(frame)) for frame in frames]
        return SortedDrafts(pages, set(drafts["role"].unique()), int(drafts["patch"].str.len_bytes().sum()))

    def _kept(self, page: pl.DataFrame) -> pl.DataFrame | range:
        if self._chunks <= _CHUNKS_IN_MEMORY:
            return page
        content = page.write_ipc(None, compression="lz4" if self._chunks > _CHUNKS_UNCOMPRESSED else "uncompressed")
        with self._appending:
            start = self._file.tell()
            size = self._file.write(content.getbuffer())
            self._file.flush()
        return range(start, start + size)

    def _read(self, page: _DraftPage) -> pl.DataFrame:
        if isinstance(page.drafts, pl.DataFrame):
            return page.drafts
        return pl.read_ipc(os.pread(self._file.fileno(), len(page.drafts), page.drafts.start))

    def add(self, drafts: SortedDrafts) -> None:
        self._pages += drafts.pages
        self._bytes += drafts.bytes
        self.roles |= drafts.roles

    def index(self, skipped: pl.Series) -> pl.DataFrame:
        """The narrow columns of the drafts of all other rows."""
        return pl.concat(index.filter(~is_one_of(index["row"], skipped)) for index in self._indexes())

    def subjects(self, rows: pl.Series) -> pl.DataFrame:
        """What these rows' drafts are about: `row`, and either `id` or `family`."""
        indexes = self._indexes() if len(rows) else [DRAFT_SCHEMA.to_frame()]
        drafts = pl.concat(index.filter(is_one_of(index["row"], rows)) for index in indexes)
        is_family = pl.col("role") == FAMILY
        return drafts.select("row", id=pl.when(~is_family).then("id"), family=pl.when(is_family).then("id"))

    def _indexes(self) -> Iterator[pl.DataFrame]:
        yield DRAFT_SCHEMA.to_frame().select(_INDEX)
        for pages, _ in _batched(self._pages, self._limits.chunk_rows):
            yield pl.concat([self._read(page) for page in pages]).select(_INDEX)

    def buckets(self) -> Iterator[tuple[float, pl.DataFrame]]:
        """All drafts in order of id, each bucket with the share of them that came before it."""
        total = sum(page.height for page in self._pages)
        fitting = min(self._limits.chunk_rows, total * self._limits.chunk_bytes // max(1, self._bytes))
        # A fifth, since each is compared with a stored record and its statements, and several buckets at once.
        size = max(1, fitting // 5)
        done = 0
        for complete in self._merged(size):
            for bucket in _cut_between_ids(complete, size):
                yield done / total, bucket
                done += bucket.height

    def _merged(self, least: int) -> Iterator[pl.DataFrame]:
        """Reads the pages by their first ids. Every draft before the next page's first id has then been read."""
        batches = _batched(sorted(self._pages, key=lambda page: page.first_id), least)
        complete: list[pl.DataFrame] = []
        waiting: list[pl.DataFrame] = []
        for frames, next_id in map_ahead(lambda batch: (list(map(self._read, batch[0])), batch[1]), batches):
            open_pages, waiting = [*waiting, *frames], []
            for page in open_pages:
                end = page.height if next_id is None else page["id"].search_sorted(next_id)
                complete += [page.head(end)] if end else []
                waiting += [page.slice(end)] if end < page.height else []
            if complete and (next_id is None or sum(map(len, complete)) >= least / 2):
                yield pl.concat(complete).sort("id", "scope", "row")
                complete = []


def _batched(pages: list[_DraftPage], least: int) -> Iterator[tuple[list[_DraftPage], str | None]]:
    """The pages in runs of at least so many drafts, each run with the first id of the next."""
    start = height = 0
    for place, page in enumerate(pages):
        if height >= least:
            yield pages[start:place], page.first_id
            start, height = place, 0
        height += page.height
    if pages:
        yield pages[start:], None


def _cut_between_ids(drafts: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """Sorted drafts in even slices of about this size."""
    height = -(-drafts.height // max(1, round(drafts.height / size)))
    start = 0
    while start < drafts.height:
        last_id = drafts["id"][min(start + height, drafts.height) - 1]
        end = drafts["id"].search_sorted(last_id, side="right")
        yield drafts.slice(start, end - start)
        start = end
