"""What the step needs of whoever makes the calls and keeps their replies."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from pipeline.core.issues import StopLoad
from pipeline.remote.protocol import Request

PREPROCESSOR = "Preprocessor"


class Service(Protocol):
    """Batches count from 1, and are called in order."""

    def answered(self) -> int:
        """How many batches have a stored reply."""

    def call(self, request: Request) -> None:
        """Returns once the reply is stored. It may raise to wait for a callback, and the step then starts again."""

    def reply(self, batch: int) -> bytes: ...

    def redacted(self, message: str) -> str:
        """Without the secrets and tokens that a service may quote back."""


@contextmanager
def blaming(service: Service, batch: int, of_batches: int) -> Iterator[None]:
    """Says in an error which call it is about."""
    try:
        yield
    except StopLoad as stop:
        message = service.redacted(stop.message).replace("\x00", "")
        raise StopLoad(stop.kind, f"Preprocessor, batch {batch:,} of {of_batches:,}: {message}") from None
