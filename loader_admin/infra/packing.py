"""Compressed files. A name's ending says how its file is kept, and those who open it do not notice."""

import posixpath
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.core.files.base import File
from django.core.files.storage import Storage

from pipeline.core.files import PACKED
from pipeline.core.limits import MIB

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# `a/b/c.patch` holds only what differs from its base, `a/b.zst`.
PATCH = ".patch"
# Both files are held in memory, and a patch takes 10 ms for each megabyte.
LARGEST_PATCHED = 16 * MIB
_OPTION = zstd.CompressionParameter
_PACKING: dict[int, int] = {_OPTION.compression_level: 1, _OPTION.checksum_flag: 1}
# The window holds both files. With the usual rate of 7, most matches of a few rows are missed.
_PATCHING = _PACKING | {_OPTION.enable_long_distance_matching: 1, _OPTION.window_log: 25, _OPTION.ldm_hash_rate_log: 4}


@contextmanager
def packed(content: IO[Any]) -> Iterator[File]:
    with tempfile.SpooledTemporaryFile(MIB, prefix="loader-admin-") as copy:
        packer = zstd.ZstdCompressor(options=_PACKING | {_OPTION.nb_workers: 2})
        copy.writelines(map(packer.compress, File(content).chunks(MIB)))
        copy.write(packer.flush())
        copy.seek(0)
        yield File(copy)


def is_packed(name: str) -> bool:
    return name.endswith((PACKED, PATCH))


@contextmanager
def unpacked(storage: Storage, name: str) -> Iterator[IO[bytes] | zstd.ZstdFile]:
    """A file's own bytes, however it is kept."""
    with storage.open(name) as stored:
        if not is_packed(name):
            yield stored
        else:
            yield zstd.open(stored, zstd_dict=_prefix(storage, base_of(name)) if name.endswith(PATCH) else None)


def base_of(name: str) -> str:
    """The file that a patch needs. Any other file is its own base."""
    return posixpath.dirname(name) + PACKED if name.endswith(PATCH) else name


def patch_folder(base: str) -> str:
    return base.removesuffix(PACKED)


def patch_of(storage: Storage, base: str, content: bytes) -> tuple[str, bytes] | None:
    """A new patch's name and bytes. None where it would take more than half as much room as its base does."""
    patch = zstd.compress(content, options=_PATCHING, zstd_dict=_prefix(storage, base))
    return (f"{patch_folder(base)}/{uuid.uuid4().hex}{PATCH}", patch) if 2 * len(patch) <= storage.size(base) else None


def _prefix(storage: Storage, base: str) -> tuple[zstd.ZstdDict, int]:
    with unpacked(storage, base) as content:
        return zstd.ZstdDict(content.read(), is_raw=True).as_prefix
