"""HTTP and HTTPS, through HTTPX."""

import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from email.message import Message
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any

import httpx

from loader_admin.infra.outbound.protocols.base import Client, check_size, receiving
from loader_admin.infra.outbound.terms import PassingFault, RemoteFile, TransferFault

_MOST_REDIRECTS = 10
_PASSING = (httpx.codes.ACCEPTED, httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_EARLY, httpx.codes.TOO_MANY_REQUESTS)
_NOT_SIGNED_IN = (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN)


class WebClient(Client):
    """Credentials go only to the host that the address names."""

    def sign_in(self) -> None:
        self._url = httpx.URL(self.peer.url).copy_with(userinfo=b"")
        self._client = httpx.Client(
            headers={"User-Agent": "Loader Admin"},
            timeout=self.peer.silence_seconds,
            verify=ssl.create_default_context(),
            trust_env=False,
        )
        secrets = self.peer.secrets
        self._credentials = httpx.Headers(secrets.get("headers"))
        if "bearer_token" in secrets:
            self._credentials["Authorization"] = f"Bearer {secrets['bearer_token']}"
        elif self.peer.user or "password" in secrets:
            pair = f"{self.peer.user}:{secrets.get('password', '')}"
            self._credentials["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"

    def get(self, etag: str, path: Path, most: int, start_only: bool = False) -> RemoteFile | None:
        """Download the file, unless it still has this ETag. Its `size` is the length that the server gave, or 0."""
        with self._following("GET", {"If-None-Match": etag} if etag else {}) as response:
            if etag and response.status_code == httpx.codes.NOT_MODIFIED:
                return None
            if response.status_code != httpx.codes.OK:
                raise _refusal(response)
            file = _described(response)
            check_size(file.size, most)
            with receiving(path, most) as write:
                for block in response.iter_bytes():
                    write(block)
                    if start_only:
                        break
        return file

    def length_now(self) -> int:
        """The file's length, or 0 if the server does not say."""
        with self._following("HEAD", {}) as response:
            return _described(response).size if response.status_code == httpx.codes.OK else 0

    def upload(self, path: Path, filename: str) -> None:
        url = self._url
        if url.path.endswith("/"):
            url = url.copy_with(path=url.path + filename)
        with path.open("rb") as content:
            self._send("PUT", url, content, {"Content-Type": self.peer.options["content_type"]})

    def try_upload(self) -> str:
        with self._following("HEAD", {}) as response:
            if response.status_code in _NOT_SIGNED_IN:
                raise _refusal(response)
        return "The server answers. Whether it takes the file shows only in a delivery, since a test would replace it."

    def post(self, body: bytes, headers: dict[str, str]) -> None:
        self._send("POST", self._url, body, headers)

    def _send(self, method: str, url: httpx.URL, content: Any, headers: dict[str, str]) -> None:
        merged = httpx.Headers(headers)
        merged.update(self._credentials)
        with self._client.stream(method, url, content=content, headers=merged) as response:
            if not response.is_success:
                raise _refusal(response)

    @contextmanager
    def _following(self, method: str, headers: dict[str, str]) -> Iterator[httpx.Response]:
        """The answer at the end of the redirects. HTTPX itself would pass all headers but one on to any host."""
        url, credentials = self._url, dict(self._credentials)
        for _ in range(_MOST_REDIRECTS + 1):
            request = self._client.build_request(method, url, headers=headers | credentials)
            with closing(self._client.send(request, stream=True)) as response:
                if response.next_request is None:
                    yield response
                    return
                url = response.next_request.url
            if url.scheme not in ("http", "https"):
                raise TransferFault("The server redirects to an address that is not on the web.")
            if not _is_same_service(self._url, url):
                credentials = {}
        raise TransferFault(f"The server redirects more than {_MOST_REDIRECTS} times.")


def _is_same_service(first: httpx.URL, other: httpx.URL) -> bool:
    is_upgrade = (first.scheme, other.scheme) == ("http", "https") and first.port is None
    return (first.host, first.port) == (other.host, other.port) and (first.scheme == other.scheme or is_upgrade)


def _described(response: httpx.Response) -> RemoteFile:
    headers = response.headers
    disposition = Message()
    disposition["Content-Disposition"] = headers.get("Content-Disposition", "")
    name = disposition.get_filename() or response.url.path.rpartition("/")[2] or response.url.host
    try:
        modified = parsedate_to_datetime(headers.get("Last-Modified", "")).timestamp()
    except ValueError:
        modified = 0
    etag = headers.get("ETag", "")
    return RemoteFile(name, int(headers.get("Content-Length", 0)), modified, etag if etag.isascii() else "")


def _refusal(response: httpx.Response) -> TransferFault:
    status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}".strip()
    message = f"{response.url.host} answered with the status {status}."
    if response.is_redirect:
        return TransferFault(f"{message} Nothing is sent on to another address, so give the final one.")
    if response.status_code in _NOT_SIGNED_IN:
        return TransferFault(f"{message} Check the password or token.")
    is_passing = response.status_code in _PASSING or response.is_server_error
    return PassingFault(message) if is_passing else TransferFault(message)
