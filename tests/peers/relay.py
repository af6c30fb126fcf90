"""A port in front of a server, at which it refuses, hangs or breaks off."""

import socket
import threading
from contextlib import suppress

REFUSES, HANGS, BREAKS = FAULTS = ("refuses", "hangs", "breaks off")


class Relay:
    """It `BREAKS` a connection once `breaks_after` bytes have gone one way. `stalls_after` holds it instead."""

    def __init__(self, port):
        self._behind = ("127.0.0.1", port)
        self.port, self.fault, self.breaks_after, self.stalls_after = 0, None, 60_000, None
        self.connections = 0
        self.has_stalled = threading.Event()
        self._open = []
        self._listen()

    def misbehave(self, fault):
        """None puts it right."""
        if self.fault == REFUSES:
            self._listener.close()
            self._listen()
        self.fault = fault
        if fault == REFUSES:
            # Still bound, so that no other test is given the port.
            self._listener.shutdown(socket.SHUT_RDWR)

    def close(self):
        for end in [self._listener, *self._open]:
            _cut(end)

    def _listen(self):
        self._listener = socket.create_server(("127.0.0.1", self.port))
        if not self.port:
            self.port = self._listener.getsockname()[1]
            self._listener.close()
            return self._listen()
        return threading.Thread(target=self._accept, args=[self._listener], daemon=True).start()

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                self.connections += 1
                self._open.append(client)
                if self.fault != HANGS:
                    server = socket.create_connection(self._behind)
                    self._open.append(server)
                    for end in (client, server):
                        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    for ends in ((client, server), (server, client)):
                        threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target):
        passed = 0
        with suppress(OSError):
            while block := source.recv(4096):
                passed += len(block)
                if self.stalls_after and passed > self.stalls_after:
                    self.has_stalled.set()
                    return
                if self.fault == BREAKS and passed > self.breaks_after:
                    break
                target.sendall(block)
        _cut(source)
        _cut(target)


def _cut(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
