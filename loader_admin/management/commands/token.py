"""`loader-admin token`: print a user's API token."""

from typing import Any

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.core.management.base import CommandParser
from django.db import transaction
from rest_framework.authtoken.models import Token

from loader_admin.infra.access import Role
from loader_admin.infra.errors import Refused
from loader_admin.management.base import LoaderCommand
from pipeline.core.names import quote


class Command(LoaderCommand):
    help = "Prints a user's API token, and makes one if there is none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--group",
            type=str.title,
            choices=[role.group for role in Role],
            help="put the user in this group instead of the other two, and create the user if needed",
        )

    @transaction.atomic
    def handle(self, *args: Any, username: str, group: str | None, **options: Any) -> str:
        try:
            username = User._meta.get_field("username").clean(User.normalize_username(username), None)
        except ValidationError as error:
            raise Refused(" ".join(error.messages)) from None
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
        return Token.objects.get_or_create(user=user)[0].key
