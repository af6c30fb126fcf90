"""Making an API token, and noting its use."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import DatabaseError, connection
from django.utils import timezone

from loader_admin.models import ApiToken

# So that a client which polls does not write with each request.
_USE_PRECISION = timedelta(minutes=1)


def make_token(user: User, name: str, expiry: datetime | None = None) -> tuple[ApiToken, str]:
    """A new token's row and its text, which cannot be had again."""
    lifetime = expiry and expiry - timezone.now()
    return ApiToken.objects.create(user, expiry=lifetime, name=name)


def note_use(token: ApiToken) -> None:
    """Record the time of a use, unless the database is busy or full: no request waits or fails for this."""
    now = timezone.now()
    if token.last_used and now - token.last_used < _USE_PRECISION:
        return
    with suppress(DatabaseError), _without_waiting():
        ApiToken.objects.filter(pk=token.pk).update(last_used=now)


@contextmanager
def _without_waiting() -> Iterator[None]:
    """Make a write fail at once while SQLite has another writer. On PostgreSQL, no load locks a token's row."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
