"""An unsaved edit beside the saved rules."""

from dataclasses import replace

import pytest

from pipeline.core.limits import Limits
from pipeline.engine.feed_rows import FeedRows
from pipeline.inspect.preview import AdapterPreview, LoaderPreview, UnsavedEdit
from tests.pipeline.loads import rows_after, rules, run

FEED = "sku;price;rate\nA;1.200;2\nB;0;1\nC;3,50;0\nD;ask;1\n"
DOUBLE = {"transformRules": [{"op": "math", "field": "price", "operation": "multiply", "value": 2}]}
DIVIDE = {"transformRules": [{"op": "math", "field": "price", "operation": "divide", "from": "rate"}]}
BROKEN = {"transformRules": [{"op": "copy", "field": "price", "from": "nowhere"}]}


@pytest.fixture(params=[1, 100], ids=["row by row", "whole"])
def feed(request):
    return FeedRows(run(FEED, replace(rules(), limits=Limits(chunk_rows=request.param)), through=()), 0)


def edit(feed, saved, unsaved, preview=AdapterPreview):
    return UnsavedEdit(preview(feed, rules(saved)), preview(feed, rules(unsaved)))


def test_the_first_row_alone_is_read_as_a_load_of_the_whole_file_reads_it(feed):
    previewed = LoaderPreview(feed, rules(DOUBLE)).result(0, 1).table.records()
    assert previewed == rows_after(run(FEED, rules(DOUBLE)))[:1]
    assert previewed[0]["price"] == "2400"


def test_an_impact_counts_and_lists_the_cells_that_change(feed):
    doubled = edit(feed, {}, DOUBLE)
    impact = doubled.impact()
    assert (impact.rows, impact.changed_rows, dict(impact.cells)) == (4, 2, {"price": 2})
    assert b"".join(doubled.impact_csv()).decode("utf-8-sig").splitlines()[1:] == ["2,price,1200,2400", "4,price,3.5,7"]


def test_rows_that_an_edit_breaks_or_mends_are_told_apart(feed):
    impact = edit(feed, {}, DIVIDE | {"valueMappings": {"price": {"ask": 9}}}, LoaderPreview).impact()
    assert (impact.broken_rows, impact.mended_rows) == (1, 1)
    (error,) = impact.new_errors
    assert error.startswith("Row 4") and "divide by zero" in error


def test_an_edit_that_stops_the_load_has_no_counts(feed):
    impact = edit(feed, {}, BROKEN).impact()
    assert (impact.changed_cells, '"nowhere"' in impact.stopping[0]) == (0, True)


def test_mending_rules_that_stopped_the_load_makes_every_cell_new(feed):
    assert edit(feed, BROKEN, {}).first_rows(10).changed_rows.to_list() == [2, 3, 4, 5]


def test_a_sample_puts_what_the_edit_touches_first(feed):
    sample = edit(feed, {}, DOUBLE).first_rows(10).sample(2)
    assert ([row.number for row in sample.rows], sample.columns[0].name) == ([2, 4], "price")
