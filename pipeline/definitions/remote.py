"""Another machine or a folder that files are fetched from or delivered to, and when."""

import re
from typing import Any, Self
from urllib.parse import SplitResult, urlsplit

from pydantic import field_serializer, field_validator, model_validator

from pipeline.core.names import quote
from pipeline.definitions.base import FieldError, Name, Text
from pipeline.definitions.secrets import HasSecrets, check_header_value, origin_of, secrets_within, shown, write_only
from pipeline.definitions.timing import Cron, TimeZone, check_cron

WEB = ("http", "https")
SCHEMES = (*WEB, "sftp", "ftp", "ftps", "s3", "file")
CHANGED = "changed"
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_FINGERPRINT = re.compile(r"SHA256:[A-Za-z0-9+/]{43}")
# The settings that only some kinds of address have.
_SCHEMES_OF = {
    "private_key": ("sftp",),
    "host_key": ("sftp",),
    "bearer_token": WEB,
    "headers": WEB,
    "endpoint": ("s3",),
    "region": ("s3",),
}


def split_address(url: str, schemes: tuple[str, ...], example: str) -> SplitResult:
    """Raises ValueError, which never quotes the address, since a secret may stand in it."""
    try:
        parts = urlsplit(url)
        is_valid = url.isprintable() and parts.port != 0 and " " not in parts.netloc and "\\" not in parts.netloc
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_valid = False
    if not is_valid or not (parts.hostname or parts.scheme == "file"):
        raise ValueError(f"This is not a valid address. Write it like {example}.")
    if parts.port and parts.username is None and "@" in parts.path + parts.fragment:
        raise ValueError("Give a password that holds / or # in its own field. In a path, write %40 for @.")
    if parts.scheme not in schemes:
        raise ValueError(f"The address must start with one of these: {', '.join(f'{one}:' for one in schemes)}")
    return parts


class Remote(HasSecrets):
    """An address and how to sign in there. `url` may hold secrets as it was typed: show `address` instead."""

    url: Name
    password: Text | None = write_only()
    private_key: Text | None = write_only()
    bearer_token: Text | None = write_only()
    headers: dict[Name, Text] | None = write_only()
    host_key: Name | None = None
    endpoint: Name | None = None
    region: Name | None = None
    time_zone: TimeZone | None = None

    @field_validator("url")
    @classmethod
    def _known_address(cls, url: str) -> str:
        parts = split_address(url, SCHEMES, "sftp://user@files.example.com/out/prices.csv")
        if parts.scheme == "file" and (parts.netloc or not parts.path.startswith("/")):
            raise ValueError("Give the folder's whole path after three slashes, as in file:///srv/feeds/prices.csv.")
        if parts.scheme == "sftp" and not parts.username:
            raise ValueError("Name the user before the host, as in sftp://user@files.example.com/out/prices.csv.")
        return url

    @field_validator("endpoint")
    @classmethod
    def _plain_endpoint(cls, endpoint: str) -> str:
        parts = split_address(endpoint, WEB, "https://s3.example.com")
        if "@" in parts.netloc or parts.query:
            raise ValueError("Give only the service's address here. The access key goes before the bucket.")
        return endpoint

    @field_validator("bearer_token")
    @classmethod
    def _fits_a_header(cls, token: str) -> str:
        return check_header_value(token)

    @field_validator("headers")
    @classmethod
    def _are_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        if not all(map(_HEADER_NAME.fullmatch, headers)):
            raise ValueError("A header's name is one word, such as X-Api-Key.")
        return {name: check_header_value(value) for name, value in headers.items()}

    @field_validator("host_key")
    @classmethod
    def _is_fingerprint(cls, text: str) -> str:
        if not (found := _FINGERPRINT.search(text)):
            raise ValueError("Give the key's fingerprint, which is SHA256: and 43 characters.")
        return found[0]

    @model_validator(mode="after")
    def _settings_fit_address(self) -> Self:
        for name, schemes in _SCHEMES_OF.items():
            if getattr(self, name) and self.scheme not in schemes:
                key = type(self).model_fields[name].alias or name
                raise FieldError(f"This is only for an address that starts with {schemes[-1]}:", key)
        return self

    @field_serializer("url")
    def _without_secrets(self, url: str) -> str:
        return shown(url)

    @property
    def address(self) -> str:
        return shown(self.url)

    @property
    def scheme(self) -> str:
        return urlsplit(self.url).scheme

    @property
    def origin(self) -> str:
        return f"{origin_of(self.url)} {self.endpoint or ''}"

    def given_secrets(self) -> dict[str, Any]:
        given = super().given_secrets()
        return given | {name: given.get(name) or secret for name, secret in secrets_within(self.url).items()}


class FetchDefinition(Remote):
    """Where a loader's files come from. Without a schedule they are fetched by hand."""

    schedule: Cron | None = None
    review: bool = False

    @model_validator(mode="after")
    def _pattern_is_in_the_name(self) -> Self:
        path = urlsplit(self.url).path
        if "*" in path and self.scheme in WEB:
            raise FieldError("A web server lists no files, so its address cannot hold a *. Name one file.", "url")
        if "*" in path.rpartition("/")[0]:
            raise FieldError("A * can stand only in the file's name, not in a folder's.", "url")
        return self


class DeliverDefinition(Remote):
    """Where an export goes. `when` is `changed` or a schedule; without it, the export is delivered by hand."""

    when: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        """Also accept `schedule`, as a fetch calls it."""
        if isinstance(data, dict) and "when" not in data:
            data = {"when" if key == "schedule" else key: value for key, value in data.items()}
        return super()._check_keys(data)  # type: ignore[operator]

    @field_validator("when")
    @classmethod
    def _changed_or_cron(cls, when: str) -> str:
        if when.lower() == CHANGED:
            return CHANGED
        if " " not in when:
            raise ValueError(f'{quote(when)} is not known. Write {CHANGED}, or a schedule such as "0 5 * * *".')
        return check_cron(when)

    @model_validator(mode="after")
    def _names_one_file(self) -> Self:
        if "*" in urlsplit(self.url).path:
            raise FieldError("An export is one file, so its address cannot hold a *.", "url")
        return self

    @property
    def schedule(self) -> str | None:
        return None if self.when == CHANGED else self.when
