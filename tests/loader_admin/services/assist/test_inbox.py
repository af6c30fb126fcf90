import pytest

from loader_admin import models
from loader_admin.services.assist.inbox import decide, inbox_of
from pipeline.definitions.base import Invalid
from pipeline.suggest.inbox.decisions import Action, Decision
from pipeline.suggest.inbox.values import MOST_LISTED
from tests.loading import apply, configure, issues, load, stored

pytestmark = pytest.mark.usefixtures("products")


def supplier(content, loader=None, **rules):
    apply(adapters=[{"name": "acme", "typePath": "item:product", **rules}])
    loader = loader or {}
    mappings = {"name": "sku", **loader.pop("federatedMappings", {})}
    removed = ["sku", *loader.pop("propertiesToRemove", [])]
    configure(adapter="acme", federatedMappings=mappings, propertiesToRemove=removed, **loader)
    load(content)
    return models.Adapter.objects.get()


def listed(adapter):
    return [(item.text, item.rows, item.suggestion) for item in inbox_of(adapter).items]


def decisions(adapter, *wishes):
    items = {item.text: item for item in inbox_of(adapter).items}
    return [Decision(items[text], Action(action), *target) for text, action, *target in wishes]


def settle(adapter, *wishes):
    decide(adapter, decisions(adapter, *wishes))


def loaded(content, slug):
    assert issues(load(content)) == []
    return [values.get(slug) for values in stored().values()]


def test_each_question_is_listed_once_by_rows_affected(any_chunk_size):
    adapter = supplier("sku,Marke,color,price\n1,A,Gren,tbd\n2,B,GREN,1\n3,A,Red,2\n")
    assert listed(adapter) == [("Marke", 3, "brand"), ("Gren", 2, "green"), ("tbd", 1, None)]


def test_only_the_latest_feed_counts_unless_one_is_chosen():
    adapter = supplier("sku,color\n1,Teal\n")
    first = models.Feed.objects.get()
    load("sku,color\n1,Pink\n")
    assert listed(adapter) == [("Pink", 1, None)]
    assert [item.text for item in inbox_of(adapter, first).items] == ["Teal"]


def test_a_column_that_something_uses_is_not_unmapped():
    loader = {
        "federatedMappings": {"brand": "a"},
        "propertiesToRemove": ["b"],
        "conditionalColumns": [{"toProperty": "origin", "fromProperty": "c"}],
    }
    rules = [{"op": "copy", "field": "segment", "from": "d", "when": "{e} > 0"}]
    adapter = supplier("sku,a,b,c,d,e,f\n1,1,1,1,1,1,1\n", loader, transformRules=rules)
    assert listed(adapter) == [("f", 1, None)]


@pytest.mark.parametrize(("action", "expected"), [("keep", 4), ("ignore", None)])
def test_a_word_leaves_the_stored_value_or_clears_it(action, expected):
    adapter = supplier("sku,price,stock\n1,4,1\n")
    content = "sku,price,stock\n1,unchanged,1\n"
    load(content)
    settle(adapter, ("unchanged", action))
    assert loaded(content, "price") == [expected]


def test_decided_columns_go_and_an_undone_rule_brings_them_back():
    content = "sku,Marke,Notiz\n1,Acme,x\n"
    adapter = supplier(content)
    settle(adapter, ("Marke", "map", "brand"), ("Notiz", "ignore"))
    assert listed(adapter) == []
    assert loaded(content, "brand") == ["Acme"]
    apply(adapters=[{"name": "acme", "typePath": "item:product"}])
    assert len(listed(adapter)) == 2


@pytest.mark.parametrize(
    ("content", "rules"),
    [
        ("sku,color\n1,Teal\n2,Red\n", {}),
        ("sku,color\n1,T1\n2,r\n", {"valueMappings": {"Color": {"T*": "Teal", "r": "red"}}}),
        ("sku,Farbe\n1,Teal\n2,r\n", {"columnMappings": {"Farbe": "color"}, "valueMappings": {"Farbe": {"r": "red"}}}),
        ("sku,color\n1,\n2,Red\n", {"defaults": {"color": "Teal"}}),
        ("sku,x\n1,Teal\n2,Red\n", {"transformRules": [{"op": "copy", "field": "color", "from": "x"}]}),
    ],
    ids=["file", "mapping", "mapping by header", "default", "rule"],
)
@pytest.mark.parametrize(
    ("wish", "key"), [(("map", "green"), "green"), (("ignore",), None), (("approve",), "teal")], ids=str
)
def test_a_decided_value_goes_whatever_produced_it(content, rules, wish, key):
    adapter = supplier(content, **rules)
    settle(adapter, ("Teal", *wish))
    assert listed(adapter) == []
    assert not [issue for issue in issues(load(content)) if issue["code"] == "unknown-option"]
    assert [values.get("color") for values in stored().values()] == [key, "red"]


@pytest.mark.parametrize(
    ("cell", "rules"),
    [
        ("Eiche; Steel; Dust", {}),
        ("mix", {"valueMappings": {"materials": {"mix": "Eiche|steel|Dust"}}}),
        ("Eiche", {"transformRules": [{"op": "set_value", "field": "materials", "value": "Eiche, Steel, Dust"}]}),
    ],
)
def test_members_of_a_multi_select_are_decided_alone(cell, rules):
    content = f'sku,materials\n1,"{cell}"\n'
    adapter = supplier(content, **rules)
    settle(adapter, ("Eiche", "map", "oak"), ("Dust", "ignore"))
    assert loaded(content, "materials") == [["oak", "steel"]]


def test_a_value_with_wildcards_catches_no_other():
    content = "sku,stock,color\n1,?,R*\n2,5,Red\n"
    adapter = supplier(content)
    settle(adapter, ("?", "ignore"), ("R*", "map", "black"))
    assert loaded(content, "stock") == [None, 5]
    assert loaded(content, "color") == ["black", "red"]


def test_values_of_a_column_that_the_loader_maps_are_listed():
    adapter = supplier("sku,Farbe\n1,Rot\n", {"federatedMappings": {"color": "Farbe"}})
    settle(adapter, ("Rot", "map", "red"))
    load("sku,Farbe\n1,Rot\n")
    assert stored()["1"]["color"] == "red"


def test_a_replacement_means_the_same_in_any_notation():
    content = "sku;price;active\n1;free;klar\n2;1,5;no\n"
    adapter = supplier(content, source={"decimalSeparator": ","})
    settle(adapter, ("free", "map", "0.25"), ("klar", "map", "true"))
    assert loaded(content, "price") == [0.25, 1.5]
    assert loaded(content, "active") == [True, False]


def test_doubtful_dates_and_numbers_are_one_question_each():
    content = 'sku,launch,price\n1,04/05/2026,"1,250"\n2,06/07/2026,"2,500"\n'
    adapter = supplier(content)
    assert listed(adapter) == [("dateOrder", 2, None), ("decimalSeparator", 2, None)]
    settle(adapter, ("dateOrder", "map", "DMY"), ("decimalSeparator", "map", "."))
    assert loaded(content, "launch") == ["2026-05-04", "2026-07-06"]
    assert loaded(content, "price") == [1250, 2500]


@pytest.mark.parametrize(
    ("wish", "message"),
    [
        (("tbd", "map", "soon"), "is not a number"),
        (("tbd", "map", " "), "Say what"),
        (("tbd", "approve"), "Only a value"),
        (("b", "map", "price"), 'already comes from the column "price"'),
        (("b", "map", "brand"), 'already comes from the column "a"'),
        (("b", "map", "federatedId"), "already comes from the loader"),
        (("b", "map", "oldCode"), "Choose one"),
    ],
)
def test_one_unfit_decision_saves_none(wish, message):
    adapter = supplier("sku,a,b,color,price\n1,x,y,Teal,tbd\n")
    before = listed(adapter)
    with pytest.raises(Invalid, match=message):
        settle(adapter, ("a", "map", "brand"), ("Teal", "approve"), wish)
    assert listed(adapter) == before


def test_two_people_who_decide_at_once_lose_nothing():
    mine = supplier("sku,a,color\n1,x,Teal\n")
    theirs = models.Adapter.objects.get()
    pending = decisions(theirs, ("Teal", "ignore"))
    settle(mine, ("a", "ignore"))
    decide(theirs, pending)
    assert listed(mine) == []


def test_approving_restores_an_archived_option_and_relabels_no_other():
    options = [{"key": "sea-green", "label": "Lagoon"}, {"key": "old", "label": "Mauve", "archived": True}]
    apply(optionSets=[{"slug": "color", "options": options}])
    content = "sku,color\n1,Sea Green\n2,mauve\n3,Lagoon\n"
    settle(supplier(content), ("Sea Green", "approve"), ("mauve", "approve"))
    assert loaded(content, "color") == ["sea-green-2", "old", "sea-green"]


def test_a_column_of_different_bad_values_is_cut_short():
    rows = "".join(f"{number},x{number}x\n" for number in range(MOST_LISTED + 1))
    found = inbox_of(supplier(f"sku,color\n{rows}"))
    assert (len(found.items), found.is_cut_short) == (MOST_LISTED, True)


def test_rules_that_stop_a_load_are_named():
    adapter = supplier("sku,a,brand\n1,x,y\n", columnMappings={"a": "brand"})
    [(_, obstacle)] = inbox_of(adapter).obstacles
    assert "are each read as brand" in obstacle
