import pytest

from pipeline.context.context import Context
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import Schema
from pipeline.suggest.dropped.matching import UsualFiles, match
from pipeline.suggest.dropped.renames import lost_headers

LAST = {"Art": ["A1", "A2"], "Title": ["Jar", "Vase"], "Net": ["4", "9"], "Gross": ["5", "11"], "Shade": ["Red", ""]}


def usual(name="Acme", layouts=(LAST,), filenames=()):
    adapter = AdapterDefinition(name=name, type_path="item", column_mappings={header: f"to{header}" for header in LAST})
    rules = Context(LoaderDefinition.parse({"name": name, "loadType": "ITEM"}), Schema.parse({}), adapter=adapter)
    return UsualFiles(rules, list(map(list, layouts)), list(filenames))


def matched(headers, filename="feed.csv", **loaders):
    return match(filename, {key: one.fit(headers) for key, one in loaders.items()}, loaders)


@pytest.mark.parametrize(
    ("headers", "loader"),
    [
        (["shade", "GROSS", " net", "Title", "Art"], "acme"),
        ([*LAST, "Note", "Page"], "acme"),
        (["Art", "Title", "Cost", "Gross", "Shade"], "acme"),
        (["Art", "Net"], "acme"),
        (["Art"], None),
        (["Art", "Title", "Torque", "Thread", "Length"], None),
        ([], None),
    ],
)
def test_a_file_needs_most_of_a_loaders_headers_or_no_others(headers, loader):
    assert matched(headers, acme=usual()).loader == loader


def test_before_its_first_load_a_loader_is_known_by_its_rules():
    assert matched(list(LAST), acme=usual(layouts=[])).loader == "acme"


@pytest.mark.parametrize(
    ("filename", "loader"),
    [("BirchPrices.csv", "birch"), ("pl_north_52.csv", "acme"), ("pl_52.csv", None), ("acme birch.csv", None)],
)
def test_loaders_with_one_template_are_told_apart_by_a_files_name_or_not_at_all(filename, loader):
    acme = usual(filenames=["pl_north_50.csv", "pl_north_51.csv"])
    found = matched(list(LAST), filename, acme=acme, birch=usual("Birch", filenames=["pl_south_51.csv"]))
    assert (found.loader, found.rivals) == (loader, ["acme", "birch"])


def without(*headers):
    return {header: values for header, values in LAST.items() if header not in headers}


@pytest.mark.parametrize(
    ("now", "proposals"),
    [
        ({"Net price": LAST["Net"], **without("Net")}, {"Net": "Net price"}),
        ({"Net price": ["6", "7"], **without("Net")}, {"Net": None}),
        ({"Label": LAST["Title"], **without("Title")}, {"Title": "Label"}),
        ({"Label": LAST["Title"][::-1], **without("Title")}, {"Title": None}),
        ({**without("Shade"), "Tint": ["Teal", "Plum"]}, {"Shade": None}),
        ({**without("Shade"), "Page": ["12", "13"]}, {"Shade": None}),
        ({"Net A": LAST["Net"], "Net B": LAST["Net"], **without("Net")}, {"Net": None}),
        (without("Net"), {}),
        ({**LAST, "Note": ["new", ""]}, {}),
    ],
    ids=["name and values", "name", "values", "other rows", "place", "numbers for words", "two alike", "gone", "added"],
)
def test_a_lost_header_gets_a_proposal_only_where_one_is_clear(now, proposals):
    acme = usual()
    assert {lost.header: lost.proposal for lost in lost_headers(LAST, now, acme, acme.rules)} == proposals


@pytest.mark.parametrize(
    ("old", "new", "is_proposed"),
    [("Prix HT", "Prix TTC", False), ("Price EUR", "Price USD", False), ("Net price", "Net price EUR", True)],
)
def test_another_amount_is_not_proposed_as_a_new_name(old, new, is_proposed):
    adapter = AdapterDefinition(name="Acme", type_path="item", column_mappings={old: "price"})
    rules = Context(LoaderDefinition.parse({"name": "Acme", "loadType": "ITEM"}), Schema.parse({}), adapter=adapter)
    (lost,) = lost_headers({old: ["4"]}, {new: ["4"]}, UsualFiles(rules, [[old]], []), rules)
    assert (lost.proposal, lost.candidates) == (new if is_proposed else None, [new])
