"""`loader-admin apply`: apply a set-up file."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from loader_admin.infra.errors import Refused
from loader_admin.management.base import LoaderCommand
from loader_admin.services.catalog.figures import newly_broken
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.setup import apply_setup
from pipeline.core.names import listing
from pipeline.definitions.base import Invalid
from pipeline.definitions.setup import Setup
from pipeline.definitions.yaml_text import read_yaml

_IDS_NAMED = 5


class Command(LoaderCommand):
    help = "Creates or updates what a set-up file names, all or nothing. Deletes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="SETUP.yaml", help="a set-up file, as YAML or JSON")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with file.open("rb") as stream:
            # One byte past the limit is enough for the refusal.
            data = stream.read(settings.LIMITS.setup_bytes + 1)
        before = current_schema()
        try:
            apply_setup(Setup.parse(read_yaml(data, settings.LIMITS)))
        except Invalid as error:
            raise Refused(f"{file} was not applied, and nothing has changed.\n{error}") from None
        self.stdout.write(f"Applied {file}.")
        for prop, broken in newly_broken(before, current_schema()):
            ids = listing(broken.page(_IDS_NAMED).keys["id"].to_list())
            self.stdout.write(
                f"Stored values of {prop.slug} that break its rules, and stay as they are: "
                f"{broken.total():,}, as in {ids}. "
                f'List them with: loader-admin export {broken.type_path} --where "{prop.slug} invalid"'
            )
