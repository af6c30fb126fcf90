"""Step 9."""

from typing import get_args

import pytest

from pipeline.core.limits import Limits
from pipeline.definitions.base import Invalid
from pipeline.definitions.rules import KEYS, Operation, TransformRule
from tests.pipeline.steps.normalize.support import normalize

TEXT = "Café 12 (Oak)"
# What each rule makes of a filled, an empty and an absent cell.
OPERATIONS = [
    ({"op": "set_value", "value": "x"}, ["x", "x", "x"]),
    ({"op": "set_value", "value": None}, [None, None, None]),
    ({"op": "copy", "from": "other"}, ["b", "b", None]),
    ({"op": "copy_link", "from": "other"}, ["b", "b", None]),
    ({"op": "split", "from": "Code", "part": 2}, ["12", None, "ABSENT"]),
    ({"op": "concatenate", "fields": ["Code", "other"], "separator": "/"}, [f"{TEXT}/b", "b", None]),
    ({"op": "prepend", "value": 0}, [f"0{TEXT}", None, "ABSENT"]),
    ({"op": "append", "value": " {x}"}, [f"{TEXT} {{x}}", None, "ABSENT"]),
    ({"op": "find_replace", "find": "(Oak)", "replace": "$1"}, ["Café 12 $1", None, "ABSENT"]),
    ({"op": "regex_replace", "find": r"(\d)(?<b>\d)", "replace": r"${b}x\1$$"}, ["Café 2x1$ (Oak)", None, "ABSENT"]),
    ({"op": "regex_replace", "find": ".*"}, [None, None, "ABSENT"]),
    ({"op": "uppercase"}, ["CAFÉ 12 (OAK)", None, "ABSENT"]),
    ({"op": "lowercase"}, ["café 12 (oak)", None, "ABSENT"]),
    ({"op": "slugify"}, ["café-12-oak", None, "ABSENT"]),
    ({"op": "truncate", "length": 4}, ["Café", None, "ABSENT"]),
    ({"op": "math", "operation": "ceil"}, [None, None, "ABSENT"]),
    ({"op": "conditional", "conditions": [{"conditional": "!{ean}", "value": "{other}"}]}, [TEXT, "b", None]),
]
SUMS = [
    ("add", "0.1", 0.2, "0.3"),
    ("subtract", "1", 1.1, "-0.1"),
    ("multiply", "1,1", 1.1, "1.21"),
    ("divide", "10", 3, "3.333333333333333"),
    ("percentage_add", "$19.99", -25, "14.9925"),
    ("round", "1.0050", 2, "1.01"),
    ("round", "-2.5", None, "-3"),
    ("ceil", "-0.5", None, "0"),
    ("floor", "-0.5", None, "-1"),
    ("ending", "12.5", 9.9, "19.9"),
    ("at_least", "-2", 0.5, "0.5"),
]


def math(field, operation, value=None, **keys):
    return {"op": "math", "field": field, "operation": operation, "value": value, **keys}


def test_every_operation_is_tried():
    assert {rule["op"] for rule, _ in OPERATIONS} == KEYS.keys() - {"lookup"}  # which is in cases/quality.yaml
    assert {operation for operation, *_ in SUMS} == set(get_args(Operation))


@pytest.mark.parametrize(("rule", "expected"), OPERATIONS, ids=[rule["op"] for rule, _ in OPERATIONS])
def test_operation_where_its_condition_holds(rule, expected):
    rows = f'{{"Code": "{TEXT}", "other": "b"}}\n{{"Code": null, "other": "b"}}\n{{"sku": "A", "other": null}}\n'
    result = normalize(
        rows + rows.replace("{", '{"spared": 1, '),
        "feed.jsonl",
        columnMappings={"Code": "ean"},
        transformRules=[{**rule, "field": "Code", "when": "!{spared}"}],
        limits=Limits(chunk_rows=4),
    )
    assert result["ean"] == [*expected, TEXT, None, "ABSENT"]


@pytest.mark.parametrize(("operation", "cell", "value", "expected"), SUMS)
def test_math(operation, cell, value, expected):
    rules = [math(name, operation, value) for name in ("price", "other")]
    result = normalize({"price": [cell, None], "other": [cell, None]}, transformRules=rules)
    assert result["price"] == result["other"] == [expected, None]


@pytest.mark.parametrize("packs", [3, 7, 12])
def test_multiplying_undoes_dividing(packs):
    prices = ["10", "20", "1", "99.99"]
    rules = [math("price", "divide", packs), math("price", "multiply", packs)]
    assert normalize({"price": prices}, transformRules=rules)["price"] == prices


def test_a_measurement_keeps_its_unit():
    rules = [math("width", "add", 5), math("weight", "divide", **{"from": "packs"})]
    result = normalize("width,weight,packs\n4 cm,500 g,2\n", transformRules=rules)
    assert result.rows == [{"width": "45 mm", "weight": "0.25 kg", "packs": "2"}]


def test_math_says_which_rows_it_could_not_do_and_no_default_hides_them():
    result = normalize(
        "price,packs\n6,0\n6,some\n6,\n,0\n6,4\n",
        transformRules=[math("price", "divide", **{"from": "packs"})],
        defaults={"price": "1"},
    )
    assert result["price"] == [None, None, None, "1", "1.5"]
    assert sorted(result.codes) == [(2, "rule-failed"), (3, "rule-failed"), (4, "rule-failed")]


def test_an_empty_cell_adds_nothing():
    result = normalize("price,fee\n6,\n6,1\n", transformRules=[math("price", "add", **{"from": "fee"})])
    assert (result["price"], result.codes) == (["6", "7"], [(2, "rule-not-applied")])


def test_math_on_a_text_that_is_no_number_fails_its_row():
    result = normalize("brand,name\nask,a\n6,b\n", transformRules=[math("brand", "multiply", value=2)])
    assert (result["brand"], result.codes) == ([None, "12"], [(2, "rule-failed")])


def test_math_reads_a_copy_in_the_notation_of_its_source():
    copies = [{"op": "copy", "field": "net", "from": "Cost"}, {"op": "copy", "field": "price", "from": "net"}]
    result = normalize("sku;Cost\nA;1.250\nB;7,5\n", transformRules=[*copies, math("price", "multiply", 2)])
    assert result["price"] == ["2500", "15"]


def test_cells_copied_among_others_keep_their_own_unit_and_date_order():
    rules = [
        {"op": "copy", "field": "weight", "from": "Gross (g)", "when": "!{weight}"},
        {"op": "copy", "field": "launch", "from": "US", "when": "!{launch}"},
    ]
    result = normalize(
        "weight,Gross (g),launch,US\n2 kg,1,30/03/2026,03/30/2026\n,500,,04/05/2026\n", transformRules=rules
    )
    assert (result["weight"], result["launch"]) == (["2 kg", "0.5 kg"], ["2026-03-30", "2026-04-05"])


def test_a_rule_whose_column_is_missing_warns_and_one_whose_input_is_missing_stops_the_load():
    rules = [{"op": "uppercase", "field": "brand"}, {"op": "copy", "field": "ean", "from": "code"}]
    issues = normalize("sku,name\nA,a\n", transformRules=rules).issues
    assert sorted((issue["severity"], issue["row"]) for issue in issues) == [("error", None), ("warning", None)]


def test_a_pattern_cannot_run_away_and_a_cell_cannot_outgrow_the_limit():
    rules = [
        {"op": "regex_replace", "field": "ean", "find": "^(a+)+$"},
        {"op": "regex_replace", "field": "ean", "find": "a+", "replace": "$0$0"},
    ]
    result = normalize({"ean": ["a" * 1_000_000 + "!", "a!"]}, transformRules=rules)
    assert (result["ean"], result.codes) == ([None, "aa!"], [(1, "rule-failed")])


@pytest.mark.parametrize(
    ("rule", "key"),
    [
        ({"op": "reverse"}, "op"),
        ({"op": "copy"}, "from"),
        ({"op": "uppercase", "value": "x"}, "value"),
        ({"op": "uppercase", "wen": "true"}, "wen"),
        ({"op": "uppercase", "when": "{a} >"}, "when"),
        ({"op": "set_value", "value": "{a} +"}, "value"),
        ({"op": "concatenate", "fields": []}, "fields"),
        ({"op": "find_replace", "find": ""}, "find"),
        ({"op": "regex_replace", "find": "("}, "find"),
        ({"op": "regex_replace", "find": "a(?=b)"}, "find"),
        ({"op": "regex_replace", "find": "a", "replace": "$1"}, "replace"),
        ({"op": "truncate", "length": 0}, "length"),
        ({"op": "conditional"}, "default"),
        (math("a", "power", 2), "operation"),
        (math("a", "add"), "value"),
        (math("a", "add", "1,5"), "value"),
        (math("a", "add", 1, **{"from": "b"}), "value"),
        (math("a", "round", 1.5), "value"),
        (math("a", "ceil", 1), "value"),
    ],
)
def test_a_faulty_rule_is_refused_at_its_key(rule, key):
    with pytest.raises(Invalid) as refusal:
        TransformRule.parse({"field": "a", **rule})
    assert [problem.path for problem in refusal.value.problems] == [(key,)]
