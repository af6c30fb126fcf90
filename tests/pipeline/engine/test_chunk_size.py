"""A load's result never depends on how its file is cut into chunks."""

import random
from dataclasses import replace

import pytest
from django.db import transaction

from loader_admin.services.processes.report import process_json
from tests.loading import configure, load, stored

CELLS = {
    "sku": [*"ABCDEFGHIJKL", "TRUE", ""],
    "name": ["Jar"] * 8 + ["false", ""],
    "kind": ["item:product"] * 6 + ["item:product:apparel"] * 3 + ["item:nothing"],
    "price": ["4"] * 6 + ["1.250", "7,5", "ask", ""],
    "Launch Date": ["2026-03-30"] * 4 + ["04/05/2026", "23/05/2026", ""],
    "width": ["4 cm", "40", ""],
    "materials": ["Oak", "Steel|Oak", "Tin", ""],
    "Fabric Weight": ["180", "", ""],
    "packs": ["1"] * 6 + ["0", "2", "some"],
}
RULE = {"toProperty": "stock", "conditions": [{"conditional": "{packs} !== '0'", "value": "{packs} * 6"}]}


def feed(dice):
    rows = [[dice.choice(cells) for cells in CELLS.values()] for _ in range(14)]
    return "\n".join(map(";".join, [CELLS, *rows]))


def outcome(feeds):
    with transaction.atomic():
        reports = [process_json(load(content)) for content in feeds]
        catalog = stored()
        transaction.set_rollback(True)
    return catalog, [(one["failureArea"], one["counts"], sorted(one["issues"], key=str)) for one in reports]


@pytest.mark.parametrize(
    ("seed", "on_row_error", "duplicates"),
    [(1, "skip", "error"), (2, "skipCell", "merge"), (3, "skip", "last"), (4, "stop", "first")],
)
def test_chunk_size_changes_neither_catalog_nor_counts_nor_issues(products, settings, seed, on_row_error, duplicates):
    dice = random.Random(seed)
    mappings = {"typePath": "kind"}
    configure(onRowError=on_row_error, duplicates=duplicates, federatedMappings=mappings, conditionalColumns=[RULE])
    feeds = [feed(dice), feed(dice)]
    whole = outcome(feeds)
    assert whole[0] or on_row_error == "stop"
    settings.LIMITS = replace(settings.LIMITS, chunk_rows=dice.randint(2, 5))
    assert outcome(feeds) == whole
