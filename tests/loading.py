"""Running loads inside a test, through the same services as the console."""

import io
import json
from contextlib import suppress
from pathlib import Path

import xlsxwriter
import yaml
from django.core.files.base import ContentFile
from django.core.management import call_command

from loader_admin.models import LoaderConfig, LoaderProcess, Record
from loader_admin.services.processes import actions
from loader_admin.services.processes.report import process_json
from loader_admin.services.processes.running import run
from loader_admin.services.rules.setup import apply_setup
from pipeline.definitions.setup import Setup

CASES = Path(__file__).parent / "cases"
BASE_SETUP = yaml.safe_load((CASES / "setup.yaml").read_text())


def apply(**setup):
    apply_setup(Setup.parse(setup))


def configure(name="case", **config):
    """A loader of `item:product` with its ids in `sku`. A mapping to None takes that mapping away."""
    mappings = {"federatedId": "sku", "typePath": "item:product", **config.get("federatedMappings", {})}
    config["federatedMappings"] = {target: source for target, source in mappings.items() if source is not None}
    apply(loaderConfigs=[{"name": name, "loadType": ["ITEM"], **config}])
    return LoaderConfig.objects.get(name=name)


def queue(content, config="case", filename="feed.csv", user=None, **options):
    file = ContentFile(content.encode() if isinstance(content, str) else content, filename)
    return actions.upload(LoaderConfig.objects.get(name=config), file, user, **options)


def finish(process):
    run(process.pk)
    process.refresh_from_db()
    assert process.failure.get("code") != "program-fault"
    return process


def load(content, config="case", filename="feed.csv", user=None, **options):
    return finish(queue(content, config, filename, user, **options))


def command(*arguments):
    """The process that a command such as `edit` has run, however it ended."""
    printed = io.StringIO()
    with suppress(SystemExit):
        call_command(*map(str, arguments), "--json", stdout=printed)
    process = LoaderProcess.objects.get(pk=json.loads(printed.getvalue())["id"])
    assert process.failure.get("code") != "program-fault"
    return process


def issues(process, severity=None):
    return [issue for issue in process_json(process)["issues"] if severity in (None, issue["severity"])]


def stored(scope="item"):
    """Each record's values by its id, with its name, typePath and parent among them."""
    return {
        record.federated_id: record.values
        | {"name": record.name, "typePath": record.type_path, "parent": record.parent or None}
        for record in Record.objects.filter(scope=scope).order_by("federated_id")
    }


def workbook(sheets):
    """Of rows, or rows by sheet. A cell is a value, or has `value` and any of format, link, formula, merge, hidden."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in (sheets if isinstance(sheets, dict) else {"Sheet1": sheets}).items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    _write_cell(book, sheet, row, column, cell if isinstance(cell, dict) else {"value": cell})
    return content.getvalue()


def _write_cell(book, sheet, row, column, cell):
    style = book.add_format({"num_format": cell["format"]}) if "format" in cell else None
    if "merge" in cell:
        more_rows, more_columns = cell["merge"]
        sheet.merge_range(row, column, row + more_rows, column + more_columns, "", book.add_format())
    if cell.get("hidden"):
        sheet.set_row(row, options={"hidden": True})
    if "link" in cell:
        sheet.write_url(row, column, cell["link"], style, cell["value"])
    elif "formula" in cell:
        sheet.write_formula(row, column, cell["formula"], style, cell["value"])
    else:
        sheet.write(row, column, cell["value"], style)
