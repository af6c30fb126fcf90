"""What a bad cell costs: one problem, and not its family's values."""

import pytest

from tests.loading import apply, configure, issues, load, stored

FAMILIES = {"itemFamilyFederatedId": "style", "itemOptionFederatedId": "sku", "optionName": "sku"}


@pytest.fixture(autouse=True)
def shop(products):
    of_family = [{"slug": "line", "type": "string"}, {"slug": "photos", "type": "list"}]
    apply(entityTypes=[{"path": "item:product", "properties": [one | {"level": "family"} for one in of_family]}])
    configure(federatedMappings=FAMILIES, onRowError="skip", propertiesToRemove=["style", "sku"])


def test_a_bad_cell_is_one_problem(client, admin):
    apply(adapters=[{"name": "acme", "typePath": "item:product"}])
    configure(adapter="acme", onRowError="skip", propertiesToRemove=["sku"])
    process = load("sku,name,price,launch\nA,Jar,ask,soon\nB,Pot,4,\n")
    assert [(issue["row"], issue["column"]) for issue in issues(process)] == [(2, "price"), (2, "launch")]
    assert (process.errors, process.warnings) == (2, 0)
    client.force_login(admin)
    assert len(client.get(f"/processes/{process.pk}/").context["problems"]) == 2


def test_a_skipped_row_gives_its_familys_values():
    rows = "F,F-1,Shirt,Summer,a,ask\nF,F-2,,,b,4\nG,G-1,Coat,,,ask\nH,X,Cap,,,1\nH,X,,,,2\nH,H-3,,,,3\n"
    process = load("style,sku,name,line,photos,price\n" + rows)
    assert sorted(issue["row"] for issue in issues(process)) == [2, 4, 5, 6]
    assert sorted(stored()) == ["F", "F-2", "H", "H-3"]
    assert stored()["F"].items() >= {"name": "Shirt", "line": "Summer", "photos": ["a", "b"]}.items()


def test_it_gives_way_to_the_rows_that_are_loaded():
    process = load("style,sku,name,price\nF,F-1,Shrit,ask\nF,F-2,Shirt,4\n")
    assert (len(issues(process)), stored()["F"]["name"]) == (1, "Shirt")


def test_it_gives_nothing_where_a_rule_failed_or_its_cells_may_have_moved():
    line = {"toProperty": "line", "conditions": [{"conditional": "{price} > 1", "value": "Dear"}], "default": "Cheap"}
    configure(federatedMappings=FAMILIES, onRowError="skip", conditionalColumns=[line])
    load("style,sku,name,price\nF,F-1,Shirt,ask\nF,F-2,,4\nG,G-1,Red,Coat,4\nG,G-2,,4\nH,H-1,Cap,2\n")
    assert sorted(stored()) == ["H", "H-1"]
