"""`loader-admin undo`: take a process back."""

from argparse import ArgumentParser
from functools import partial
from typing import Any

from loader_admin.management.foreground import ProcessCommand
from loader_admin.services.processes.actions import undo


class Command(ProcessCommand):
    help = "Take a process back, leaving alone what has been changed since."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int, help="The process's number.")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        self.start_and_report(partial(undo, self.find_process(options["id"]), None), options)
