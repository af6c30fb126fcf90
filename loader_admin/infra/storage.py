"""Feeds, step results and change sets, in whichever Django storage is configured."""

import errno
import logging
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, Storage, default_storage, storages

from loader_admin.infra.outages import StorageOutage, is_disk_full
from loader_admin.infra.packing import is_packed, packed, patch_folder, patch_of, unpacked
from pipeline.core.files import PACKED
from pipeline.core.limits import MIB
from pipeline.core.scratch import close_copy, temporary_copy

logger = logging.getLogger(__name__)


class _TemporaryCopy(File):
    def close(self) -> None:
        assert self.file
        close_copy(self.file)


class GuardedStorage(Storage):
    """Django's default storage, through which every file passes on its way to the configured one.

    Whatever that one raises becomes an `OSError` that a user may read.
    """

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        with packed(content) if str(name).endswith(PACKED) else nullcontext(content) as kept, _configured() as storage:
            return storage.save(name, kept, max_length)

    def open(self, name: str, mode: str = "rb") -> File:
        """An object store's file is fetched whole, so that it cannot fail later, while it is read."""
        with _configured() as storage:
            if isinstance(storage, FileSystemStorage) and not is_packed(name):
                return storage.open(name, mode)
            copy = temporary_copy()
            with unpacked(storage, name) as content:
                shutil.copyfileobj(content, copy, MIB)
            copy.seek(0)
            return _TemporaryCopy(copy)

    def exists(self, name: str) -> bool:
        with _configured() as storage:
            return storage.exists(name)

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        with _configured() as storage:
            return storage.listdir(path)

    def delete(self, name: str) -> None:
        with _configured() as storage:
            storage.delete(name)


@contextmanager
def _configured() -> Iterator[Storage]:
    """The storage itself. The words of its errors may hold its address, and go only to the log."""
    try:
        yield storages["configured"]
    except MemoryError:
        raise
    except FileNotFoundError as error:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), error.filename or str(error)) from None
    except Exception as error:  # each object store's library has errors of its own
        if is_disk_full(error):
            raise
        logger.error("The storage failed: %s", error)
        raise StorageOutage from None


def save(name: str, content: File) -> str:
    """Store a file, and return the name that it got. A failed write leaves no part of it behind."""
    try:
        return default_storage.save(name, content)
    except OSError:
        with suppress(OSError):
            default_storage.delete(name)
        raise


def save_as_patch(base: str, content: File) -> str | None:
    """Store what a file does not share with another, and return its name. None if that is not worth it, or fails."""
    try:
        with _configured() as storage:
            patch = patch_of(storage, base, b"".join(content.chunks()))
    except OSError:
        return None
    return patch and save(patch[0], ContentFile(patch[1]))


def has_patches(base: str) -> bool:
    with suppress(FileNotFoundError):
        return base.endswith(PACKED) and bool(default_storage.listdir(patch_folder(base))[1])
    return False


class StoredFiles:
    """The storage as the pipeline sees it. Implements `pipeline.core.files.Files`."""

    def write(self, name: str, content: bytes) -> None:
        save(name, ContentFile(content))

    def read(self, name: str) -> bytes:
        with _configured() as storage, unpacked(storage, name) as file:
            return file.read()


FILES = StoredFiles()


@contextmanager
def on_disk(name: str) -> Iterator[Path]:
    """A stored file as a local path, which readers need."""
    with default_storage.open(name) as file:
        yield Path(str(file.name))


def delete_folder(folder: str, kept: Collection[str] = ()) -> None:
    """Delete all that is in a folder, but for the files that are `kept`."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in folders:
            delete_folder(f"{folder}/{name}", kept)
        for name in files:
            if f"{folder}/{name}" not in kept:
                default_storage.delete(f"{folder}/{name}")
        if not any(name.startswith(f"{folder}/") for name in kept):
            default_storage.delete(folder)
