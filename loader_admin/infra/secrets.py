"""Credentials for other machines, encrypted under the secret key and bound to the service that they are for."""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.crypto import salted_hmac

from pipeline.definitions.secrets import HasSecrets

_ORIGIN = "origin"
_LONGEST_QUOTATION = 200


def secrets_for(service: HasSecrets, sealed: str) -> dict[str, Any]:
    """The secrets to send: those that the definition gives, over those stored for the same origin."""
    stored = _unseal(sealed)
    kept = stored if stored.get(_ORIGIN) == service.origin else {}
    chosen = {name: kept.get(name) if given is None else given for name, given in service.given_secrets().items()}
    return {name: secret for name, secret in chosen.items() if secret}


def stored_secrets(sealed: str) -> list[str]:
    return _texts_in({name: secret for name, secret in _unseal(sealed).items() if name != _ORIGIN})


def seal(service: HasSecrets | None, sealed: str) -> str:
    """The encrypted secrets to store in place of `sealed` when the definition is saved."""
    if service is None or not (secrets := secrets_for(service, sealed)):
        return ""
    from cryptography.fernet import Fernet

    return Fernet(_key()).encrypt(json.dumps({_ORIGIN: service.origin, **secrets}).encode()).decode()


def redacted(text: str, secrets: Iterable[str]) -> str:
    """The text with its secrets hidden, also where a quotation was cut short inside one."""
    longest_first = sorted(secrets, key=len, reverse=True)
    cut_short = [rf"{re.escape(secret[:4])}\S*…" for secret in longest_first]
    return re.sub("|".join([*map(re.escape, longest_first), *cut_short]), "[hidden]", text) if cut_short else text


def quotation(said: str, secrets: Mapping[str, Any]) -> str:
    """What another machine or a library has said, to end a message with."""
    text = " ".join(redacted(said, _texts_in(secrets)).split())[:_LONGEST_QUOTATION]
    return f" ({''.join(filter(str.isprintable, text))})" if text else ""


def _texts_in(secrets: Mapping[str, Any]) -> list[str]:
    """A secret is one text, or several by name."""
    texts = (secret.values() if isinstance(secret, dict) else [secret] for secret in secrets.values())
    return [text for several in texts for text in several if text]


def _unseal(sealed: str) -> dict[str, Any]:
    if not sealed:
        return {}
    from cryptography.fernet import Fernet, InvalidToken

    try:
        return json.loads(Fernet(_key()).decrypt(sealed))
    except InvalidToken:  # the secret key has changed, so they have to be given again
        return {}


def _key() -> bytes:
    return base64.urlsafe_b64encode(salted_hmac("preprocessor-secrets", "", algorithm="sha256").digest())
