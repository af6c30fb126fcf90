"""Answers for the uploads that the web server cannot keep: those past every limit, and those that fill the disk.

Waitress would drop the connection, and a browser would show no reason, since it reads nothing until it has sent all.
"""

from contextlib import suppress
from http import HTTPStatus

from django.conf import settings
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error, RequestEntityTooLarge

from loader_admin.infra.outages import NO_ROOM
from pipeline.core.limits import MIB, size_text

_FORM_BYTES = MIB  # room for the fields around a file


def answer_unkept_bodies() -> None:
    HTTPChannel.parser_class = _Parser


class _NoRoom(Error):
    """The answer to an upload that fills the disk."""

    code = HTTPStatus.INSUFFICIENT_STORAGE.value
    reason = HTTPStatus.INSUFFICIENT_STORAGE.phrase


class _Body(OverflowableBuffer):
    """A request's body. Once it is refused, it discards whatever else arrives."""

    refusal: Error | None = None

    def append(self, data: bytes) -> None:
        if not self.refusal:
            try:
                super().append(data)
                if self.overflowed:
                    self.getfile().flush()
            except OSError:
                self._refuse(_NoRoom(NO_ROOM))

    def expect(self, size: int) -> None:
        most = settings.LIMITS.upload_bytes
        if size > most + _FORM_BYTES:
            message = f"The upload is larger than the limit of {size_text(most)}. Split the file."
            self._refuse(RequestEntityTooLarge(message))

    def _refuse(self, refusal: Error) -> None:
        self.refusal = refusal
        with suppress(OSError):
            self.close()
        self.buf = None


class _Parser(HTTPRequestParser):
    """Waitress's parser, which reads a refused body to its end before it answers."""

    completed: bool
    expect_continue: bool

    def parse_header(self, header: bytes) -> None:
        super().parse_header(header)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.body_rcv is not None:
            body = self.body_rcv.buf
            body.expect(max(self.content_length, self.body_bytes_received))
            # A client that asks first, or that sends without saying how much, is no browser and is answered at once.
            if body.refusal and (self.completed or self.expect_continue or self.chunked):
                self.error = body.refusal
                self.completed = True
                self.expect_continue = False
        return consumed
