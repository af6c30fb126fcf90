"""What the protocols share: listing a folder, taking in a file up to a limit, and putting one in place whole."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO

from loader_admin.infra.outbound.guard import SocketGuard
from loader_admin.infra.outbound.terms import PassingFault, Peer, RemoteFile, TransferFault
from pipeline.core.names import quote

BLOCK_BYTES = 256 * 1024
MOST_LISTED = 50_000
Write = Callable[[bytes], None]
# What programs call a file while they are writing it, or keep beside it.
_UNFINISHED = re.compile(r"^(\.|~\$)|\.(part|partial|filepart|tmp|temp|crdownload|uploading|lock)$", re.IGNORECASE)


class Client:
    """Its public methods are what a `Connection` can call."""

    def __init__(self, peer: Peer, guard: SocketGuard) -> None:
        self.peer = peer
        self.guard = guard

    def sign_in(self) -> None:
        """Called once, before any other method but `host_key`."""


@contextmanager
def receiving(path: Path, most: int) -> Iterator[Write]:
    """A function that adds to the file, and gives up once that is larger than `most`."""
    with path.open("wb") as file:

        def write(block: bytes) -> None:
            file.write(block)
            check_size(file.tell(), most)

        yield write


def check_size(size: int, most: int, subject: str = "The file") -> None:
    if size > most:
        raise TransferFault(f"{subject} is larger than the limit of {most:,} bytes.")


class FolderClient(Client):
    """A protocol with folders of files. The address ends in a file's name, in a pattern, or in nothing."""

    def __init__(self, peer: Peer, guard: SocketGuard) -> None:
        super().__init__(peer, guard)
        folder, _, self.name = peer.path.rpartition("/")
        self.folder = f"{folder}/"

    def files(self) -> list[RemoteFile]:
        """Those that the address stands for."""
        if self.name and "*" not in self.name:
            return [self.describe(self.name)]
        found = []
        for file in self._listed():
            found.append(file)
            if len(found) > MOST_LISTED:
                raise TransferFault(f"More than {MOST_LISTED:,} files match. Narrow the pattern, or remove old files.")
        return found

    def download(self, file: RemoteFile, path: Path, most: int) -> None:
        check_size(file.size, most, quote(file.name))
        with receiving(path, most) as write:
            self._read(file.name, write)

    def upload(self, path: Path, filename: str) -> None:
        """Put the file in place whole. It is called `filename` where the address names only a folder."""
        name = self.name or filename
        draft = f".{name}.part"
        self._refuse_folder(name)
        with path.open("rb") as content:
            self._write(draft, content)
        if self.describe(draft).size != path.stat().st_size:
            raise PassingFault("Only a part of the file arrived, so it was not put in place.")
        self._replace(draft, name)

    def try_upload(self) -> str:
        """Write, rename and remove a file of its own."""
        draft, name = ".loader-admin-test.part", ".loader-admin-test"
        if self.name:
            self._refuse_folder(self.name)
        self._write(draft, io.BytesIO(b"test"))
        self._replace(draft, name)
        self._remove(name)
        return "A test file was written there, and removed again."

    def describe(self, name: str) -> RemoteFile:
        raise NotImplementedError

    def _matches(self, name: str) -> bool:
        pattern = self.name.lower().replace("[", "[[]") or "*"
        return fnmatchcase(name.lower(), pattern) and name.isprintable() and not _UNFINISHED.search(name)

    def _refuse_folder(self, name: str) -> None:
        if self._is_folder(name):
            raise TransferFault(f"{self.folder}{name} is a folder. End the address in a slash, or name a file.")

    def _is_folder(self, name: str) -> bool:
        return False

    def _replace(self, draft: str, name: str) -> None:
        """Where a server renames nothing onto an existing file, that steps aside first. It is never removed first."""
        try:
            self._rename(draft, name)
        except TransferFault:
            aside = f".{name}.old"
            with suppress(TransferFault):
                self._remove(aside)
            self._rename(name, aside)
            self._rename(draft, name)
            self._remove(aside)

    def _listed(self) -> Iterable[RemoteFile]:
        """The folder's files whose name `_matches`."""
        raise NotImplementedError

    def _read(self, name: str, write: Write) -> None:
        raise NotImplementedError

    def _write(self, name: str, content: IO[bytes]) -> None:
        raise NotImplementedError

    def _rename(self, old: str, new: str) -> None:
        raise NotImplementedError

    def _remove(self, name: str) -> None:
        raise NotImplementedError


@contextmanager
def plain_file_errors(path: str) -> Iterator[None]:
    """The errors of a file system that another try would only repeat."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise TransferFault(f"{path} does not exist.") from None
    except PermissionError:
        raise TransferFault(f"Permission for {path} was denied.") from None


def not_a_file(path: str) -> TransferFault:
    return TransferFault(f"{path} is not a file. To fetch from a folder, end the address in a slash or a pattern.")
