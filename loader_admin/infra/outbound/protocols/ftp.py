"""FTP, and FTP with explicit TLS, through the standard library."""

import ftplib
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import IO, Any

from loader_admin.infra.outbound.protocols.base import BLOCK_BYTES, FolderClient, Write
from loader_admin.infra.outbound.terms import RemoteFile, TransferFault


class _SecureFtp(ftplib.FTP_TLS):
    """Many servers take a transfer only if it resumes the TLS session of the commands."""

    def ntransfercmd(self, cmd: str, rest: Any = None) -> tuple[socket.socket, int | None]:
        connection, size = ftplib.FTP.ntransfercmd(self, cmd, rest)
        assert isinstance(self.sock, ssl.SSLSocket)
        return self.context.wrap_socket(connection, server_hostname=self.host, session=self.sock.session), size


class FtpClient(FolderClient):
    """A path starts in the folder that the user is in after signing in."""

    def sign_in(self) -> None:
        is_secure = self.peer.protocol == "ftps"
        self._ftp = _SecureFtp(context=ssl.create_default_context()) if is_secure else ftplib.FTP()
        with _refusing(f"{self.peer.host} refused the user name with its password, or this kind of connection."):
            self._ftp.connect(self.peer.host, self.peer.port or 21, self.peer.silence_seconds)
            self._ftp.login(self.peer.user, self.peer.secrets.get("password", ""))
            if isinstance(self._ftp, _SecureFtp):
                self._ftp.prot_p()
        # Files travel over other ports of the same machine.
        assert self._ftp.sock
        self.guard.allowed_hosts.append(self._ftp.sock.getpeername()[0])
        if folder := self.folder.removeprefix("/"):
            with _refusing(f"The folder {self.folder} cannot be opened."):
                self._ftp.cwd(folder)

    def describe(self, name: str) -> RemoteFile:
        with _refusing(f"{self.folder}{name} does not exist, or is not a file that may be read."):
            self._ftp.voidcmd("TYPE I")
            size = self._ftp.size(name) or 0
        modified = ""
        with suppress(ftplib.error_perm):
            modified = self._ftp.voidcmd(f"MDTM {name}").split()[-1]
        return RemoteFile(name, size, _seconds(modified))

    def _is_folder(self, name: str) -> bool:
        with suppress(ftplib.error_perm):
            here = self._ftp.pwd()
            self._ftp.cwd(name)
            self._ftp.cwd(here)
            return True
        return False

    def _entries(self) -> list[tuple[str, dict[str, str]]]:
        """Read as bytes, since one name that is not UTF-8 would otherwise make the whole folder unlistable."""
        self._ftp.encoding = "latin-1"
        try:
            entries = list(self._ftp.mlsd())
        except ftplib.error_perm:  # the server has no MLSD
            with _refusing(f"The folder {self.folder} cannot be listed."):
                entries = [(name.rpartition("/")[2], {}) for name in self._ftp.nlst()]
        finally:
            self._ftp.encoding = "utf-8"
        return [(name.encode("latin-1").decode(errors="surrogateescape"), facts) for name, facts in entries]

    def _listed(self) -> Iterator[RemoteFile]:
        for name, facts in self._entries():
            if not self._matches(name):
                continue
            if facts.get("type") == "file" and {"size", "modify"} <= facts.keys():
                yield RemoteFile(name, int(facts["size"]), _seconds(facts["modify"]))
            else:
                with suppress(TransferFault):
                    yield self.describe(name)

    def _read(self, name: str, write: Write) -> None:
        with _refusing(f"{self.folder}{name} cannot be read."):
            self._ftp.retrbinary(f"RETR {name}", write, BLOCK_BYTES)

    def _write(self, name: str, content: IO[bytes]) -> None:
        with _refusing(f"No file can be written in {self.folder}."):
            self._ftp.storbinary(f"STOR {name}", content, BLOCK_BYTES)

    def _rename(self, old: str, new: str) -> None:
        with _refusing(f"The file could not be renamed to {self.folder}{new}."):
            self._ftp.rename(old, new)

    def _remove(self, name: str) -> None:
        with _refusing(f"{self.folder}{name} cannot be removed."):
            self._ftp.delete(name)


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    """FTP's own codes tell a lasting refusal from a passing one."""
    try:
        yield
    except ftplib.error_perm as error:
        raise TransferFault(message, str(error)) from None


def _seconds(stamp: str) -> float:
    try:
        return datetime.strptime(stamp[:14], "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return 0
