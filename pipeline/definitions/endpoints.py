"""Where a preprocessor may be. Nothing here makes a connection."""

import socket
from collections.abc import Collection
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from pipeline.core.names import quote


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
