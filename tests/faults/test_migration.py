"""Values that were stored without their sources become statements, also if the migration is killed."""

import json

import pytest

from tests.serving import CASE_CONFIG

LOADS = [
    ("case", "sku,name,price,brand,stock\nA,Jar,4,Kiln,1\nB,Mug,5,Kiln,1\nC,Pot,6,Kiln,1\n"),
    ("dealer", "sku,price,stock\nA,7,2\nB,8,1\n"),
    ("case", "sku,stock\nA,3\n"),
    ("dealer", "sku,brand\nC,Forge\n"),
]
RECORDS = "SELECT federated_id, name, data, last_process_id FROM loader_admin_record ORDER BY 1"


@pytest.fixture
def old(site):
    """Two loaders have written the same products, and the last load is undone. It has no statements yet."""
    site.apply(loaderConfigs=[CASE_CONFIG | {"name": "dealer"}])
    for config, content in LOADS:
        site.run("load", config, site.write("feed.csv", content))
    site.run("undo", len(LOADS))
    site.run("migrate", "loader_admin", "0013")
    return site


def said(site, sku):
    sources = site.api.get("entities/sources/", params={"id": sku}).json()["results"]
    return {(source["config"], word["property"]): word["value"] for source in sources for word in source["values"]}


def test_each_value_is_its_last_writers_after_a_kill(old):
    before = old.sql(RECORDS)
    old.gate.close("parquet")
    command = old.start("dump", LOADER_STORAGE="tests.faults.storages.ReadFolder")
    old.gate.held()
    command.kill()
    command.wait()

    old.open()
    assert old.sql(RECORDS) == before
    own = {("case", "name"): "Jar", ("case", "brand"): "Kiln", ("case", "stock"): 3}
    assert said(old, "A") == own | {("dealer", "price"): 7}
    assert {config for config, _ in said(old, "C")} == {"case"}

    old.load("sku,price\nA,\n")
    old.reaches(old.upload("sku,price,brand\nB,,\n", "dealer"))
    assert (old.catalog()["A"]["price"], old.catalog()["B"]) == (7, {"brand": "Kiln", "stock": 1})


def test_without_change_sets_a_record_is_its_last_loads(old):
    before = old.sql(RECORDS)
    old.sql("UPDATE loader_admin_loaderprocess SET changes = ''")
    assert json.loads(old.run("resolve", "--json").stdout)["counts"]["updated"] == 0
    assert old.sql(RECORDS) == before
    old.open(workers=0)
    assert [{config for config, _ in said(old, sku)} for sku in "ABC"] == [{"case"}, {"dealer"}, {"case"}]
