"""`loader-admin export`: write entities to a file."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from loader_admin.infra.downloads import started
from loader_admin.infra.errors import Refused
from loader_admin.management.base import LoaderCommand
from loader_admin.services.catalog.entities import Selection
from loader_admin.services.catalog.exports import FORMATS, export
from loader_admin.services.catalog.finding import Criteria
from loader_admin.services.catalog.records import one_moment
from loader_admin.services.rules.schema import current_schema
from pipeline.definitions.clauses import Clause


class Command(LoaderCommand):
    help = "Writes the entities of a type and its subtypes, ordered by federated id."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("type_path", metavar="TYPEPATH", help="an entity type, such as item or item:product")
        parser.add_argument("--format", choices=FORMATS, default="jsonl", help="jsonl unless given")
        parser.add_argument("--output", type=Path, metavar="FILE", help="write here instead of to standard output")
        parser.add_argument("--where", action="append", default=[], metavar="FILTER", help='such as "price > 100"')
        members = parser.add_mutually_exclusive_group()
        members.add_argument("--assortment", default="", metavar="ID", help="only its members, with their own values")
        members.add_argument("--project", default="", metavar="ID", help="only its members, with their own values")

    def handle(self, *args: Any, type_path: str, format: str, output: Path | None, **options: Any) -> None:
        if format == "xlsx" and not output and sys.stdout.isatty():
            raise Refused("A terminal cannot show an xlsx file. Name a file with --output.")
        with one_moment():
            selection = Selection(current_schema(), type_path, options["assortment"], options["project"])
            try:
                criteria = Criteria(clauses=tuple(map(Clause.parse, options["where"])))
                list(map(selection.fields.test, criteria.clauses))
            except ValueError as error:
                raise Refused(str(error)) from None
            content = export(replace(selection, criteria=criteria), format)
        pieces = started(content)
        with output.open("wb") if output else nullcontext(sys.stdout.buffer) as file:
            file.writelines(pieces)
            file.flush()
