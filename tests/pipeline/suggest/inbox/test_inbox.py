import pytest

from pipeline.core.limits import Limits
from pipeline.suggest.inbox.decisions import Action, DecidedAdapter, Decision, UnfitDecision
from pipeline.suggest.inbox.items import Origin
from pipeline.suggest.inbox.survey import survey
from tests.pipeline.steps.normalize.support import SCHEMA, context_for, normalize
from tests.pipeline.suggest.support import rows_of

MAPPINGS = {"sku": "federatedId"}


def findings(text, **rules):
    context = context_for(**{"columnMappings": MAPPINGS, **rules})
    return survey(rows_of(text, context), context, [context.config])


def decided(item, action, target="", **rules):
    adapter = DecidedAdapter(context_for(columnMappings=MAPPINGS, **rules).rules, SCHEMA)
    adapter.take(Decision(item, action, target))
    return adapter.adapter().dump()


@pytest.mark.parametrize("chunk_rows", [1, 100])
def test_open_questions_are_counted_over_all_chunks_and_ranked_by_their_rows(chunk_rows):
    text = "sku,Marke,color,launch\nA,Loom,Gren,04/05/2026\nB,Knit,Gren,\nC,Loom,Red,\n"
    items = findings(text, limits=Limits(chunk_rows=chunk_rows)).items
    assert [(item.kind, item.text, item.rows, item.suggestion) for item in items] == [
        ("column", "Marke", 3, "brand"),
        ("value", "Gren", 2, "green"),
        ("setting", "dateOrder", 1, None),
    ]
    assert items[0].samples == ["Loom", "Knit"]


def test_a_value_against_a_setting_is_a_refused_value_and_no_open_setting():
    (item,) = findings("sku,launch\nA,30/03/2026\n", source={"dateOrder": "MDY"}).items
    assert (item.kind, item.text, item.first_row) == ("value", "30/03/2026", "2")


def test_what_would_stop_a_load_is_the_obstacle():
    found = findings("sku,Net,Gross\nA,1,2\n", columnMappings={"Net": "price", "Gross": "price"})
    assert found.items == []
    assert '"Net"' in found.obstacle


@pytest.mark.parametrize(
    ("cell", "rules", "origin"),
    [
        ("Teal", {}, Origin.FILE),
        ("T", {"valueMappings": {"color": {"T": "Teal"}}}, Origin.MAPPING),
        ("Red", {"transformRules": [{"op": "set_value", "field": "color", "value": "Teal"}]}, Origin.RULE),
        ("", {"defaults": {"color": "Teal"}}, Origin.DEFAULT),
    ],
)
def test_a_decision_changes_whichever_rule_made_the_value(cell, rules, origin):
    text = f"sku,color\nA,{cell}\n"
    (item,) = findings(text, **rules).items
    assert (item.text, item.origin) == ("Teal", origin)
    adapter = decided(item, Action.MAP, "Green", **rules)
    assert findings(text, **adapter).items == []
    assert normalize(text, **adapter)["color"] == ["green"]


def test_a_column_is_mapped_or_ignored_but_takes_no_property_that_is_fed():
    (item,) = findings("sku,price,Net\nA,4,5\n").items
    assert decided(item, Action.MAP, "stock")["columnMappings"]["Net"] == "stock"
    assert decided(item, Action.IGNORE)["ignoredColumns"] == ["Net"]
    with pytest.raises(UnfitDecision, match='already comes from the column "price"'):
        decided(item, Action.MAP, "price")


def test_a_setting_is_chosen_and_cannot_be_ignored():
    (item,) = findings('sku,price\nA,"1,250"\n').items
    assert decided(item, Action.MAP, ",")["source"] == {"decimalSeparator": ","}
    with pytest.raises(UnfitDecision, match="cannot be ignored"):
        decided(item, Action.IGNORE)
