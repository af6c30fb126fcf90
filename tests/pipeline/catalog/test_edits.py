import polars as pl
import pytest
from hypothesis import given

from pipeline.catalog.edits import FEW_VALUES, Comparisons, differences, edited, overlay
from tests.pipeline.catalog.records import pairs, seeded, written
from tests.pipeline.catalog.support import as_stored


def test_an_overlay_leaves_out_what_the_patch_lacks():
    before, patch = written([{"a": "x", "aB": 1, "ba": True}]), written([{"aB": 2, "ba": True}])
    assert overlay(before, patch).edits.rows() == [(0, "aB", "1", "2")]


@seeded
@given(pairs)
def test_applying_the_differences_gives_the_later_text(rows):
    before, after = map(written, zip(*rows, strict=True))
    assert edited(before, differences(before, after).reverse()).to_list() == after.to_list()


@pytest.mark.parametrize("changed", [FEW_VALUES, FEW_VALUES + 1])
def test_few_and_many_values_are_replaced_alike(changed):
    old = {f"p{number}": number for number in range(12)}
    new = old | {f"p{11 - number}": "x" for number in range(changed)}
    before, after = pl.Series([as_stored(old), as_stored(new)]), pl.Series([as_stored(new), as_stored(old)])
    assert edited(before, differences(before, after)).to_list() == after.to_list()


@seeded
@given(pairs)
def test_an_overlay_has_the_values_of_both(rows):
    data, patches = map(written, zip(*rows, strict=True))
    laid, expected = overlay(data, patches), written([one | patch for one, patch in rows])
    assert laid.applied(data, patches).to_list() == expected.to_list()
    assert sorted(laid.edits.rows(), key=str) == sorted(differences(data, expected).rows(), key=str)
    assert sorted(laid.partial) == [place for place, (one, patch) in enumerate(rows) if one.keys() - patch.keys()]


@seeded
@given(pairs)
def test_what_was_compared_before_changes_no_answer(rows):
    before, after = map(written, zip(*rows, strict=True))
    forth = pl.DataFrame({"before": before, "after": after}).with_row_index()
    back = forth.with_columns(before="after", after="before")
    comparisons = Comparisons()
    for asked in (forth, pl.concat([back, forth, forth.reverse()]), back.reverse()):
        expected = differences(asked["before"], asked["after"])
        assert sorted(comparisons.edits(asked).rows(), key=str) == sorted(expected.rows(), key=str)
