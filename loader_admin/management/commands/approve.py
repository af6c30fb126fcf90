"""`loader-admin approve`: commit a process that waits for review."""

from argparse import ArgumentParser
from typing import Any

from loader_admin.infra.locks import lock
from loader_admin.management.foreground import ProcessCommand
from loader_admin.services.processes.actions import approve


class Command(ProcessCommand):
    help = "Apply a process that waits for review."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int, help="The process's number.")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        process = self.find_process(options["id"])
        with lock(process.lock_name):
            approve(process, None, foreground=True)
            self.run_to_end(process)
        self.report(process, as_json=options["json"])
