"""`loader-admin load`: load a file, without a server."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File

from loader_admin.management.foreground import ProcessCommand, add_dry_run_argument
from loader_admin.models import LoaderConfig, LoaderProcess
from loader_admin.services.processes.actions import upload
from loader_admin.services.processes.queue import in_foreground
from loader_admin.services.processes.stored import results_of
from loader_admin.services.rules.schema.editing import find
from pipeline.results.step_file import step_file, step_filename


class Command(ProcessCommand):
    help = "Load a file with a loader config. It needs no server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("config", help="The loader config's name.")
        parser.add_argument("file", type=Path)
        add_dry_run_argument(parser)
        explanation = "Store the cells that differ from the catalog as corrections, not as the supplier's values."
        parser.add_argument("--as-corrections", action="store_true", help=explanation)
        parser.add_argument("--steps-dir", type=Path, metavar="DIR", help="Also write each step's JSON file there.")
        super().add_arguments(parser)

    def handle(
        self, *args: Any, config: str, file: Path, dry_run: bool, steps_dir: Path | None, **options: Any
    ) -> None:
        loader = find(LoaderConfig.objects.all(), "name", config)
        if steps_dir:
            steps_dir.mkdir(parents=True, exist_ok=True)
        with Path(file).open("rb") as content, in_foreground() as fields:
            as_corrections = options["as_corrections"]
            process = upload(loader, File(content), None, dry_run=dry_run, as_corrections=as_corrections, **fields)
            self.run_to_end(process)
        if steps_dir:
            _write_steps(process, steps_dir)
        self.report(process, as_json=options["json"], review_is_done=dry_run)


def _write_steps(process: LoaderProcess, folder: Path) -> None:
    results = results_of(process)
    for position, step in enumerate(results.steps):
        with (folder / step_filename(step.name)).open("wb") as output:
            output.writelines(step_file(results, position))
