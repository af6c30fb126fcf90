"""`loader-admin edit`: correct an entity by hand."""

from argparse import ArgumentParser
from functools import partial
from typing import Any

from loader_admin.infra.errors import Refused
from loader_admin.management.foreground import ProcessCommand, add_dry_run_argument
from loader_admin.models import LoaderConfig
from loader_admin.models.processes import CORRECTION, UNLINKING
from loader_admin.services.processes.kinds.by_hand import start_by_hand
from loader_admin.services.rules.schema.editing import find
from pipeline.core.names import quote
from pipeline.definitions.corrections import Correction, Entities, Unlinking
from pipeline.definitions.schema import scope_of


class Command(ProcessCommand):
    help = "Correct an entity's values, which then outrank every supplier's, or release its corrections."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", help="The entity's federated id.")
        parser.add_argument(
            "values", nargs="*", metavar="PROPERTY=VALUE", help="An empty value says that there is none."
        )
        parser.add_argument("--scope", help="Where the id belongs: item unless given, color, custom-entity:KIND, …")
        several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": [], "metavar": "PROPERTY"}
        parser.add_argument("--release", help="Show the suppliers' value again.", **several)
        parser.add_argument("--keep", help="Keep a correction that a supplier has since contradicted.", **several)
        parser.add_argument("--create", metavar="TYPEPATH", help="Create the entity, with this type.")
        parser.add_argument("--unlink", metavar="CONFIG", help="Give this loader's product an entity of its own.")
        add_dry_run_argument(parser)
        super().add_arguments(parser)
        # Values may come after an option too.
        parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]

    def handle(self, *args: Any, **options: Any) -> None:
        entity = {"ids": [options["id"]], "scope": options["scope"] or scope_of(options["create"] or "item")}
        edits = {"values": _values(options["values"])} | {key: options[key] for key in ("release", "keep", "create")}
        request: Entities
        if not options["unlink"]:
            kind, request = CORRECTION, Correction.parse(entity | edits)
        elif any(edits.values()):
            raise Refused("Give --unlink by itself.")
        else:
            loader = find(LoaderConfig.objects.all(), "name", options["unlink"])
            kind, request = UNLINKING, Unlinking.parse(entity | {"loader": loader.pk})
        self.start_and_report(partial(start_by_hand, kind, request, None), options)


def _values(pairs: list[str]) -> dict[str, str]:
    values = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise Refused(f'{quote(pair)} is no PROPERTY=VALUE. Put a value with spaces in quotes: "width=40 cm".')
        if name in values:
            raise Refused(f"{quote(name)} is given twice.")
        values[name] = text
    return values
