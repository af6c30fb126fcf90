"""What the two ends of a `Connection` pass to each other."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit


class TransferFault(Exception):
    """A transfer did not work. `said` is in the words of the other side, which may quote a secret."""

    def __init__(self, message: str, said: str = "") -> None:
        super().__init__(message, said)
        self.message = message
        self.said = said

    def __str__(self) -> str:
        return self.message


class PassingFault(TransferFault):
    """One that another try may get past."""


class Silence(PassingFault):
    """The other side kept the transfer waiting until its time ran out."""


@dataclass(frozen=True)
class Peer:
    """Where to connect, with all that it takes, and what this server allows."""

    protocol: str
    url: str = field(repr=False)
    secrets: dict[str, Any] = field(repr=False)
    options: dict[str, Any]
    allowed_hosts: list[str]
    allowed_folders: list[str]
    silence_seconds: int

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def port(self) -> int | None:
        return urlsplit(self.url).port

    @property
    def user(self) -> str:
        return unquote(urlsplit(self.url).username or "")

    @property
    def path(self) -> str:
        """A file's path, in which `?` and `#` are letters like any other."""
        parts = urlsplit(self.url.replace("?", "%3F").replace("#", "%23"))
        return unquote(parts.path) or "/"


class RemoteFile(NamedTuple):
    """A file as a server lists it. `modified` is in seconds since 1970, and 0 where the server does not say."""

    name: str
    size: int
    modified: float
    etag: str = ""
