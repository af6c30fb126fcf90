"""The child process of a `Connection`. It reads a `Peer` and then calls from its input, and answers each."""

import os
import pickle
import socket
import ssl
import sys
import threading
from pkgutil import resolve_name
from queue import SimpleQueue
from typing import Any

from loader_admin.infra.outbound.guard import SocketGuard
from loader_admin.infra.outbound.protocols import PROTOCOLS
from loader_admin.infra.outbound.terms import PassingFault, Peer, Silence, TransferFault


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no answer
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_read_requests, args=[requests], daemon=True).start()
    peer: Peer = requests.get()
    guard = SocketGuard(peer.allowed_hosts)
    client = resolve_name(PROTOCOLS[peer.protocol])(peer, guard)
    while True:
        method, arguments = requests.get()
        try:
            answer = getattr(client, method)(*arguments)
        except Exception as error:  # each library has errors of its own
            answer = TransferFault(guard.refusal) if guard.refusal else _fault(error, peer)
        pickle.dump(answer, answers)
        answers.flush()


def _read_requests(requests: SimpleQueue[Any]) -> None:
    """Exit once the input closes, as it does when the parent ends, even by `kill -9`."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _fault(error: BaseException, peer: Peer) -> TransferFault:
    """An error in words for people."""
    if isinstance(error, TransferFault):
        return error
    causes = [error]
    while deeper := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(deeper)
    host = peer.options.get("endpoint") or peer.host or "The folder"
    for cause in causes:
        match cause:
            case ssl.SSLCertVerificationError():
                return TransferFault(f"The certificate of {host} is not trusted.", cause.verify_message)
            case TimeoutError():
                return Silence(f"{host} has not answered for {peer.silence_seconds} seconds.")
            case ConnectionRefusedError():
                return PassingFault(f"{host} refused the connection.")
            case socket.gaierror():
                return PassingFault(f"No server called {host} was found.")
    said = getattr(causes[-1], "strerror", None) or str(causes[-1])
    return PassingFault(f"The connection to {host} broke off." if peer.host else "The folder could not be used.", said)


main()
