"""Storages for LOADER_STORAGE, which let a test stop a load at the file of its choice."""

import os
import re
import time
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from urllib.parse import quote, unquote

from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage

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
            if re.search(self._closed.read_bytes(), name.encode() + b"\n" + b"".join(content.chunks())):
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


class BucketGone(Exception):
    """An object store's library has errors of its own."""


class Bucket(_Gated, Storage):
    """Like an object store: flat keys, no folders and no `path()`."""

    def __init__(self, bucket):
        self._bucket = Path(bucket)

    def _object(self, name):
        if not self._bucket.exists():
            raise BucketGone("The bucket does not answer")
        return self._bucket / quote(name, safe="")

    def _save(self, name, content):
        self._object(name).write_bytes(b"".join(content.chunks()))
        return name

    def _open(self, name, mode):
        return File(BytesIO(self._object(name).read_bytes()), name)

    def exists(self, name):
        return self._object(name).exists()

    def size(self, name):
        return self._object(name).stat().st_size

    def delete(self, name):
        self._object(name).unlink(missing_ok=True)

    def listdir(self, path):
        keys = [unquote(each.name) for each in self._object(path).parent.iterdir()]
        below = [key.removeprefix(f"{path}/").partition("/") for key in keys if key.startswith(f"{path}/")]
        return {name for name, slash, _ in below if slash}, {name for name, slash, _ in below if not slash}
