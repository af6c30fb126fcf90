"""What the commands that run a process share."""

import json
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

from loader_admin.infra.errors import Refused
from loader_admin.management.base import LoaderCommand
from loader_admin.models import LoaderProcess, Status
from loader_admin.services.jobs.waking import run_brief_jobs
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.queue import ahead_of, in_foreground
from loader_admin.services.processes.report import count_lines, process_json
from loader_admin.services.processes.running import run
from loader_admin.services.processes.stored import changes_of
from pipeline.engine.runner import Watcher

FAILED, HELD = 1, 3
_ISSUES_PRINTED = 20
_POLL_SECONDS = 0.1


class ProcessCommand(LoaderCommand):
    """A command that runs a process itself, and reports how it went."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="Print the process as JSON, and nothing else.")

    def start_and_report(self, start: Callable[..., LoaderProcess], options: dict[str, Any]) -> None:
        """Run the process that `start` makes with some further fields, and exit with its status."""
        dry_run = options.get("dry_run", False)
        with in_foreground() as fields:
            process = start(dry_run=dry_run, **fields)
            self.run_to_end(process)
        self.report(process, as_json=options["json"], review_is_done=dry_run)

    def find_process(self, number: int) -> LoaderProcess:
        process = LoaderProcess.objects.filter(pk=number).first()
        if process is None:
            raise Refused(f"There is no process {number}.")
        return process

    def run_to_end(self, process: LoaderProcess) -> None:
        """Run the process until it ends or needs a review. The caller holds its lock. Ctrl-C cancels it."""
        try:
            with _progress_bar() as observer:
                while process.is_active:
                    ahead = ahead_of(process)
                    if ahead or process.is_claimed or process.status == Status.AWAITING_CALLBACK:
                        time.sleep(_POLL_SECONDS)
                        run_brief_jobs()
                    if ahead:
                        run(ahead.pk)  # there may be no worker to do it
                    run(process.pk, foreground=True, observer=observer)
                    process.refresh_from_db()
        except KeyboardInterrupt:
            with suppress(Refused):
                actions.cancel(process)

    def report(self, *processes: LoaderProcess, as_json: bool, review_is_done: bool = False) -> None:
        """Print the outcomes and exit with the worst status. As JSON, the last one has the others as `earlier`."""
        outcomes = list(map(process_json, processes))
        if as_json:
            *earlier, last = outcomes
            self.stdout.write(json.dumps(last | {"earlier": earlier} if earlier else last))
        else:
            self.stdout.write("\n".join(chain.from_iterable(map(_lines, processes, outcomes))))
        statuses = {process.status for process in processes}
        if statuses & {Status.FAILED, Status.CANCELLED}:
            sys.exit(FAILED)
        if Status.AWAITING_REVIEW in statuses and not review_is_done:
            sys.exit(HELD)


def add_dry_run_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="Work out the changes and wait for approval.")


def _lines(process: LoaderProcess, outcome: dict[str, Any]) -> Iterator[str]:
    """A process's outcome in words."""
    shown = outcome["issues"][:_ISSUES_PRINTED]
    for issue in shown:
        yield f"{issue['severity']}: {issue['message']}"
    if (more := process.errors + process.warnings - len(shown)) > 0:
        yield f"... and {more:,} more. The console and --json list them."
    area = f" ({process.failure_area})" if process.failure_area else ""
    yield f"{process}: {process.get_status_display()}{area}"
    yield from count_lines(process)
    if kind_of(process).rewrite and (changes := changes_of(process)):
        yield from changes.summary["notes"]
    if process.status == Status.AWAITING_REVIEW:
        yield from process.hold_reasons
        yield f"Nothing is written yet. To apply it: loader-admin approve {process.pk}"


@contextmanager
def _progress_bar() -> Iterator[Watcher]:
    """A watcher that draws a bar, if there is a terminal."""
    if not sys.stderr.isatty():
        yield Watcher()
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)

        class Bar(Watcher):
            def progress(self, activity: str, fraction: float) -> None:
                bar.update(task, description=activity, completed=fraction)

        yield Bar()
