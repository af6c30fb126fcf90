"""A loader's preprocessor: an outside service that sees the data before validation, and where it may be."""

import socket
from collections.abc import Collection
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from pipeline.core.names import quote
from pipeline.definitions.base import Name, Text
from pipeline.definitions.secrets import HasSecrets, check_header_value, origin_of, write_only
from pipeline.definitions.source import one_character

_DEFAULT_TIMEOUT_MS = 300_000
_LONGEST_TIMEOUT_SECONDS = 30 * 24 * 3600
_TAB = "tab"


class Preprocessor(HasSecrets):
    """Where the outside service is, and how it is called."""

    endpoint: Name
    is_async: bool = Field(default=False, alias="async")
    bearer_token: Text | None = write_only()
    api_key: Text | None = write_only()
    timeout_ms: int = Field(default=0, le=_LONGEST_TIMEOUT_SECONDS * 1000)
    timeout_seconds: int = Field(default=0, le=_LONGEST_TIMEOUT_SECONDS)
    batch_size: int = Field(default=0, ge=0, le=1_000_000_000)
    delimiter: Text = ","

    @field_validator("endpoint")
    @classmethod
    def _allowed_endpoint(cls, endpoint: str) -> str:
        check_endpoint(endpoint)
        return endpoint

    @field_validator("delimiter")
    @classmethod
    def _visible_delimiter(cls, delimiter: str) -> str:
        character = one_character(delimiter)
        return _TAB if character == "\t" else character

    @field_validator("bearer_token", "api_key")
    @classmethod
    def _fits_a_header(cls, secret: str) -> str:
        return check_header_value(secret)

    @property
    def timeout(self) -> float:
        """How long to wait for the service, in seconds."""
        given = (self.timeout_ms, self.timeout_seconds * 1000, _DEFAULT_TIMEOUT_MS)
        return next(milliseconds for milliseconds in given if milliseconds > 0) / 1000

    @property
    def delimiter_character(self) -> str:
        return "\t" if self.delimiter == _TAB else self.delimiter

    @property
    def origin(self) -> str:
        return origin_of(self.endpoint)


def check_endpoint(url: str, allowed_hosts: Collection[str] = ()) -> None:
    """Raise ValueError if a preprocessor may not be at this URL. An allowed host may hold `*`, and end in a port."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        port = parts.port or (443 if parts.scheme == "https" else 80)
        host.encode("idna")
    except ValueError:
        raise ValueError("This is not a valid address. Write it like http://localhost:5500/preprocess.") from None
    if parts.scheme not in ("http", "https") or not host or " " in url or "\\" in url or not url.isprintable():
        raise ValueError("The endpoint is an http or https address, such as http://localhost:5500/preprocess.")
    if "@" in parts.netloc:
        raise ValueError("A user name or password in the address would not stay secret. Use bearerToken or apiKey.")
    check_address(host)
    names = (host, f"{host}:{port}")
    if allowed_hosts and not any(fnmatchcase(name, allowed.lower()) for name in names for allowed in allowed_hosts):
        raise ValueError(f"{quote(host)} is not among this server's allowed hosts (LOADER_PREPROCESSOR_HOSTS).")


def check_address(host: str) -> None:
    """Raise ValueError for a link-local address. A name passes: its addresses are checked when it is looked up."""
    address = _as_address(host)
    if address and address.is_link_local:
        raise ValueError(f"{address} is a link-local address, where a preprocessor may not be.")


def _as_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        # `inet_aton` also reads the short, octal and hexadecimal spellings that a resolver accepts.
        address = ip_address(host if ":" in host else socket.inet_aton(host.removesuffix(".")))
    except (ValueError, OSError):
        return None
    return getattr(address, "ipv4_mapped", None) or address
