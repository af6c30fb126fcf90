import json

import polars as pl
import pytest

from loader_admin.models import Option
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.rules.schema.removing import is_in_use
from pipeline.catalog.columns import column_of
from tests.loader_admin.catalog import CHAIR, stock_catalog
from tests.loading import command, configure, load, stored


@pytest.mark.parametrize("step", [1, 4], ids=["most of a range", "few of a range"])
def test_a_fetch_finds_just_the_ids_that_it_asks_for(products, step):
    configure()
    ids = [f"{'aBé'[number % 3]}{number}" for number in range(600)]
    load("sku,name\n" + "".join(f"{each},Jar\n" for each in ids))
    wanted = [each for place, each in enumerate(sorted(ids)[20::step]) if place % 9]
    found = StoredCatalog().fetch("item", pl.Series([*reversed(wanted), wanted[0], "absent", None]))
    assert sorted(found["id"]) == wanted


def test_single_values_are_read_as_their_records_have_them(db):
    stock_catalog()
    items = stored()
    slugs = sorted(items[CHAIR["federatedId"]].keys() - {"name", "typePath", "parent"})
    found = pl.concat(StoredCatalog().showing(["item:product", "item:product:kit"], slugs)).to_dicts()
    values = {row["id"]: [json.loads(row[column_of(slug)] or "null") for slug in slugs] for row in found}
    assert values == {key: [item.get(slug) for slug in slugs] for key, item in items.items()}


def test_a_deleted_entity_shows_its_values_only_where_it_is_asked_for(db):
    stock_catalog()
    command("delete", "B")
    assert list(StoredCatalog().showing(["item:product"], ["price"])) == []
    (found,) = StoredCatalog().showing(["item:product"], ["price"], deleted_too=True)
    assert found.rows() == [("item", "B", "1.12")]


def test_an_option_is_in_use_while_only_an_outranked_supplier_gives_it(products):
    for name, color in (("Acme", "red"), ("Bolt", "black")):
        configure(name)
        load(f"sku,name,price,color\nA,Jar,4,{color}\n", name)
    in_use = {option.key for option in Option.objects.filter(option_set__slug="color") if is_in_use(option)}
    assert in_use == {"red", "black"}
