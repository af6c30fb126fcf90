"""Bringing a data folder up to date."""

import importlib.util
import pkgutil

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from loader_admin.infra.locks import lock


def prepare() -> None:
    """Apply the migrations that are missing. Safe to call from several processes at once."""
    if _has_pending_migrations():
        settings.MEDIA_ROOT.mkdir(exist_ok=True)  # a backup copies it, also before the first upload
        with lock("migrate"):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _has_pending_migrations() -> bool:
    """Whether a migration is missing. It goes by file names, which is far quicker than loading the graph."""
    applied = MigrationRecorder(connection).applied_migrations()
    for app in apps.get_app_configs():
        if app.label in settings.MIGRATION_MODULES:
            continue
        package = importlib.util.find_spec(f"{app.name}.migrations")
        folders = list(package.submodule_search_locations or []) if package else []
        if any((app.label, module.name) not in applied for module in pkgutil.iter_modules(folders)):
            return True
    return False
