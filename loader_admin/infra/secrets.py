"""A preprocessor's credentials, encrypted under the secret key and bound to the service that they are for."""

import base64
import json

from django.utils.crypto import salted_hmac

from pipeline.definitions.preprocessor import SECRETS, Preprocessor


def secrets_for(service: Preprocessor, sealed: str) -> dict[str, str]:
    """The secrets to send: those that the definition gives, over those stored for the same origin."""
    stored = _unseal(sealed)
    kept = stored if stored.get("origin") == service.origin else {}
    given = {name: getattr(service, name) for name in SECRETS}
    chosen = {name: kept.get(name) if secret is None else secret for name, secret in given.items()}
    return {name: secret for name, secret in chosen.items() if secret}


def stored_secrets(sealed: str) -> list[str]:
    return [secret for name, secret in _unseal(sealed).items() if name in SECRETS]


def seal(service: Preprocessor | None, sealed: str) -> str:
    """The encrypted secrets to store in place of `sealed` when the definition is saved."""
    if service is None or not (secrets := secrets_for(service, sealed)):
        return ""
    from cryptography.fernet import Fernet

    return Fernet(_key()).encrypt(json.dumps({"origin": service.origin, **secrets}).encode()).decode()


def _unseal(sealed: str) -> dict[str, str]:
    if not sealed:
        return {}
    from cryptography.fernet import Fernet, InvalidToken

    try:
        return json.loads(Fernet(_key()).decrypt(sealed))
    except InvalidToken:  # the secret key has changed, so they have to be given again
        return {}


def _key() -> bytes:
    return base64.urlsafe_b64encode(salted_hmac("preprocessor-secrets", "", algorithm="sha256").digest())
