"""What holds for any sequence of loads, tried on seeded ones with families, assortments and references."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from loader_admin.models import Record, RecordCount
from loader_admin.services.processes import actions
from loader_admin.services.processes.stored import changes_of
from pipeline.catalog.change_set import AFTER, BEFORE
from tests.loading import apply, configure, finish, issues, load

CELLS = {
    "price": ["", "1", "2", "2.5", "3", "ask"],
    "maker": ["", "", "", "Loom", "Mill"],
    "tags": ["", "a", "b|c"],
    "part": ["", "A", "B", "F", "O1", "Q"],
    "forecast": ["", "1", "2"],
    "target": ["", "7"],
    "drop": ["", "", "", "yes"],
}
TYPES = [
    {
        "path": "item:product",
        "properties": [
            {"slug": "maker", "type": "string", "level": "family"},
            {"slug": "tags", "type": "list", "level": "family"},
            {"slug": "part", "type": "reference", "target": "item"},
        ],
    },
    {"path": "assortment-item", "properties": [{"slug": "forecast", "type": "number"}]},
    {"path": "project-item", "properties": [{"slug": "target", "type": "number"}]},
]


@pytest.fixture(params=range(3))
def rng(request, products, settings):
    settings.LIMITS = replace(settings.LIMITS, chunk_rows=[1000, 5][request.param % 2])
    assortments = [{"identifier": name, "project": "fall"} for name in ("eu", "na")]
    apply(entityTypes=TYPES, projects=[{"identifier": "fall"}], assortments=assortments)
    return random.Random(request.param)


def random_file(rng):
    """Also gives the loader random settings."""
    configure(
        loadType=["ITEM", "PROJECT_ITEM", "ASSORTMENT"],
        federatedMappings={"typePath": None},
        onRowError=rng.choice(["skip", "skipCell"]),
        duplicates=rng.choice(["error", "first", "last", "merge"]),
        emptyCells=rng.choice(["clear", "keep"]),
        partialAssortmentUpdate=rng.random() < 0.2,
        assortmentItemDropField="drop",
    )
    columns = rng.sample(sorted(CELLS), 5)
    lines = [["sku,itemFamilyFederatedId,itemOptionFederatedId,name,optionName,typePath,assortmentId", *columns]]
    for _ in range(8):
        flat = f"{rng.choice('ABCDE')},,,{rng.choice(['Jar', 'Pot'])},"
        option = f",{rng.choice('FGH')},O{rng.randrange(6)},Tee,{rng.choice(['Red', 'Blue'])}"
        place = [rng.choice(["item:product", "item:product", "item:product:apparel"]), rng.choice(["eu", "na"])]
        lines.append([rng.choice([flat, option]), *place, *(rng.choice(CELLS[column]) for column in columns)])
    return "".join(",".join(line) + "\n" for line in lines)


def catalog():
    """Every record, once its counts and links are checked."""
    rows = Record.objects.values_list("scope", "federated_id", "type_path", "name", "parent", "data")
    records = {(scope, own_id): tuple(fields) for scope, own_id, *fields in rows}
    counted = {(row.scope, row.type_path): row.count for row in RecordCount.objects.exclude(count=0)}
    assert counted == Counter((scope, fields[0]) for (scope, _), fields in records.items())
    for record in Record.objects.all():
        for linked in (record.federated_id, record.parent, record.values.get("part")):
            assert not linked or ("item", linked) in records
    return records


def test_undoing_loads_from_the_last_restores_each_catalog(rng):
    history = [(catalog(), load(random_file(rng))) for _ in range(3)]
    for before, process in reversed(history):
        assert catalog() != before
        assert issues(finish(actions.undo(process, None))) == []
        assert catalog() == before


def test_undoing_loads_in_any_order_leaves_nothing_dangling(rng):
    loads = [load(random_file(rng)) for _ in range(3)]
    for process in loads[:2]:
        assert finish(actions.undo(process, None)).status == "COMPLETED"
        assert catalog()


def test_an_approval_applies_what_the_review_showed_and_the_same_file_then_changes_nothing(rng):
    load(random_file(rng))
    expected, file = catalog(), random_file(rng)
    review = load(file, dry_run=True)
    assert catalog() == expected
    for change in (change for frame in changes_of(review).frames() for change in frame.to_dicts()):
        key = change["scope"], change["id"]
        assert expected.pop(key, (None,) * len(BEFORE)) == tuple(change[name] for name in BEFORE)
        if change["action"] != "delete":
            expected[key] = tuple(change[name] for name in AFTER)
    actions.approve(review, None)
    assert finish(review).status == "COMPLETED"
    assert catalog() == expected
    assert changes_of(load(file)).parts == []
    assert catalog() == expected
