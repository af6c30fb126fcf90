"""A preprocessor's secrets in the editors, which take them but never show them."""

import re

from loader_admin import models
from loader_admin.infra.secrets import secrets_for
from pipeline.definitions.preprocessor import Preprocessor

LABELS = {"bearer_token": "bearer token", "api_key": "API key"}
KEYS = ("bearerToken", "apiKey")

# Patterns, since the text may be refused for not being YAML at all. An empty value stays: it asks for a removal.
_KEY = r"""["']?(?:bearer[ _-]?token|api[ _-]?key)["']?[ \t]*[:=](?![ \t]*(?:""|''|null)[ \t]*(?:[,}\r\n]|$))"""
_QUOTED = r""" "(?:\\.|[^"\\])*" | '(?:''|[^'])*' """
_SECRET = re.compile(
    rf"""(?P<key>^(?P<indent>[ \t]*){_KEY}) (?![ \t]*(?:{_QUOTED})) .* (?:\s*\n(?P=indent)[ \t]+(?!\w+:\s).*)*
    | (?P<inline_key>{_KEY}) \s* (?:{_QUOTED} | [^,}}\n]*)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def without_secrets(yaml: str) -> str:
    """The text with null for each secret. Saving that keeps the stored one."""
    return _SECRET.sub(lambda found: f"{found['key'] or found['inline_key']} null", yaml)


def stored_in(config: models.LoaderConfig) -> dict[str, str]:
    """The loader's secrets in plain text, by their names."""
    service = config.stored.get("preprocessor")
    return secrets_for(Preprocessor.parse(service), config.secrets) if service else {}
