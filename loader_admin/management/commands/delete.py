"""`loader-admin delete`: take entities out of the catalog, or bring them back."""

from argparse import ArgumentParser
from functools import partial
from typing import Any

from loader_admin.management.foreground import ProcessCommand, add_dry_run_argument
from loader_admin.models.processes import DELETION, RESTORATION
from loader_admin.services.processes.kinds.by_hand import start_by_hand
from pipeline.definitions.corrections import Entities


class Command(ProcessCommand):
    help = "Delete entities. They stay away while suppliers send them, until that is undone or they are restored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ids", nargs="+", metavar="ID", help="A federated id.")
        parser.add_argument("--scope", help="Where the ids belong: item unless given, color, custom-entity:KIND, …")
        parser.add_argument("--restore", action="store_true", help="Bring them back instead.")
        add_dry_run_argument(parser)
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        request = Entities.parse({key: options[key] for key in ("ids", "scope")})
        kind = RESTORATION if options["restore"] else DELETION
        self.start_and_report(partial(start_by_hand, kind, request, None), options)
