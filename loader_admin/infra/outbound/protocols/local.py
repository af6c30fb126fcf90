"""A folder of this machine, which must lie within LOADER_FOLDERS."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from loader_admin.infra.outbound.protocols.base import BLOCK_BYTES, FolderClient, Write, not_a_file, plain_file_errors
from loader_admin.infra.outbound.terms import RemoteFile, TransferFault


class LocalClient(FolderClient):
    """Each path is checked once its links have been followed."""

    def describe(self, name: str) -> RemoteFile:
        with self._path(name) as path:
            status = path.stat()
            if not path.is_file():
                raise not_a_file(self.folder + name)
        return RemoteFile(name, status.st_size, status.st_mtime)

    def _listed(self) -> Iterator[RemoteFile]:
        with self._path("") as folder:
            names = [path.name for path in folder.iterdir()]
        for name in filter(self._matches, names):
            with suppress(TransferFault):  # a folder, or a link that leads elsewhere
                yield self.describe(name)

    def _read(self, name: str, write: Write) -> None:
        with self._path(name) as path, path.open("rb") as file:
            while block := file.read(BLOCK_BYTES):
                write(block)

    def _write(self, name: str, content: IO[bytes]) -> None:
        with self._path(name) as path, path.open("wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())

    def _is_folder(self, name: str) -> bool:
        with self._path(name) as path:
            return path.is_dir()

    def _replace(self, draft: str, name: str) -> None:
        with self._path(draft) as source, self._path(name) as target:
            source.replace(target)

    def _remove(self, name: str) -> None:
        with self._path(name) as path:
            path.unlink()

    @contextmanager
    def _path(self, name: str) -> Iterator[Path]:
        path = Path(self.folder, name).resolve()
        if not any(path.is_relative_to(Path(folder).resolve()) for folder in self.peer.allowed_folders if folder):
            advice = "To allow a folder, add it to LOADER_FOLDERS on the server."
            raise TransferFault(f"{self.peer.path} is not within the folders that may be used. {advice}")
        with plain_file_errors(self.folder + ("" if name.startswith(".") else name)):
            yield path
