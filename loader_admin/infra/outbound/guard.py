"""The one rule for where the server may connect: public addresses, and the hosts of LOADER_OUTBOUND_HOSTS."""

import re
import socket
import sys
import threading
from collections.abc import Collection
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

Address = IPv4Address | IPv6Address
_NAT64 = IPv6Network("64:ff9b::/96")
# IPv6 gives out public addresses from this range alone.
_PUBLIC_IPV6 = IPv6Network("2000::/3")
_FOR_ADDRESSES = re.compile(r"[0-9.*?]*[0-9][0-9.*?:]*")


def why_refused(name: str, address: str, port: int, allowed_hosts: Collection[str]) -> str:
    """Why the address that a host's name led to may not be connected to, or nothing if it may."""
    found = _unwrapped(ip_address(address.partition("%")[0]))
    where = name if name == address else f"{name} ({address})"
    if found.is_link_local:
        return f"{where} is a link-local address, to which this server never connects."
    if _is_public(found) or any(_allows(host.strip().lower(), name, str(found), port) for host in allowed_hosts):
        return ""
    return f"{where} is not a public address. To allow it, add it to LOADER_OUTBOUND_HOSTS on the server."


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: Address) -> bool:
    return address.is_global and not address.is_multicast and (address.version == 4 or address in _PUBLIC_IPV6)


def _allows(pattern: str, name: str, address: str, port: int) -> bool:
    # `10.*` is not meant for 10.example.com.
    hosts = [address] if _FOR_ADDRESSES.fullmatch(pattern) else [address, name.lower()]
    return any(fnmatchcase(host, pattern) or fnmatchcase(f"{host}:{port}", pattern) for host in hosts)


class SocketGuard:
    """Applies the rule to every socket of this process, as it connects. It cannot be taken off again."""

    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self.allowed_hosts = list(allowed_hosts)
        # Kept, because libraries wrap or swallow the error that says it.
        self.refusal = ""
        self._of_thread = threading.local()
        sys.addaudithook(self._watch)

    def _watch(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.getaddrinfo":
            host = arguments[0] or ""
            self._of_thread.name = host.decode() if isinstance(host, bytes) else host
        elif event in ("socket.connect", "socket.sendto", "socket.sendmsg") and arguments[1] is not None:
            self.refusal = self._why_refused(*arguments)
            if self.refusal:
                raise PermissionError(self.refusal)

    def _why_refused(self, connecting: socket.socket, target: Any) -> str:
        if connecting.family not in (socket.AF_INET, socket.AF_INET6):
            return "This address leads to a program on the server itself."
        address, port = target[:2]
        try:
            return why_refused(getattr(self._of_thread, "name", address), address, port, self.allowed_hosts)
        except ValueError:  # a name, which would be looked up only after this check
            return f"The address behind {address} cannot be checked for this kind of connection."
