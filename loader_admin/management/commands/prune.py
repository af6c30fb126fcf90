"""`loader-admin prune`: remove the files of old processes."""

from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.utils import timezone

from loader_admin.management.base import LoaderCommand, day_count
from loader_admin.services.processes.pruning import prune


class Command(LoaderCommand):
    help = "Remove the step results of old processes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=day_count, default=30, help="Keep those that ended since. 30 by default.")
        parser.add_argument("--feeds", action="store_true", help="Also their uploads, which a rerun needs.")
        parser.add_argument("--change-sets", action="store_true", help="Also these, which undo and history need.")

    def handle(self, *args: Any, days: int, feeds: bool, change_sets: bool, **options: Any) -> str:
        removed = prune(timezone.now() - timedelta(days=days), feeds=feeds, change_sets=change_sets)
        return "\n".join(f"Removed {what}: {count:,}" for what, count in removed.items()) or "Nothing is that old."
