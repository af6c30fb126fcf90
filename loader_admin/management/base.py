"""What all commands share."""

from argparse import ArgumentTypeError
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from loader_admin.infra.environment import MOST_DAYS
from loader_admin.infra.errors import Refused
from loader_admin.infra.installation import prepare
from pipeline.definitions.base import Invalid


class LoaderCommand(BaseCommand):
    """A command that prepares the data folder first, and reports a user's mistake without a traceback."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            prepare()
            return super().execute(*args, **options)
        except (Refused, Invalid) as error:
            raise CommandError(str(error)) from None
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from None
        except BrokenPipeError:
            raise SystemExit(1) from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from None


def day_count(text: str, least: int = 0) -> int:
    """The type of a `--days` argument."""
    if not text.isdecimal() or not least <= int(text) <= MOST_DAYS:
        raise ArgumentTypeError(f"give a number from {least} to {MOST_DAYS}")
    return int(text)
