"""`loader-admin undo`: take a process back."""

from argparse import ArgumentParser
from typing import Any

from loader_admin.management.foreground import ProcessCommand
from loader_admin.services.processes.actions import undo
from loader_admin.services.processes.queue import in_foreground


class Command(ProcessCommand):
    help = "Take a load back, leaving alone what has been changed since."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int, help="The load's number.")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with in_foreground() as fields:
            process = undo(self.find_process(options["id"]), None, **fields)
            self.run_to_end(process)
        self.report(process, as_json=options["json"])
