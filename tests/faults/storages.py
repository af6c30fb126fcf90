"""Storages for LOADER_STORAGE, which let a test stop a load at the file of its choice."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage

from loader_admin.infra.packing import zstd
from pipeline.core.files import PACKED
from tests.waiting import wait_for


class Gate:
    """Holds the first process that saves a matching file, until it is opened. Its state is files in `folder`."""

    def __init__(self, folder):
        self._closed, self._holding, self._holder = (Path(folder) / name for name in ("closed", "holding", "holder"))

    def close(self, pattern):
        """The pattern is looked for in a file's name followed by its content."""
        self._holder.unlink(missing_ok=True)
        draft = self._closed.with_suffix(".new")
        draft.write_text(pattern)
        draft.rename(self._closed)

    def held(self):
        """The id of the process, once there is one."""
        return int(wait_for(lambda: self._holder.is_symlink() and self._holder.readlink().name, "a load at the gate"))

    def open(self):
        self._holding.unlink(missing_ok=True)

    def pass_with(self, name, content):
        with suppress(FileNotFoundError):
            pattern, written = self._closed.read_bytes(), b"".join(content.chunks())
            if written and name.endswith(PACKED):
                written = zstd.decompress(written)
            if re.search(pattern, name.encode() + b"\n" + written):
                self._closed.rename(self._holding)
                # A link, since that can be made under a limit on the size of files.
                self._holder.symlink_to(str(os.getpid()))
                while self._holding.exists():
                    time.sleep(0.02)


class _Gated:
    def save(self, name, content, max_length=None):
        name = super().save(name, content, max_length)
        Gate(os.environ["GATE_FOLDER"]).pass_with(name, content)
        return name


class Folder(_Gated, FileSystemStorage):
    pass


class ReadFolder(FileSystemStorage):
    """Its gate is at reading a file, by the name alone."""

    def open(self, name, mode="rb"):
        Gate(os.environ["GATE_FOLDER"]).pass_with(name, ContentFile(b""))
        return super().open(name, mode)


def bucket(**options):
    """Imported here, since boto3 would slow the start of every other test's processes."""
    from storages.backends.s3 import S3Storage

    return type("Bucket", (_Gated, S3Storage), {})(**options)
