import csv

import pytest

from pipeline.catalog.change_set import ChangeList, ChangeSet
from pipeline.catalog.review import Figures, difference_csv, with_values
from tests.pipeline.catalog.support import EarlierLoads, MemoryCatalog, new_runner

STORED = {"A": {"price": 4, "brand": "Kiln"}, "B": {"price": 10}, "C": {}, "Z": {}}
FILE = {
    "A": {"name": "Urn", "price": -5, "brand": None},
    "B": {"price": 11, "brand": "=Loom"},
    "C": {},
    "D": {"name": "Mug", "price": 2},
}


@pytest.fixture(scope="module")
def changes():
    written = MemoryCatalog(STORED).compare(FILE, history=EarlierLoads(ids=list(STORED)))
    return ChangeSet.open(written.files, written.name)


def test_the_figures_count_each_property(changes):
    figures = Figures(changes, new_runner().results)
    assert {slug: +tally for slug, tally in figures.per_property().items()} == {
        "brand": {"changed": 1, "cleared": 1},
        "name": {"changed": 1},
        "price": {"created": 1, "changed": 2},
    }
    assert (figures.cleared, figures.members_removed, changes.summary["missing"]) == (1, 0, 1)


@pytest.mark.parametrize(
    ("tag", "ids"),
    [(None, "ABD"), ("update", "AB"), ("cleared", "A"), ("changed:brand", "B"), ("created:price", "D"), ("delete", "")],
)
def test_each_figure_lists_its_records(changes, tag, ids):
    listed = ChangeList(changes, tag)
    assert (len(listed), [change["id"] for change in listed[0:10]]) == (len(ids), list(ids))
    assert [change["id"] for change in listed[1:2]] == list(ids[1:2])


def test_a_change_comes_apart_into_its_name_and_then_its_values(changes):
    (change,) = with_values([changes.find("item", "A")])
    values = [(value["slug"], value["before"], value["after"]) for value in change["values"]]
    assert values == [("name", '"Jar"', '"Urn"'), ("brand", '"Kiln"', None), ("price", "4", "-5")]
    assert changes.find("item", "C") is None


def test_the_furthest_move_comes_first(changes):
    assert changes.attachment("moves").select("id", "percent").rows() == [("A", -225), ("B", 10)]


def test_the_file_has_a_line_for_each_value_and_no_formula(changes):
    lines = list(csv.reader(b"".join(difference_csv(changes)).decode("utf-8-sig").splitlines()))
    assert ["update", "item", "A", "Urn", "2", "price", "4", "-5"] in lines
    assert ["update", "item", "B", "Jar", "3", "brand", "", "'=Loom"] in lines
    assert lines[-1] == ["missing", "", "Z", "", "", "", "", ""]


def test_the_digest_changes_only_with_what_is_done(changes):
    assert MemoryCatalog(STORED | {"Y": {}}).compare(FILE).digest == changes.digest
    assert MemoryCatalog(STORED | {"B": {"price": 9}}).compare(FILE).digest != changes.digest
