"""What the commands that change the schema or the priorities share."""

from argparse import ArgumentParser
from functools import partial
from typing import Any

from loader_admin.management.foreground import ProcessCommand, add_dry_run_argument
from loader_admin.services.processes.kinds import kind_named
from loader_admin.services.processes.kinds.rewrites import start_rewrite


class RewriteCommand(ProcessCommand):
    """A command that changes the schema or the priorities. Its arguments are named as the keys of its request."""

    kind: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_dry_run_argument(parser)
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        rewrite = kind_named(self.kind).rewrite
        assert rewrite
        request = rewrite.request_type.parse({key: options.get(key) for key in rewrite.request_type.model_fields})
        self.start_and_report(partial(start_rewrite, self.kind, request, None), options)


def add_drop_argument(parser: ArgumentParser) -> None:
    explanation = "Drop the values that cannot be carried over, which otherwise fail the whole change."
    parser.add_argument("--drop-unreadable", action="store_true", help=explanation)
