"""`python -m tests.released.make CHECKOUT` has a release write a data folder, and keeps it here with its answers.

CHECKOUT is a clone at the release's commit, after `make install`. An archive that is here is never made again.
"""

import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import openpyxl

from tests.serving import Installation

HERE = Path(__file__).parent
SELECTIONS = [
    {"type": "item"},
    {"type": "color"},
    {"type": "item", "project": "first-frost"},
    {"type": "item", "assortment": "first-frost-europe"},
    {"type": "item", "assortment": "first-frost-north-america"},
]
SUPPLIERS = ("Maison Lune", "Polar PLM", "Kiln", "Loom")
# Each file with its loader, loaded after those of the demo.
FILES = [
    ("Maison Lune", "lune-1.csv", "sku;name;List Price\n00710;Vase Écume;24,90 €\n00720;Miroir Aube;1.299,00 €\n"),
    ("Maison Lune", "lune-2.csv", "sku;name;List Price\n00710;Vase Écume;26,50 €\n00720;Miroir Aube;1.299,00 €\n"),
    ("Maison Lune", "undone.csv", "sku;name;List Price\n00710;Vase Écume;29,00 €\n00730;Bol Rosée;12,00 €\n"),
    (
        "Polar PLM",
        "plm-1.json",
        '[{"sku": "P-1", "name": "Drift Rug", "listPrice": 310.5, "madeOf": ["wool", "linen"]}]',
    ),
    ("Polar PLM", "waits.json", '[{"sku": "P-1", "listPrice": 325}, {"sku": "P-2", "name": "Drift Mat"}]'),
    (
        "Kiln",
        "kiln-1.csv",
        "sku,name,Collection,List Price,Overall Width\n"
        "K-1,Ash Jar,4.00638E+12,18.00,12\nK-2,Ash Mug,Ash,9.50\nK-3,Ash Bowl,Ash,14.00,20\nTotal,,,41.50,\n",
    ),
    (
        "Loom",
        "loom-1.xlsx",
        [
            ["sku", "name", "List Price", "Collection"],
            ["L-1", "Twill Throw", 89, "#N/A"],
            ["L-2", "Twill Pad", "=C2/2"],
        ],
    ),
]
WARNINGS = {"total-row", "error-cell", "unsaved-formulas", "damaged-number", "unit-assumed", "short-row"}


class Release(Installation):
    """An installation of a release, whose tables may differ from today's."""

    def _token(self):
        return self.run("token", "admin").stdout.strip()


def xlsx(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def comparable(content, format):
    """An export as JSON can hold it. A workbook's bytes differ each time."""
    if format == "xlsx":
        return [list(map(repr, row)) for row in openpyxl.load_workbook(io.BytesIO(content)).active.values]
    return content.decode()


def get_json(installation, address):
    """With links that do not name the server's port."""
    return json.loads(installation.api.get(address).raise_for_status().text.replace(installation.url, ""))


def write(release):
    release.serve("--demo", "--workers", "1")
    token = release.run("token", "buyer", "--group", "Operator").stdout.strip()
    mappings = {"federatedId": "sku", "typePath": "item:home"}
    loader = {"loadType": ["ITEM"], "federatedMappings": mappings, "propertiesToRemove": ["sku"], "onRowError": "skip"}
    release.add_loaders(*({"name": name, **loader} for name in SUPPLIERS))
    release.api.headers["Authorization"] = f"Token {token}"
    for config, filename, content in FILES:
        content = xlsx(content) if filename.endswith(".xlsx") else content
        number = release.upload(content, config, filename, dryRun=filename.startswith("waits"))
        assert release.reaches(number)["status"] != "FAILED", release.process(number)
        if filename.startswith("undone"):
            release.reaches(release.api.post(f"loader-processes/{number}/undo/").json()["id"])
    return {"password": release.password, "token": token}


def read(release):
    listed = get_json(release, "loader-processes/")["results"]
    addresses = ["feeds/", "entities/history/?id=00710"]
    addresses += ["entity-types/", "option-sets/", "adapters/", "loader-configs/", "projects/", "assortments/"]
    processes = [get_json(release, f"loader-processes/{process['id']}/") for process in reversed(listed)]
    assert {issue["code"] for process in processes for issue in process["issues"]} >= WARNINGS
    for process in processes:
        addresses += [step["url"].removeprefix("/api/v1/") for step in process["steps"]]
        if process["status"] != "FAILED":
            addresses.append(f"loader-processes/{process['id']}/changes/")
    return {"processes": processes, "api": {address: get_json(release, address) for address in addresses}}


def exports(release, *formats):
    found, output = [], release.folder / "export"
    for selection in SELECTIONS:
        members = [f"--{key}={value}" for key, value in selection.items() if key != "type"]
        for format in formats:
            release.run("export", selection["type"], *members, "--format", format, "--output", output)
            found.append([selection | {"format": format}, comparable(output.read_bytes(), format)])
    return found


def outcomes(release, processes):
    """The exports after each approval that is open, and after the undo of the demo's second week."""
    week_2 = [each for each in processes if each["config"] == "Furniture price list"][-1]
    actions = [("approve", each["id"]) for each in processes if each["status"] == "AWAITING_REVIEW"]
    found = {"approve": {}, "undo": {}}
    for command, number in [*actions, ("undo", week_2["id"])]:
        with release.restored():
            release.run(command, number)
            found[command][number] = exports(release, "jsonl")
    return found


def pack(folder, archive, *private):
    def anonymous(member):
        member.uid = member.gid = member.mtime = 0
        member.uname = member.gname = ""
        return member

    paths = re.compile(b"|".join(re.escape(bytes(path)) for path in private))
    assert not [file for file in folder.rglob("*") if file.is_file() and paths.search(file.read_bytes())]
    with tarfile.open(archive, "x:xz") as packed:
        for entry in sorted(folder.iterdir()):
            packed.add(entry, entry.name, filter=anonymous)


def main(checkout):
    commit = subprocess.check_output(["git", "-C", checkout, "rev-parse", "--short=7", "HEAD"], text=True).strip()
    with tempfile.TemporaryDirectory() as scratch:
        release, kept = Release(Path(scratch), PYTHONPATH=str(checkout)), Path(scratch) / "kept"
        release.command = [checkout / ".venv/bin/loader-admin"]
        try:
            answers = write(release) | read(release)
        finally:
            release.stop()
        answers["exports"] = exports(release, "jsonl", "csv", "xlsx")
        shutil.copytree(release.data, kept / "data")
        answers |= outcomes(release, answers["processes"])
        (kept / "answers.json").write_text(json.dumps(answers, indent=1))
        pack(kept, HERE / f"{commit}.tar.xz", checkout, Path(scratch), Path.home())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
