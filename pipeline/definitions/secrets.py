"""Definitions with secrets, which can be given but are in no dump, and the secrets that stand within an address."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import Field

from pipeline.core.names import free_name
from pipeline.definitions.base import Definition

# Stands in an address for a secret that is stored.
HIDDEN = "***"
_PASSWORD = re.compile(r"^(\w+://[^/:]*):([^/]*)(?=@[^/@]*(?:/|$))")
_PARAMETER = re.compile(
    r"(?<=[?&])([^=&#]*(?:key|token|secret|pass|pwd|pw|sig|auth|credential|hash|code|session)[^=&#]*)=([^&#]+)",
    re.IGNORECASE,
)


def write_only() -> Any:
    """The field of a secret. None keeps the stored one, and an empty value removes it."""
    return Field(default=None, exclude=True, repr=False, json_schema_extra={"writeOnly": True})


class HasSecrets(Definition):
    """Its `write_only` fields are stored apart, encrypted and bound to its `origin`."""

    @property
    def origin(self) -> str:
        """Whom the secrets are for. They never follow the definition to another."""
        raise NotImplementedError

    def given_secrets(self) -> dict[str, Any]:
        """Each secret that it can have, with None for those that it does not give."""
        return {name: getattr(self, name) for name, field in type(self).model_fields.items() if field.exclude}


def check_header_value(secret: str) -> str:
    if not (secret.isascii() and secret.strip().isprintable()):
        raise ValueError("This goes into an HTTP header, so it must be one line of ASCII characters.")
    return secret.strip()


def origin_of(url: str) -> str:
    """An address's scheme, user, host and port."""
    parts = urlsplit(shown(url))
    return f"{parts.scheme}://{parts.netloc}".lower()


def shown(url: str) -> str:
    """The address without its password, and with the values hidden of parameters that are named like secrets."""
    return _PARAMETER.sub(rf"\1={HIDDEN}", _PASSWORD.sub(r"\1", url))


def secrets_within(url: str) -> dict[str, str | None]:
    """What `shown` takes out: the `password`, and each parameter as `?name`. One that is hidden already is None."""
    found = dict(zip(_parameter_keys(url), (value for _, value in _PARAMETER.findall(url)), strict=True))
    if password := _PASSWORD.match(url):
        found["password"] = unquote(password[2])
    return {name: None if value == HIDDEN else value for name, value in found.items()}


def with_parameters(url: str, secrets: Mapping[str, Any]) -> str:
    """The address to call, still without its password. Raises `KeyError` for a parameter that is not stored."""
    keys = _parameter_keys(url)
    return _PARAMETER.sub(lambda found: f"{found[1]}={secrets[next(keys)]}", shown(url))


def _parameter_keys(url: str) -> Iterator[str]:
    """A name that comes again is numbered."""
    keys: set[str] = set()
    for name, _ in _PARAMETER.findall(url):
        keys.add(key := free_name(f"?{name}", keys))
        yield key
