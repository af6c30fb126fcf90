"""One HTTP call to a service, under one deadline."""

import asyncio
import ssl
import time
import zlib
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import cache

import httpx
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_after_attempt, stop_before_delay

from pipeline.core.codes import BAD_REPLY, SERVICE_ERROR, TIMED_OUT, UNREACHABLE
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.core.names import quote
from pipeline.definitions.preprocessor import Preprocessor, check_address
from pipeline.remote.protocol import shortened, stated_error, too_large

TRIES = 3
_BUSY = (429, 503)
_FIRST_PAUSE_SECONDS = 0.5
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_trusted_certificates = cache(ssl.create_default_context)


def post(service: Preprocessor, secrets: Mapping[str, str], body: bytes, limits: Limits) -> bytes:
    """The body of a 2xx answer. Anything else raises `StopLoad`."""
    if len(body) > limits.materialize_bytes:
        raise too_large("The request", limits)
    headers = {"Content-Type": "application/json", "Accept": "application/json", "Accept-Encoding": "identity"}
    if token := secrets.get("bearer_token"):
        headers["Authorization"] = f"Bearer {token}"
    if key := secrets.get("api_key"):
        headers["x-api-key"] = key
    try:
        # Asynchronous only for the deadline: httpx's own timeouts start anew with each byte that arrives.
        return asyncio.run(asyncio.wait_for(_post(service, headers, body, limits), service.timeout))
    except TimeoutError:
        message = f"The service did not answer within the timeout of {service.timeout * 1000:.0f} ms."
        raise StopLoad(TIMED_OUT, f"{message} {TIMED_OUT.advice}") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise StopLoad(UNREACHABLE, f"The connection to {service.origin} failed: {_cause(error)}.") from None


class _Passing(Exception):
    """A failure that is worth another try, perhaps after a pause that the service asks for."""

    def __init__(self, fault: StopLoad, pause: float | None = None) -> None:
        self.fault = fault
        self.pause = pause


async def _post(service: Preprocessor, headers: dict[str, str], body: bytes, limits: Limits) -> bytes:
    retrying = AsyncRetrying(
        retry=retry_if_exception_type(_Passing),
        wait=_pause,
        stop=stop_after_attempt(TRIES) | stop_before_delay(service.timeout),
        reraise=True,
    )
    verify = _trusted_certificates() if service.origin.startswith("https") else False
    async with httpx.AsyncClient(headers=headers, timeout=None, verify=verify, trust_env=False) as client:
        try:
            return await retrying(_try_once, client, service, body, limits)
        except _Passing as last:
            is_spent = retrying.statistics["attempt_number"] == TRIES
            why = f"It was tried {TRIES} times." if is_spent else "Waiting to try again would pass the timeout."
            raise StopLoad(last.fault.kind, f"{last.fault.message} {why}") from None


def _pause(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "pause", None)
    return _FIRST_PAUSE_SECONDS * state.attempt_number if asked is None else asked


async def _try_once(client: httpx.AsyncClient, service: Preprocessor, body: bytes, limits: Limits) -> bytes:
    try:
        response = await _send(client, httpx.URL(service.endpoint), body)
    except (httpx.ConnectError, OSError) as error:
        raise _Passing(StopLoad(UNREACHABLE, f"Could not connect to {service.origin}: {_cause(error)}.")) from None
    content = await _read(response, limits)
    if response.is_success:
        return content
    fault = _refusal(response, content)
    raise _Passing(fault, _retry_after(response)) if response.status_code in _BUSY else fault


async def _send(client: httpx.AsyncClient, url: httpx.URL, body: bytes) -> httpx.Response:
    """To the very addresses that were checked, so that a second look-up cannot give others."""
    name = url.raw_host.decode()
    addresses = list(dict.fromkeys(found[4][0] for found in await asyncio.get_running_loop().getaddrinfo(name, None)))
    try:
        for address in addresses:
            check_address(str(address))
    except ValueError as refusal:
        raise StopLoad(UNREACHABLE, str(refusal)) from None
    headers, extensions = {"Host": url.netloc.decode()}, {"sni_hostname": name}
    while True:
        pinned = url.copy_with(host=addresses.pop(0))
        request = client.build_request("POST", pinned, content=body, headers=headers, extensions=extensions)
        try:
            return await client.send(request, stream=True)
        except httpx.ConnectError:
            if not addresses:
                raise


async def _read(response: httpx.Response, limits: Limits) -> bytes:
    content = bytearray()
    try:
        declared = int(response.headers.get("Content-Length", 0))
        # Raw, since httpx would let a small reply unpack past the limit.
        async for piece in response.aiter_raw():
            content += piece
            if max(declared, len(content)) > limits.materialize_bytes:
                raise too_large("The reply", limits)
    finally:
        await response.aclose()
    return _unpacked(bytes(content), response.headers.get("Content-Encoding", "").lower(), limits)


def _unpacked(content: bytes, encoding: str, limits: Limits) -> bytes:
    """Some services compress though they were asked not to."""
    if encoding not in ("gzip", "deflate", "br", "zstd"):
        return content
    try:
        content = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(content, limits.materialize_bytes + 1)
    except zlib.error:
        raise StopLoad(BAD_REPLY, f"The reply's compression, {quote(encoding)}, cannot be unpacked.") from None
    if len(content) > limits.materialize_bytes:
        raise too_large("The reply", limits)
    return content


def _refusal(response: httpx.Response, content: bytes) -> StopLoad:
    said = stated_error(content) or " ".join(shortened(content[:2000].decode(errors="replace"), 300).split())
    if response.is_redirect:
        said = "Redirects are not followed, so set the endpoint to the final address."
    status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()
    return StopLoad(SERVICE_ERROR, f"The service answered with the status {status}. {said}".strip())


def _retry_after(response: httpx.Response) -> float | None:
    stated = response.headers.get("Retry-After", "")
    try:
        return float(stated) if stated.isdigit() else max(0, parsedate_to_datetime(stated).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def _cause(error: BaseException) -> str:
    """The innermost error, which is the one that says what happened."""
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    if isinstance(error, ConnectionRefusedError):
        return "the connection was refused"
    return (getattr(error, "strerror", None) or str(error) or "the connection was closed").rstrip(".")
