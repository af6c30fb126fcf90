"""SFTP, through Paramiko."""

import io
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

import paramiko

from loader_admin.infra.outbound.protocols.base import BLOCK_BYTES, FolderClient, Write, not_a_file, plain_file_errors
from loader_admin.infra.outbound.terms import RemoteFile, TransferFault

# More reads at once stall some servers.
_READS_AT_ONCE = 64
# One name that is not UTF-8 would otherwise make a whole folder unlistable. This process runs nothing else.
paramiko.Message.get_text = lambda message: message.get_string().decode(errors="surrogateescape")


class SftpClient(FolderClient):
    """The host's key is asked for first, so that no secret goes to a host that has another."""

    def host_key(self) -> str:
        seconds = self.peer.silence_seconds
        connection = socket.create_connection((self.peer.host, self.peer.port or 22), seconds)
        self._transport = paramiko.Transport(connection)
        self._transport.banner_timeout = self._transport.handshake_timeout = 2 * seconds
        self._transport.auth_timeout = self._transport.channel_timeout = seconds
        self._transport.start_client(timeout=seconds)
        if not self._transport.initial_kex_done:
            raise TimeoutError
        return self._transport.get_remote_server_key().fingerprint

    def sign_in(self) -> None:
        secrets = self.peer.secrets
        try:
            is_pending = True
            if "private_key" in secrets:
                is_pending = bool(self._transport.auth_publickey(self.peer.user, self._private_key()))
            if is_pending:
                self._transport.auth_password(self.peer.user, secrets.get("password", ""))
        except paramiko.AuthenticationException as error:
            if "timeout" in str(error) or not self._transport.is_active():
                raise
            raise TransferFault(f"{self.peer.host} refused the user name with its password or key.") from None
        self._sftp = self._transport.open_sftp_client()
        self._sftp.get_channel().settimeout(self.peer.silence_seconds)

    def _private_key(self) -> paramiko.PKey:
        """The password, if there is one, may be the key's passphrase."""
        text = self.peer.secrets["private_key"].strip() + "\n"
        for key_type in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey):
            for passphrase in (None, self.peer.secrets.get("password")):
                with suppress(Exception):
                    return key_type.from_private_key(io.StringIO(text), passphrase)
        advice = "Give an Ed25519, ECDSA or RSA key in OpenSSH's format, with its passphrase as the password."
        raise TransferFault(f"The private key cannot be read. {advice}")

    def describe(self, name: str) -> RemoteFile:
        with self._path(name) as path:
            status = self._sftp.stat(path)
        if stat.S_ISDIR(status.st_mode or 0):
            raise not_a_file(path)
        return RemoteFile(name, status.st_size or 0, status.st_mtime or 0)

    def _is_folder(self, name: str) -> bool:
        with suppress(TransferFault), self._path(name) as path:
            return stat.S_ISDIR(self._sftp.stat(path).st_mode or 0)
        return False

    def _listed(self) -> Iterator[RemoteFile]:
        with self._path("") as folder:
            entries = self._sftp.listdir_attr(folder or ".")
        for entry in entries:
            if not self._matches(entry.filename) or stat.S_ISDIR(entry.st_mode or 0):
                continue
            if stat.S_ISLNK(entry.st_mode or 0):
                with suppress(TransferFault):
                    yield self.describe(entry.filename)
            else:
                yield RemoteFile(entry.filename, entry.st_size or 0, entry.st_mtime or 0)

    def _read(self, name: str, write: Write) -> None:
        with self._path(name) as path:
            file = self._sftp.open(path, "rb")
        file.prefetch(max_concurrent_requests=_READS_AT_ONCE)
        while block := file.read(BLOCK_BYTES):
            write(block)
        file.close()

    def _write(self, name: str, content: IO[bytes]) -> None:
        with self._path(name) as path:
            self._sftp.putfo(content, path, confirm=False)

    def _rename(self, old: str, new: str) -> None:
        with self._path(old) as source, self._path(new) as target:
            for rename in (self._sftp.posix_rename, self._sftp.rename):
                try:
                    return rename(source, target)
                except OSError as error:
                    if isinstance(error, TimeoutError) or not self._transport.is_active():
                        raise
        raise TransferFault(f"The file could not be renamed to {self.folder}{new}.")

    def _remove(self, name: str) -> None:
        with self._path(name) as path:
            self._sftp.remove(path)

    @contextmanager
    def _path(self, name: str) -> Iterator[str]:
        """A path that starts with `/~/` lies in the user's home folder."""
        path = (self.folder + name).removeprefix("/~/")
        with plain_file_errors(self.folder if name.startswith(".") else path):
            yield path
