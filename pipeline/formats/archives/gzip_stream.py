"""Inflates gzip a piece at a time."""

import zlib
from collections.abc import Iterable, Iterator

from pipeline.core.codes import BROKEN_FILE
from pipeline.core.issues import StopLoad
from pipeline.core.limits import MIB

GZIP_START = b"\x1f\x8b"
# What is left of a piece is copied at the end of each part, so pieces are small.
PIECE_BYTES = 1 << 16
# bgzip writes a part for each 64 KiB. Empty parts cost time without ever reaching a limit on size.
_MOST_PARTS = 100_000
_PADDING = b"\0\r\n "
_WITH_GZIP_HEADER = 16 + zlib.MAX_WBITS


def inflated(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The content of all its parts, at most a MiB at a time. The `gzip` module reads padding a byte at a time."""
    part = None
    parts = 0
    for data in pieces:
        while data := data if part else data.lstrip(_PADDING):
            if part is None:
                part, parts = zlib.decompressobj(_WITH_GZIP_HEADER), parts + 1
            if parts > _MOST_PARTS:
                raise damaged_archive()
            try:
                yield part.decompress(data, MIB)
            except zlib.error:
                raise damaged_archive() from None
            data, part = (part.unused_data, None) if part.eof else (part.unconsumed_tail, part)
    if part:
        raise damaged_archive()


def damaged_archive() -> StopLoad:
    return StopLoad(BROKEN_FILE, "The archive is damaged or cut off. Fetch it again, or pack the file anew.")
