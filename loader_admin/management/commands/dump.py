"""`loader-admin dump`: print the definitions as a set-up file."""

from typing import Any

from loader_admin.management.base import LoaderCommand
from loader_admin.services.rules.setup import dump_setup
from pipeline.definitions.yaml_text import write_yaml


class Command(LoaderCommand):
    help = "Prints every definition as a set-up file, without secrets."

    def handle(self, *args: Any, **options: Any) -> str:
        return write_yaml(dump_setup())
