"""`loader-admin token`: make an API token."""

from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.core.management.base import CommandParser
from django.utils import timezone

from loader_admin.infra.access import Role
from loader_admin.infra.errors import Refused
from loader_admin.management.base import LoaderCommand, day_count
from loader_admin.models import ApiToken
from loader_admin.services.accounts.administrators import keeping_an_administrator
from loader_admin.services.accounts.tokens import make_token
from pipeline.core.names import quote


class Command(LoaderCommand):
    help = "Makes a new API token for a user and prints it. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--group",
            type=str.title,
            choices=[role.group for role in Role],
            help="put the user in this group instead of the other two, and create the user if needed",
        )
        parser.add_argument("--name", default="Made by the token command", help="what the token is for")
        parser.add_argument("--days", type=partial(day_count, least=1), help="let it expire after this many days")

    def handle(self, *args: Any, username: str, group: str | None, name: str, days: int | None, **options: Any) -> str:
        username = _valid(User, "username", User.normalize_username(username))
        expiry = timezone.now() + timedelta(days=days) if days else None
        with keeping_an_administrator():
            _, text = make_token(_user_in(username, group), _valid(ApiToken, "name", name), expiry)
        return text


def _valid(model: Any, field: str, value: str) -> str:
    try:
        return model._meta.get_field(field).clean(value, None)
    except ValidationError as error:
        raise Refused(f"The {field} cannot be used. {' '.join(error.messages)}") from None


def _user_in(username: str, group: str | None) -> User:
    """The user, who is moved to the group if one is given, or made in it."""
    user = User.objects.filter(username=username).first()
    if user is None:
        if group is None:
            raise Refused(f"There is no user {quote(username)}. Add --group Viewer, Operator or Admin to make one.")
        user = User.objects.create_user(username)
    if not user.is_active:
        raise Refused(f"The user {quote(username)} is deactivated, so a token would not work.")
    if group:
        user.groups.remove(*user.groups.filter(name__in=[role.group for role in Role]))
        user.groups.add(Group.objects.get_or_create(name=group)[0])
    return user
