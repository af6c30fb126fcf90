"""`loader-admin deliver`: make a saved export's file and send it, without a server."""

import json
import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from loader_admin.infra.errors import Refused
from loader_admin.management.base import LoaderCommand
from loader_admin.management.foreground import HELD
from loader_admin.models import Delivery, Outcome, SavedExport
from loader_admin.services.delivery.exports import DeliveryJob
from loader_admin.services.delivery.making import make_file
from loader_admin.services.rules.exports import definition_of
from loader_admin.services.rules.schema.editing import find
from loader_admin.services.transfers.report import delivery_json


class Command(LoaderCommand):
    help = "Make a saved export's file and deliver it now. It needs no server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="The export's name.")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--output", type=Path, metavar="FILE", help="Write the file here, and deliver nothing.")
        instead.add_argument("--approve", action="store_true", help="Let the file go that was held for its few rows.")
        parser.add_argument("--json", action="store_true", help="Print the outcome as JSON, and nothing else.")

    def handle(self, *args: Any, name: str, output: Path | None, approve: bool, **options: Any) -> None:
        export = find(SavedExport.objects.all(), "name", name)
        outcome = _write(export, output) if output else delivery_json(_deliver(export, approve))
        if outcome["outcome"] == Outcome.FAILED:
            raise Refused(outcome["message"])
        self.stdout.write(json.dumps(outcome) if options["json"] else outcome["message"])
        if outcome["outcome"] == Outcome.HELD:
            self.stderr.write("Nothing was delivered. If so few rows are right, run this again with --approve.")
            sys.exit(HELD)


def _deliver(export: SavedExport, approve: bool) -> Delivery:
    if not definition_of(export).deliver and not export.pull_digest:
        raise Refused("This export has no address to deliver to (deliver). Name a file with --output.")
    held = export.deliveries.filter(outcome=Outcome.HELD).first() if approve else None
    delivery = Delivery(export=export, is_demanded=True, approved_rows=held.rows if held else None)
    return DeliveryJob(is_command=True).run_now(delivery)


def _write(export: SavedExport, output: Path) -> dict[str, Any]:
    """A file is put in place whole. A pipe or a device is written to."""
    is_stream = output.exists() and not output.is_file()
    with TemporaryDirectory(prefix=".loader-admin-", dir=None if is_stream else output.resolve().parent) as folder:
        draft = Path(folder, "export")
        made = make_file(definition_of(export), draft)
        if is_stream:
            with draft.open("rb") as source, output.open("wb") as target:
                shutil.copyfileobj(source, target)
        else:
            draft.replace(output.resolve())
    message = " ".join([f"Wrote {made.rows_in_words} to {output}.", *made.left_out.in_words()])
    return {"outcome": Outcome.DONE, "message": message, "rows": made.rows, "leftOut": made.left_out.count}
