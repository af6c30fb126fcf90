"""A loader's preprocessor: an outside service that sees the data before validation."""

from urllib.parse import urlsplit

from pydantic import Field, field_validator

from pipeline.definitions.base import Definition, Name, Text
from pipeline.definitions.endpoints import check_endpoint
from pipeline.definitions.source import one_character

_DEFAULT_TIMEOUT_MS = 300_000
_LONGEST_TIMEOUT_SECONDS = 30 * 24 * 3600
_TAB = "tab"
SECRETS = ("bearer_token", "api_key")


class Preprocessor(Definition):
    """Where the outside service is, and how it is called."""

    endpoint: Name
    is_async: bool = Field(default=False, alias="async")
    # Write-only: no dump holds them. None keeps the stored secret, and an empty text removes it.
    bearer_token: Text | None = Field(default=None, exclude=True, repr=False, json_schema_extra={"writeOnly": True})
    api_key: Text | None = Field(default=None, exclude=True, repr=False, json_schema_extra={"writeOnly": True})
    timeout_ms: int = Field(default=0, le=_LONGEST_TIMEOUT_SECONDS * 1000)
    timeout_seconds: int = Field(default=0, le=_LONGEST_TIMEOUT_SECONDS)
    batch_size: int = Field(default=0, ge=0, le=1_000_000_000)
    delimiter: Text = ","

    @field_validator("endpoint")
    @classmethod
    def _allowed_endpoint(cls, endpoint: str) -> str:
        check_endpoint(endpoint)
        return endpoint

    @field_validator("delimiter")
    @classmethod
    def _visible_delimiter(cls, delimiter: str) -> str:
        character = one_character(delimiter)
        return _TAB if character == "\t" else character

    @field_validator(*SECRETS)
    @classmethod
    def _fits_a_header(cls, secret: str) -> str:
        if not (secret.isascii() and secret.strip().isprintable()):
            raise ValueError("This goes into an HTTP header, so it must be one line of ASCII characters.")
        return secret.strip()

    @property
    def timeout(self) -> float:
        """How long to wait for the service, in seconds."""
        given = (self.timeout_ms, self.timeout_seconds * 1000, _DEFAULT_TIMEOUT_MS)
        return next(milliseconds for milliseconds in given if milliseconds > 0) / 1000

    @property
    def delimiter_character(self) -> str:
        return "\t" if self.delimiter == _TAB else self.delimiter

    @property
    def origin(self) -> str:
        """The endpoint's scheme, host and port, which the secrets are bound to."""
        parts = urlsplit(self.endpoint)
        return f"{parts.scheme}://{parts.netloc}".lower()
