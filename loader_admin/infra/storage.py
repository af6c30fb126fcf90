"""Feeds, step results and change sets, in whichever Django storage is configured."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, default_storage


@contextmanager
def as_os_errors() -> Iterator[None]:
    """Raise `OSError`, as a folder does, where an object store's library raises errors of its own."""
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:
        raise OSError(str(error)) from error


def save(name: str, content: File) -> str:
    """Store a file, and return the name that it got. A failed write leaves no part of it behind."""
    try:
        with as_os_errors():
            return default_storage.save(name, content)
    except OSError:
        with suppress(OSError), as_os_errors():
            default_storage.delete(name)
        raise


class StoredFiles:
    """The storage as the pipeline sees it. Implements `pipeline.core.files.Files`."""

    def write(self, name: str, content: bytes) -> None:
        save(name, ContentFile(content))

    def read(self, name: str) -> bytes:
        with as_os_errors(), default_storage.open(name) as file:
            return file.read()


FILES = StoredFiles()


@contextmanager
def on_disk(name: str) -> Iterator[Path]:
    """A stored file as a local path, which readers need."""
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    with tempfile.NamedTemporaryFile(prefix="loader-admin-") as copy:
        with as_os_errors(), default_storage.open(name) as stored:
            shutil.copyfileobj(stored, copy)
        copy.flush()
        yield Path(copy.name)


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError), as_os_errors():
        folders, files = default_storage.listdir(folder)
        for name in folders:
            delete_folder(f"{folder}/{name}")
        for name in files:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
