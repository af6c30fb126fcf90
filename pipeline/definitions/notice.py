"""Who is told of which events, by mail, by a webhook or through Apprise."""

import base64
import binascii
import re
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from pydantic import Field, field_serializer, field_validator, model_validator

from pipeline.definitions.base import FieldError, Name, Text
from pipeline.definitions.entity_types import Label
from pipeline.definitions.remote import WEB, split_address
from pipeline.definitions.secrets import HIDDEN, HasSecrets, origin_of, secrets_within, shown, write_only

_MAILTO = "mailto:"
_MAIL_ADDRESS = re.compile(r"[^\s@<>\",;:/?]+@[^\s@<>\",;:/?]+")
_WITH_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://\S+", re.IGNORECASE)
# The addresses that these services hand out are secrets, and want a message in the service's own form.
_CHAT_HOSTS = (
    "hooks.slack.com",
    "discord.com",
    "discordapp.com",
    "chat.googleapis.com",
    "*.webhook.office.com",
    "*.logic.azure.com",
    "*.api.powerplatform.com",
)


class EventType(StrEnum):
    """What a notice can be asked for."""

    COMPLETED = "completed"
    FAILED = "failed"
    HELD = "held"
    LATE = "late"


class Channel(StrEnum):
    """How a notice travels."""

    MAIL = "mail"
    WEBHOOK = "webhook"
    APPRISE = "apprise"


def channel_of(to: str) -> Channel:
    if "://" not in to:
        return Channel.MAIL
    if to.partition(":")[0].lower() not in WEB:
        return Channel.APPRISE
    host = urlsplit(to).hostname or ""
    return Channel.APPRISE if any(fnmatchcase(host, chat) for chat in _CHAT_HOSTS) else Channel.WEBHOOK


def _mail_addresses(to: str) -> list[str]:
    listed = unquote(to[len(_MAILTO) :]) if to.lower().startswith(_MAILTO) else to
    return [address.strip() for address in re.split("[,;]", listed) if address.strip()]


class NoticeDefinition(HasSecrets):
    """One recipient. `to` may hold secrets as it was typed: show `address` instead."""

    name: Label
    to: Name
    events: list[EventType] = Field(min_length=1)
    # None named means all of them, and the exports too.
    loaders: list[Name] = []
    # In place of the usual message, the report on the file, for its supplier.
    report: bool = False
    secret: Text | None = write_only()

    @field_validator("events", "loaders", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @field_validator("events", "loaders")
    @classmethod
    def _each_once(cls, given: list[Any]) -> list[Any]:
        return sorted(set(given))

    @field_validator("to")
    @classmethod
    def _known_address(cls, to: str) -> str:
        if "://" not in to:
            addresses = _mail_addresses(to)
            if not addresses or not all(map(_MAIL_ADDRESS.fullmatch, addresses)):
                raise ValueError("Give a mail address, a webhook's https address, or an Apprise address.")
            return _MAILTO + ",".join(addresses)
        if to.partition(":")[0].lower() in WEB:
            split_address(to, WEB, "https://shop.example.com/hook")
        elif not _WITH_SCHEME.fullmatch(to):
            raise ValueError("This is not a valid address. An Apprise address looks like slack://TokenA/TokenB/TokenC.")
        return to

    @field_validator("secret")
    @classmethod
    def _is_signing_secret(cls, secret: str) -> str:
        try:
            key = base64.b64decode(secret.strip().removeprefix("whsec_").rstrip("=") + "==")
        except (binascii.Error, ValueError):
            key = b""
        if secret and not key:
            raise ValueError("A signing secret is whsec_ and then random bytes in Base64.")
        return secret.strip()

    @model_validator(mode="after")
    def _only_webhooks_are_signed(self) -> Self:
        if self.secret and self.channel != Channel.WEBHOOK:
            raise FieldError("Only a webhook is signed. Leave this empty for mail and chat.", "secret")
        if self.report and self.channel != Channel.MAIL:
            raise FieldError("The report is a file, so it can only be sent by mail.", "report")
        if self.report and not self.loaders:
            raise FieldError("Name the supplier's loader below, or it would get every supplier's reports.", "report")
        return self

    @field_serializer("to")
    def _without_secrets(self, to: str) -> str:
        return self.address

    @property
    def channel(self) -> Channel:
        return channel_of(self.to)

    @property
    def mail_addresses(self) -> list[str]:
        return _mail_addresses(self.to)

    @property
    def address(self) -> str:
        """All of an Apprise address is a secret, but for the service that it names."""
        if self.channel != Channel.APPRISE:
            return shown(self.to)
        scheme = self.to.partition(":")[0].lower()
        return f"{scheme}://{urlsplit(self.to).hostname}/{HIDDEN}" if scheme in WEB else f"{scheme}://{HIDDEN}"

    @property
    def origin(self) -> str:
        return origin_of(self.to) if self.channel == Channel.WEBHOOK else self.address

    def given_secrets(self) -> dict[str, Any]:
        if self.channel == Channel.APPRISE:
            return {"address": None if self.to.endswith(HIDDEN) else self.to}
        return super().given_secrets() | secrets_within(self.to)
