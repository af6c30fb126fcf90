"""Bringing a data folder up to date."""

import importlib.util
import pkgutil
from itertools import count

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Q
from django.utils.crypto import get_random_string

from loader_admin.infra.access import Role
from loader_admin.infra.locks import lock


def prepare() -> None:
    """Apply the migrations that are missing. Safe to call from several processes at once."""
    if _has_pending_migrations():
        with lock("migrate"):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def create_first_administrator() -> tuple[str, str] | None:
    """Make an administrator, unless one can sign in already, and return its name and password."""
    administrators = User.objects.filter(Q(is_superuser=True) | Q(groups__name=Role.ADMIN.group))
    with lock("first-administrator"):
        if any(user.has_usable_password() for user in administrators):
            return None
        names = (f"admin{number if number > 1 else ''}" for number in count(1))
        name = next(name for name in names if not User.objects.filter(username=name).exists())
        password = get_random_string(16, "abcdefghjkmnpqrstuvwxyz23456789")
        User.objects.create_superuser(name, password=password)
    return name, password


def _has_pending_migrations() -> bool:
    """Whether a migration is missing. It goes by file names, which is far quicker than loading the graph."""
    applied = MigrationRecorder(connection).applied_migrations()
    for app in apps.get_app_configs():
        package = importlib.util.find_spec(f"{app.name}.migrations")
        folders = list(package.submodule_search_locations or []) if package else []
        if any((app.label, module.name) not in applied for module in pkgutil.iter_modules(folders)):
            return True
    return False
