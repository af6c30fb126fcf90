"""The settings that take some work to get from the environment."""

import dataclasses
import ipaddress
import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from pipeline.core.limits import MIB, Limits

MOST_DAYS = 36_500


def open_data_folder(folder: Path) -> str:
    """Create the data folder if it is new, and return its secret key."""
    key_file = folder / "secret-key"
    try:
        if not key_file.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(folder / "locks" / "secret-key"):
                if not key_file.exists():
                    draft = key_file.with_suffix(".new")
                    draft.touch(mode=0o600)
                    draft.write_text(secrets.token_urlsafe(50))
                    draft.replace(key_file)
        return key_file.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be used: {error.strerror}. Set LOADER_DATA_DIR to a writable folder."
        ) from None


def read_limits() -> Limits:
    """The limits, of which `csv_bytes` comes from LOADER_LIMIT_CSV_BYTES, and so on."""
    variables = {limit.name: f"LOADER_LIMIT_{limit.name.upper()}" for limit in dataclasses.fields(Limits)}
    given = {name: _positive(variable) for name, variable in variables.items() if variable in os.environ}
    if "PIPELINE_MATERIALIZE_MAX_MB" in os.environ:
        given["materialize_bytes"] = _positive("PIPELINE_MATERIALIZE_MAX_MB", MIB)
    return Limits(**given)


def read_days(variable: str, default: int) -> int:
    given = os.environ.get(variable, "") or str(default)
    if not given.isdecimal() or int(given) > MOST_DAYS:
        raise ImproperlyConfigured(f"{variable} must be a number of days from 0 to {MOST_DAYS:,}, not {given!r}.")
    return int(given)


def read_address(variable: str) -> str:
    """An IP address as a socket reports it, or nothing if the variable is not set."""
    given = os.environ.get(variable, "")
    try:
        return given and str(ipaddress.ip_address(given))
    except ValueError:
        raise ImproperlyConfigured(f"{variable} must be an IP address, such as 127.0.0.1, not {given!r}.") from None


def read_mail_settings() -> dict[str, Any]:
    """Django's settings for the server in EMAIL_URL."""
    url = os.environ.get("EMAIL_URL", "")
    try:
        return environ.Env.email_url_config(url) if url else {}
    except (ImproperlyConfigured, ValueError):
        raise ImproperlyConfigured("EMAIL_URL must look like smtp+tls://user:password@mail.example.com:587.") from None


def mail_domain(base_url: str) -> str:
    """The name of the console's host, since an IP address cannot follow the @."""
    host = urlsplit(base_url).hostname or ""
    return host if host[-1:].isalpha() and ":" not in host else "localhost"


def _positive(variable: str, factor: int = 1) -> int:
    try:
        number = int(float(os.environ[variable]) * factor)
    except (ValueError, OverflowError):
        number = 0
    if number <= 0:
        raise ImproperlyConfigured(f"{variable} must be a positive number, not {os.environ[variable]!r}.")
    return number
