"""Keeping typed secrets out of the page that comes back, and saying when stored ones are gone."""

import re
from typing import Any

from django.contrib import messages
from django.http import HttpRequest

from loader_admin.infra.secrets import secrets_for
from pipeline.definitions.secrets import HasSecrets

# Patterns, since the text may be refused for not being YAML at all. An empty value stays: it asks for a removal.
_NAME = "bearer[ _-]?token|(?:api|private)[ _-]?key|password|(?:pull[ _-]?)?secret"
_KEY = rf"""(?<![\w?&])["']?(?:{_NAME})["']?[ \t]*[:=](?![ \t]*(?:""|''|null)[ \t]*(?:[,}}\r\n]|$))"""
_QUOTED = r""" "(?:\\.|[^"\\])*" | '(?:''|[^'])*' """
_SECRET = re.compile(
    rf"""(?P<key>^(?P<indent>[ \t]*){_KEY}) (?![ \t]*(?:{_QUOTED})) .* (?:\s*\n(?P=indent)[ \t]+(?!\w+:\s).*)*
    | (?P<inline_key>{_KEY}) \s* (?:{_QUOTED} | [^,}}\n]*)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_HEADERS = re.compile(r"^([ \t]*)headers:(?:[ \t]*\n\1[ \t]+.*)+|headers[\"']?:[ \t]*\{[^{}]+\}", re.MULTILINE)
_LABELS = {"api_key": "API key", "secret": "signing secret"}


def without_secrets(yaml: str) -> str:
    """The text with null for each secret. Saving that keeps the stored one."""
    yaml = _HEADERS.sub(lambda found: f"{found[0].partition(':')[0]}: null", yaml)
    return _SECRET.sub(lambda found: f"{found['key'] or found['inline_key']} null", yaml)


def warn_of_dropped_secrets(request: HttpRequest, had: dict[str, Any], service: HasSecrets | None, sealed: str) -> None:
    """Warn of the secrets that are gone although the user did not remove them."""
    if service is None:
        return
    kept, given = secrets_for(service, sealed), service.given_secrets()
    dropped = [name for name in had if name not in kept and name in given and given[name] is None]
    if dropped:
        named = " and ".join(_LABELS.get(name) or name.lstrip("?").replace("_", " ") for name in dropped)
        advice = "Secrets never follow an address to another host, so enter those that it needs."
        messages.warning(request, f"Dropped the stored {named}. {advice}")
