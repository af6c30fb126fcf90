import csv
import subprocess
import sys

import pytest


def prices(text):
    return {row["federatedId"]: row["price"] for row in csv.DictReader(text.removeprefix("\ufeff").splitlines())}


@pytest.mark.parametrize("way", ["command", "console"])
def test_a_load_commits_during_an_export_and_is_not_in_it(stocked, way):
    stocked.run("load", "case", stocked.write("old.csv", "sku,name,price\nA,Jar,1\nB,Mug,1\n"))
    new = stocked.write("new.csv", "sku,name,price\nA,Jar,2\nB,Mug,2\nC,Pot,2\n")
    command = [sys.executable, "-m", "tests.loader_admin.services.catalog.overtaken", way, new]
    exported = subprocess.run(command, env=stocked.environment, capture_output=True, text=True)
    assert prices(exported.stdout) == {"A": "1", "B": "1"}, exported.stderr
    assert prices(stocked.run("export", "item", "--format", "csv").stdout) == {"A": "2", "B": "2", "C": "2"}
