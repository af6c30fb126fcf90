"""The `loader-admin` command: Django's management commands under the product's name."""

import atexit
import gc
import io
import os
import sys

WRONG_USAGE = 2


def main() -> None:
    # Loads make many short-lived rows and few cycles, and what is imported lives to the end.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Polars' allocator then hands one thread's freed memory to the next, instead of asking the system for more.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1")
    # Exports are UTF-8 in any locale, and a message may quote any letter.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "loader_admin.infra.settings")
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if command not in get_commands() and command not in ("help", "version", "--help", "-h", "--version"):
        print(f"Unknown command: {command!r}. Run 'loader-admin help' for the list.", file=sys.stderr)
        sys.exit(WRONG_USAGE)
    if command in ("createsuperuser", "changepassword"):
        from loader_admin.infra.installation import prepare

        prepare()
    execute_from_command_line(sys.argv)
