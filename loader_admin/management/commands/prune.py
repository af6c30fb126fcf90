"""`loader-admin prune`: remove the files of old processes."""

from argparse import ArgumentParser, ArgumentTypeError
from datetime import timedelta
from typing import Any

from django.utils import timezone

from loader_admin.management.base import LoaderCommand
from loader_admin.services.processes.pruning import prune

_MOST_DAYS = 36_500


class Command(LoaderCommand):
    help = "Remove the step results of old processes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=days, default=30, help="Keep those that ended since then. 30 by default.")
        parser.add_argument("--feeds", action="store_true", help="Also their uploads, which a rerun needs.")
        parser.add_argument("--change-sets", action="store_true", help="Also these, which undo and history need.")

    def handle(self, *args: Any, days: int, feeds: bool, change_sets: bool, **options: Any) -> str:
        removed = prune(timezone.now() - timedelta(days=days), feeds=feeds, change_sets=change_sets)
        return "\n".join(f"Removed {what}: {count:,}" for what, count in removed.items()) or "Nothing is that old."


def days(text: str) -> int:
    if not 0 <= int(text) <= _MOST_DAYS:
        raise ArgumentTypeError(f"give a number from 0 to {_MOST_DAYS}")
    return int(text)
