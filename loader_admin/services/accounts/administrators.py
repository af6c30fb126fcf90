"""There is always an administrator: the first is made, and the last is kept."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.crypto import get_random_string

from loader_admin.infra.access import Role
from loader_admin.infra.errors import Refused
from loader_admin.infra.locks import lock

_LOCK = "administrators"


def create_first_administrator() -> tuple[str, str] | None:
    """Make an administrator, unless one can sign in already, and return its name and password."""
    with lock(_LOCK):
        if _one_can_sign_in():
            return None
        names = (f"admin{number if number > 1 else ''}" for number in count(1))
        name = next(name for name in names if not User.objects.filter(username=name).exists())
        password = get_random_string(16, "abcdefghjkmnpqrstuvwxyz23456789")
        User.objects.create_superuser(name, password=password)
    return name, password


@contextmanager
def keeping_an_administrator() -> Iterator[None]:
    """Take back the changes made inside it, and raise `Refused`, if they remove the last administrator.

    One who has only a token cannot manage users, and so does not stand in for the last one with a password.
    """
    with lock(_LOCK), transaction.atomic():
        there_was_one = _administrators().exists()
        one_could_sign_in = _one_can_sign_in()
        yield
        if there_was_one and not _administrators().exists():
            raise Refused("That would leave no active admin, so nothing has changed. Make another admin first.")
        if one_could_sign_in and not _one_can_sign_in():
            raise Refused("That would leave no admin with a password, so nothing has changed. Make another one first.")


def _administrators() -> QuerySet[User]:
    return User.objects.filter(Q(is_superuser=True) | Q(groups__name=Role.ADMIN.group), is_active=True)


def _one_can_sign_in() -> bool:
    return any(user.has_usable_password() for user in _administrators())
