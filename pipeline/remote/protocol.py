"""The JSON that goes to a service and comes back, and what the step needs of whoever makes the calls."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, Protocol

from pipeline.core.codes import BAD_REPLY, SERVICE_ERROR, TOO_LARGE
from pipeline.core.issues import StopLoad
from pipeline.core.limits import MIB, Limits
from pipeline.core.names import quote

_LONGEST_ERROR = 2_000
PREPROCESSOR = "Preprocessor"


class Malformed(Exception):
    """Its text follows "The reply" or "The callback" in a message."""


@dataclass(frozen=True)
class Request:
    data: dict[str, Any]
    batch: int = 1
    of_batches: int = 1
    is_batched: bool = False

    def body(self, token: str, name: str) -> bytes:
        place = {"batch": self.batch, "ofBatches": self.of_batches} if self.is_batched else {}
        envelope = {"pipelineToken": token, "pipelineName": name, **place, "data": self.data}
        return json.dumps(envelope, ensure_ascii=False, separators=(",", ":")).encode()


@dataclass(frozen=True)
class Reply:
    """A part that is None keeps its value."""

    token: str | None
    error: str
    has_data: bool
    header: list[str] | None
    rows: list[str] | None
    raw_data: str | None

    @classmethod
    def parse(cls, body: bytes) -> "Reply":
        envelope = _json_object(body)
        token, error, data = envelope.get("pipelineToken"), _error_in(envelope), envelope.get("data")
        token = token if isinstance(token, str) else None
        if error or data is None:
            return cls(token, error, False, None, None, None)
        if not isinstance(data, dict):
            raise Malformed("has a `data` that is not an object.")
        raw_data = data.get("rawData")
        if raw_data is not None and not _is_text([raw_data]):
            raise Malformed("has a `rawData` that is not a string.")
        for key in ("header", "rows"):
            if data.get(key) is not None and not (isinstance(data[key], list) and _is_text(data[key])):
                raise Malformed(f"has a `{key}` that is not a list of strings.")
        return cls(token, "", True, data.get("header"), data.get("rows"), raw_data)


def usable_reply(body: bytes) -> Reply:
    """Raises `StopLoad` for one that ends the load."""
    try:
        reply = Reply.parse(body)
    except Malformed as fault:
        raise StopLoad(BAD_REPLY, f"The reply {fault}") from None
    _stop_on(reply.error)
    if not reply.has_data:
        raise StopLoad(BAD_REPLY, "The reply has no `data`. Only the acknowledgement of an async call may lack it.")
    return reply


def check_acknowledgement(body: bytes) -> None:
    """Anything but an error will do."""
    _stop_on(stated_error(body))


def stated_error(body: bytes) -> str:
    try:
        return _error_in(_json_object(body))
    except Malformed:
        return ""


def too_large(what: str, limits: Limits) -> StopLoad:
    limit = f"{limits.materialize_bytes / MIB:g} MB"
    return StopLoad(TOO_LARGE, f"{what} is larger than the limit of {limit}. {TOO_LARGE.advice}")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _stop_on(error: str) -> None:
    if error:
        raise StopLoad(SERVICE_ERROR, f"The service says: {error}")


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        envelope = json.loads(body)
    except (ValueError, RecursionError):
        start = body[:_LONGEST_ERROR].decode(errors="replace").strip()
        raise Malformed(f"is not JSON. It begins {quote(start)}." if start else "is empty.") from None
    if not isinstance(envelope, dict):
        raise Malformed("is not a JSON object.")
    return envelope


def _error_in(envelope: dict[str, Any]) -> str:
    error = envelope.get("error")
    # JavaScript's Error becomes `{}` in JSON, so an empty one is a failure too.
    if not error and not isinstance(error, dict | list):
        return ""
    text = error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)
    return shortened(text, _LONGEST_ERROR).encode(errors="replace").decode()


def _is_text(values: list[Any]) -> bool:
    try:
        for value in filterfalse(str.isascii, values):
            value.encode()  # JSON can spell half a character, which nothing can store
    except (TypeError, UnicodeError):
        return False
    return True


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
