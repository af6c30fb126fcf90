"""Unpacks an archive's feed into a temporary file, since readers pass over a file more than once."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from pipeline.core.codes import UNSUPPORTED_FILE
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits, size_text
from pipeline.core.scratch import close_copy, temporary_copy
from pipeline.formats.archives.gzip_stream import GZIP_START, PIECE_BYTES, inflated
from pipeline.formats.archives.members import chosen_member, content_of, is_zip_archive, opened
from pipeline.formats.reading import over_limit

ARCHIVE_SUFFIXES = (".zip", ".gz", ".gzip")
_PACKED_ENDING = re.compile(r"(?<=.)(?:\.(?:zip|gz|gzip))+$", re.IGNORECASE)
_TAR_MARK = slice(257, 262)
_START_BYTES = 4096


class PlainFile(NamedTuple):
    """A file that is no archive. `member` is its name in the zip that it came from."""

    path: Path
    filename: str
    member: str | None = None


class SizeLimit(NamedTuple):
    """The most bytes that a format allows, and its name in a message."""

    most: int
    title: str


@dataclass(frozen=True)
class _Packed:
    """A file inside an archive."""

    filename: str
    pieces: Callable[[], Iterator[bytes]]
    member: str | None = None
    size: int | None = None  # known for a member of a zip

    def start(self) -> bytes:
        start = b""
        for piece in self.pieces():
            start += piece
            if len(start) >= _START_BYTES:
                break
        return start

    def within(self, limit: SizeLimit) -> Iterator[bytes]:
        size = 0
        for piece in self.pieces():
            size += len(piece)
            _check(size, limit)
            yield piece

    def gunzipped(self, limits: Limits) -> "_Packed":
        packed = partial(self.within, SizeLimit(limits.upload_bytes, "an archive"))
        return _Packed(plain_name(self.filename), lambda: inflated(packed()), self.member)


def plain_name(filename: str) -> str:
    """`prices.csv` for `prices.csv.gz`."""
    return _PACKED_ENDING.sub("", filename)


@contextmanager
def unpacked_start(path: Path, filename: str, member: str | None) -> Iterator[PlainFile]:
    """The file itself, or enough of an archive's feed to tell its format by."""
    with ExitStack() as stack:
        packed = _packed_in(path, filename, member, Limits(), stack)
        yield _with_start(packed, stack)[0] if packed else PlainFile(path, filename)


@contextmanager
def unpacked_within(
    path: Path, filename: str, member: str | None, limits: Limits, limit_for: Callable[[PlainFile], SizeLimit]
) -> Iterator[PlainFile]:
    """The file itself, or a copy of an archive's feed. `limit_for` is shown only the start of that."""
    with ExitStack() as stack:
        packed = _packed_in(path, filename, member, limits, stack)
        if packed is None:
            yield PlainFile(path, filename)
            return
        plain, copy = _with_start(packed, stack)
        limit = limit_for(plain)
        # gzip declares no size that can be trusted, so it is measured first, and a bomb never reaches the disk.
        _check(sum(map(len, packed.within(limit))) if packed.size is None else packed.size, limit)
        copy.seek(0)
        copy.writelines(packed.within(limit))
        copy.flush()
        if is_zip_archive(plain.path, plain.filename):
            raise _archive_inside()
        yield plain


def _packed_in(path: Path, filename: str, member: str | None, limits: Limits, stack: ExitStack) -> _Packed | None:
    """An archive's feed, or None for any other file."""
    packed = _Packed(filename, partial(_pieces_of, path))
    if packed.start().startswith(GZIP_START):
        packed = packed.gunzipped(limits)
    elif is_zip_archive(path, filename):
        archive = stack.enter_context(opened(path))
        chosen = chosen_member(archive, member)
        packed = _Packed(chosen.name, partial(content_of, archive, chosen), chosen.name, chosen.info.file_size)
    else:
        return None
    # Servers compress a .gz once more, and people zip one.
    return packed.gunzipped(limits) if packed.start().startswith(GZIP_START) else packed


def _with_start(packed: _Packed, stack: ExitStack) -> tuple[PlainFile, IO[bytes]]:
    start = packed.start()
    if start.startswith(GZIP_START) or (start[_TAR_MARK] == b"ustar" and b"\0" in start[: _TAR_MARK.start]):
        raise _archive_inside()
    copy = temporary_copy()
    stack.callback(close_copy, copy)
    copy.write(start)
    copy.flush()
    return PlainFile(Path(copy.name), packed.filename, packed.member), copy


def _pieces_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while piece := file.read(PIECE_BYTES):
            yield piece


def _check(size: int, limit: SizeLimit) -> None:
    if size > limit.most:
        raise over_limit("Unpacked, the file is larger", f"{size_text(limit.most)} for {limit.title}")


def _archive_inside() -> StopLoad:
    message = "The archive holds another archive, such as a tar or a zip. Unpack it, and load the data file itself."
    return StopLoad(UNSUPPORTED_FILE, message)
