"""Sets of all a file's ids. A hash table of ten million takes 400 MB, so they are worked on a share at a time."""

from collections.abc import Iterator

import polars as pl

_AT_A_TIME = 1_000_000


def distinct_ids(ids: pl.Series) -> pl.Series:
    return pl.concat(ids.filter(share).unique(maintain_order=True) for share in _shares(ids, len(ids)))


def without_ids(frame: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The rows whose `id` is not among these, in any order."""
    if frame.is_empty():
        return frame
    size = max(frame.height, len(ids))
    return pl.concat(
        frame.filter(own).join(ids.filter(others).to_frame("id"), on="id", how="anti")
        for own, others in zip(_shares(frame["id"], size), _shares(ids, size), strict=True)
    )


def _shares(ids: pl.Series, size: int) -> Iterator[pl.Series]:
    """A mask for each share of a set of this size. An id is in the same share of any list."""
    count = size // _AT_A_TIME + 1
    places = (ids.hash() % count).cast(pl.UInt16)
    return (places == share for share in range(count))
