"""Opening a connection from a definition and its stored secrets."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from loader_admin.infra.outbound.connection import Connection
from loader_admin.infra.outbound.terms import Peer, TransferFault
from loader_admin.infra.secrets import secrets_for
from loader_admin.models import HostKey
from pipeline.definitions.remote import Remote
from pipeline.definitions.secrets import with_parameters

# A test holds a web thread while it waits.
TEST_SECONDS = 15
_SFTP_PORT = 22


@contextmanager
def connected(remote: Remote, sealed: str, seconds: int | None = None, **options: Any) -> Iterator[Connection]:
    """A connection that is signed in."""
    secrets = secrets_for(remote, sealed)
    options |= {"endpoint": remote.endpoint, "region": remote.region}
    seconds = seconds or settings.LIMITS.transfer_seconds
    with opened(remote.scheme, full_address(remote.url, secrets), secrets, seconds, **options) as connection:
        if remote.scheme == "sftp":
            _check_host_key(remote, connection.call("host_key"))
        connection.call("sign_in")
        yield connection


def opened(protocol: str, url: str, secrets: dict[str, Any], seconds: int, **options: Any) -> closing[Connection]:
    allowed = (settings.OUTBOUND_HOSTS, settings.FOLDERS)
    return closing(
        Connection(Peer(protocol, url, secrets, options, *allowed, settings.LIMITS.silence_seconds), seconds)
    )


def full_address(url: str, secrets: dict[str, Any]) -> str:
    try:
        return with_parameters(url, secrets)
    except KeyError:
        raise hidden_part_is_missing() from None


def hidden_part_is_missing() -> TransferFault:
    return TransferFault("What stands as *** in the address is not stored here. Type the whole address again.")


def pinned_key(remote: Remote | None) -> str:
    """The fingerprint that an SFTP host must show, or nothing before the first contact."""
    if remote is None or remote.scheme != "sftp":
        return ""
    return remote.host_key or str(HostKey.objects.filter(host=_host_of(remote)).first() or "")


def with_host_key(message: str, remote: Remote) -> str:
    key = pinned_key(remote)
    return f"{message} The server's host key is {key}. Any other will be refused." if key else message


def _check_host_key(remote: Remote, shown: str) -> None:
    """A key that the definition gives wins over the pinned one."""
    if remote.host_key in (None, shown):
        HostKey.objects.get_or_create(host=_host_of(remote), defaults={"fingerprint": shown})
    expected = pinned_key(remote)
    if shown != expected:
        raise TransferFault(
            f"The host key of {_host_of(remote)} has changed, so nothing was sent to it. "
            f"It was {expected} and is now {shown}. "
            "If those who run the server confirm the new one, enter it as the host key (hostKey)."
        )


def _host_of(remote: Remote) -> str:
    parts = urlsplit(remote.url)
    return f"{parts.hostname}:{parts.port or _SFTP_PORT}"
