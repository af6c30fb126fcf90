"""A trace tells what each step says of itself."""

from dataclasses import replace

import pytest

from pipeline.core.trail import Owner, Place
from pipeline.inspect.trace.replay import Address
from pipeline.inspect.trace.tracer import Tracer
from tests.pipeline.loads import rules, run


def trace(feed, context, column, step=None, row=2, traced_with=None):
    results = run(feed, context)
    step = len(results.steps) - 1 if step is None else step
    return Tracer(results, replace(traced_with or context), row).trace(Address(step, column))


def reasons(found):
    return [reason for hop in (*found.hops, *found.later) for reason in hop.reasons]


def said(found):
    return [reason.text for reason in reasons(found)]


@pytest.mark.parametrize(
    ("feed", "adapter", "column", "text", "place"),
    [
        (
            "sku,Net\nA,4",
            {"columnMappings": {"NET": "price"}},
            "price",
            'maps the column "Net"',
            ("column_mappings", "NET"),
        ),
        ("sku,brand\nA,<b>X</b>", {}, "brand", "HTML is turned", ("keep_html",)),
        ("sku,brand\nA,", {"defaults": {"Brand": "Own"}}, "brand", "was empty", ("defaults", "Brand")),
        ("sku,name\nA,X", {"defaults": {"brand": "Own"}}, "brand", "never replaces", ("defaults", "brand")),
        ("sku,active\nA,x", {"booleans": {"truthy": ["k", "X"]}}, "active", "words for yes", ("booleans", "truthy", 1)),
        (
            "sku,color\nA,Midnight sky",
            {"valueMappings": {"color": {"mid*": "red", "midnight*": "black"}}},
            "color",
            'turns "midnight*" into "black"',
            ("value_mappings", "color", "midnight*"),
        ),
        (
            "sku,launch\nA,31.12.9999",
            {"valueMappings": {"launch": {"31.12.9999": None}}},
            "launch",
            'turns "31.12.9999" into empty',
            ("value_mappings", "launch", "31.12.9999"),
        ),
    ],
)
def test_a_step_names_the_adapters_rule_that_it_applied(feed, adapter, column, text, place):
    places = [reason.place for reason in reasons(trace(feed + "\n", rules(adapter), column)) if text in reason.text]
    assert places == [Place(Owner.ADAPTER, place)]


def test_a_number_says_which_mark_and_unit_it_was_read_with():
    context = rules(source={"units": {"WIDTH": "cm"}})
    assert said(trace("sku;width;price\nA;1.200;3,50\n", context, "width")) == [
        "Read with a comma as the decimal mark, as the file's other columns suggest.",
        'It has no unit, and the source settings give "WIDTH" the unit cm.',
    ]


@pytest.mark.parametrize(
    ("context", "text"),
    [
        (rules({"ignoredColumns": ["NOTE"]}), 'The adapter ignores the column "Note".'),
        (rules(propertiesToRemove=["note"]), '"note" is among the loader\'s columns to remove.'),
        (rules(), 'No property takes the column "Note".'),
    ],
)
def test_a_dropped_column_says_what_dropped_it(context, text):
    found = trace("sku,Note\nA,x\n", context, "Note", step=0)
    assert (found.is_dropped, said(found)[-1]) == (True, text)


def test_a_copy_is_followed_through_the_rules_that_made_its_source():
    steps = [
        {"op": "append", "field": "origin", "value": "!"},
        {"op": "uppercase", "field": "name"},
        {"op": "copy", "field": "brand", "from": "origin"},
        {"op": "lowercase", "field": "brand", "when": "{name} == 'MUG'"},
    ]
    found = trace("sku,name,origin\nA,Jar,Peru\n", rules({"transformRules": steps}), "brand")
    assert said(found) == ['Rule 1 adds "!" at the end.', 'Rule 3 copies the column "origin".']
    assert (found.hops[0].column, found.hops[0].after.text) == ("origin", "Peru")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (2, ["Conditional column 1: condition 2 holds:", "So it works it out as"]),
        (3, ['Conditional column 1: no condition holds, so it sets it to "none".']),
    ],
)
def test_a_conditional_column_names_the_condition_that_held(row, expected):
    conditions = [{"conditional": "{price} > 9", "value": "dear"}, {"conditional": "{origin}", "value": "{origin}"}]
    context = rules(conditionalColumns=[{"toProperty": "brand", "conditions": conditions, "default": "none"}])
    found = trace("sku,price,origin\nA,1,Peru\nB,1,\n", context, "brand", row=row)
    assert said(found) == expected
    assert [read.address.column for read in found.hops[0].inputs] == ["price", "origin"]


def test_no_rule_is_named_where_the_rules_do_not_give_the_stored_cell_again():
    def appending(text):
        return rules({"transformRules": [{"op": "append", "field": "brand", "value": text}]})

    found = trace("sku,brand\nA,X\n", appending("1"), "brand", traced_with=appending("2"))
    (reason,) = reasons(found)
    assert ("cannot be told" in reason.text, found.hops[-1].after.text) == (True, "X1")
