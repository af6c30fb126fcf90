"""`loader-admin fetch`: fetch a loader's new files and load them, without a server."""

import json
from argparse import ArgumentParser
from typing import Any

from loader_admin.infra.errors import Refused
from loader_admin.management.foreground import ProcessCommand, add_dry_run_argument
from loader_admin.models import Fetch, LoaderConfig, Outcome
from loader_admin.models.processes import ACTIVE
from loader_admin.services.fetching.running import FetchJob, require_address
from loader_admin.services.rules.schema.editing import find


class Command(ProcessCommand):
    help = "Fetch a loader's new files from its address, and load them. It needs no server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("config", help="The loader config's name.")
        add_dry_run_argument(parser)
        super().add_arguments(parser)

    def handle(self, *args: Any, config: str, dry_run: bool, **options: Any) -> None:
        loader = find(LoaderConfig.objects.all(), "name", config)
        require_address(loader)
        # Those of a fetch that was stopped, which no worker may be there to finish.
        unfinished = list(loader.processes.filter(status__in=ACTIVE, fetched__isnull=False).order_by("pk"))
        fetch = FetchJob(is_command=True).run_now(Fetch(config=loader, dry_run=dry_run))
        processes = [*unfinished, *(file.process for file in fetch.files.all() if file.process)]
        for process in processes:
            self.run_to_end(process)
        if fetch.outcome == Outcome.FAILED:
            loaded = "".join(f" {process}: {process.get_status_display()}." for process in processes)
            raise Refused(fetch.message + loaded)
        if not options["json"]:
            self.stdout.write(fetch.message)
        elif not processes:
            self.stdout.write(json.dumps({"unchanged": True}))
        if processes:
            self.report(*processes, as_json=options["json"], review_is_done=dry_run)
