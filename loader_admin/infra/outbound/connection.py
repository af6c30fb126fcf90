"""One conversation with another machine, held by a child process."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from loader_admin.infra.outbound.terms import PassingFault, Peer, Silence, TransferFault
from loader_admin.infra.secrets import quotation

_COMMAND = [sys.executable, "-P", "-m", "loader_admin.infra.outbound"]


class Connection:
    """Calls the methods of the peer's protocol, for `seconds` in all. Whatever goes wrong is a `TransferFault`."""

    def __init__(self, peer: Peer, seconds: float) -> None:
        self.peer = peer
        self._seconds = seconds
        # The libraries' own logs may quote secrets.
        self._child = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if not _is_withheld(name)},
            start_new_session=True,
        )
        self._is_overdue = False
        self._deadline = threading.Timer(seconds, self._give_up)
        self._deadline.daemon = True
        self._deadline.start()
        self._send(peer)

    def call(self, method: str, *arguments: Any) -> Any:
        assert self._child.stdout
        self._send((method, arguments))
        try:
            answer = pickle.load(self._child.stdout)
        except (EOFError, pickle.UnpicklingError):
            if self._is_overdue:
                raise Silence(f"The transfer was not over after {self._seconds:,.0f} seconds.") from None
            raise PassingFault("The transfer was stopped on this server.") from None
        if isinstance(answer, TransferFault):
            raise type(answer)(answer.message + quotation(answer.said, self.peer.secrets))
        return answer

    def close(self) -> None:
        self._deadline.cancel()
        self._child.kill()
        with suppress(BrokenPipeError), self._child:
            pass

    def _send(self, request: object) -> None:
        assert self._child.stdin
        with suppress(BrokenPipeError):  # reading the answer tells why
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()

    def _give_up(self) -> None:
        self._is_overdue = True
        self._child.kill()


def _is_withheld(variable: str) -> bool:
    """A proxy would connect unseen by the guard, and the server's own S3 account is not for its users."""
    return variable.lower().endswith("_proxy") or (variable.startswith("AWS_") and variable != "AWS_CA_BUNDLE")
