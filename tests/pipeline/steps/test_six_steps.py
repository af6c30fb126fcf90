"""Each of the six steps, by what it alone changes."""

import pytest

from pipeline.core import codes
from pipeline.core.table import Table
from pipeline.engine.stages import STEPS, stages
from pipeline.engine.steps import run_stage
from tests.pipeline.loads import codes_of, issues_of, rows_after, rules, run


def test_only_true_and_false_become_booleans():
    results = run("sku,active,brand\nA,TRUE,yes\nB,false,truest\n", rules())
    rows = rows_after(results, "Convert Booleans")
    assert [(row["active"], row["brand"]) for row in rows] == [(True, "yes"), (False, "truest")]


def test_mappings_read_the_columns_as_they_were_before_any_mapping():
    context = rules(federatedMappings={"brand": "origin", "origin": "brand", "segment": "9"})
    (row,) = rows_after(run("sku,brand,origin\nA,Peru,Kiln\n", context), "Apply Federated Mappings")
    assert (row["brand"], row["origin"], row["segment"], row["federatedId"]) == ("Kiln", "Peru", "9", "A")


def test_removing_a_header_spares_the_property_that_was_mapped_from_it():
    context = rules(federatedMappings={"price": "Price"}, propertiesToRemove=["PRICE", "nowhere"])
    (row,) = rows_after(run("sku,Price\nA,4\n", context), "Remove Unwanted Properties")
    assert ("Price" in row, row["price"]) == (False, "4")


def test_an_unknown_option_is_kept_for_conditions_and_refused_afterwards():
    results = run("sku,Color\nA,Black\nB,Mauve\n", rules(propertiesToRemove=["sku"]))
    quiet, loud = "Transform by Types (no warnings)", "Transform by Types (with warnings)"
    assert [row["color"] for row in rows_after(results, quiet)] == ["black", "Mauve"]
    assert [row["color"] for row in rows_after(results, loud)] == ["black", None]
    assert (codes_of(results, quiet), codes_of(results, loud)) == ([], [(3, codes.UNKNOWN_OPTION.code)])


def test_the_first_condition_that_holds_wins_and_a_later_column_sees_it():
    bands = [{"conditional": "{price} > 100", "value": "dear"}, {"conditional": "{price} > 10", "value": "fair"}]
    columns = [
        {"toProperty": "segment", "conditions": bands, "default": "cheap"},
        {"toProperty": "brand", "fromProperty": "segment"},
    ]
    results = run("sku,price\nA,500\nB,50\nC,5\n", rules(conditionalColumns=columns))
    assert [row["brand"] for row in rows_after(results, "Evaluate Conditional Columns")] == ["dear", "fair", "cheap"]


def test_a_column_that_fits_no_property_is_named_with_the_likely_one():
    (issue,) = issues_of(run("sku,Pricee\nA,4\n", rules(propertiesToRemove=["sku"])))
    assert (issue["code"], issue["column"]) == (codes.UNKNOWN_COLUMN.code, "Pricee")
    assert "(price)" in issue["message"]


@pytest.mark.parametrize("explain", [False, True])
def test_no_step_changes_the_table_that_it_is_given(explain):
    context = rules({"defaults": {"brand": "own"}, "transformRules": [{"op": "uppercase", "field": "name"}]})
    cells = {"sku": ["A"], "name": ["<b>a  jar</b>"], "Color": ["Black"], "price": ["1,5"], "active": ["true"]}
    table = Table.from_text([2], cells)
    for stage in stages(context):
        given, copy = table, table.records()
        table = run_stage(table, stage, context, explain=explain)[-1].after
        assert given.records() == copy
    assert table.records() == [
        {
            "federatedId": "A",
            "name": "A JAR",
            "typePath": "item:product",
            "color": "black",
            "price": "1.5",
            "active": True,
            "brand": "Own",
        }
    ]


def test_each_step_says_what_it_does():
    assert len(STEPS) == 21
    assert [name for name, step in STEPS.items() if not step.description.endswith(".")] == []
