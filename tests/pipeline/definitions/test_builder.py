import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.core.issues import Report
from pipeline.core.limits import Limits
from pipeline.core.table import Table
from pipeline.definitions import builder
from pipeline.definitions.builder import ColumnComparison
from pipeline.expressions import Evaluator
from tests.pipeline.expressions.support import task

EVALUATOR = Evaluator(Limits())
AWKWARD = st.text("{}\"'`\\$/*&|()[],.= aZß1é😀", min_size=1, max_size=8).map(str.strip).filter(bool)


def holds(comparison, cells):
    table, report = Table.from_text(range(len(cells)), {comparison.column: cells}), Report()
    verdicts = EVALUATOR.test(task(table, report), builder.write_condition("all", [comparison])).to_list()
    return verdicts, report.frame()["row"].to_list()


@pytest.mark.parametrize(
    ("operator", "value", "expected"),
    [
        ("equals", "OAK", [True, False, False]),
        ("differs", "oak", [False, True, True]),
        ("one_of", "ash\nOak", [True, False, False]),
        ("none_of", "ash\nOak", [False, True, True]),
        ("contains", "ak v", [False, True, False]),
        ("lacks", "ak v", [True, False, True]),
        ("starts", "o", [True, True, False]),
        ("ends", "R", [False, True, False]),
        ("empty", "", [False, False, True]),
        ("filled", "", [True, True, False]),
    ],
)
def test_text_is_compared_in_any_case(operator, value, expected):
    assert holds(ColumnComparison("wood", operator, value), ["Oak", "oak veneer", None]) == (expected, [])


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ("above", [0, 0, 1]),
        ("at_least", [0, 1, 1]),
        ("below", [1, 0, 0]),
        ("at_most", [1, 1, 0]),
    ],
)
def test_an_empty_cell_is_no_number_and_a_doubtful_one_is_an_error(operator, expected):
    cells = ["9", "10.0", "100", None, "1,200", "100 mm"]
    assert holds(ColumnComparison("width", operator, "10"), cells) == ([*expected, 0, 0, 0], [4, 5])


def test_measurements_are_compared_in_one_unit():
    comparison = ColumnComparison("width", "at_least", "100 cm")
    assert holds(comparison, ["450 mm", "1.4 m", "1000mm", "40 INCH", "2 kg", "200"]) == ([0, 1, 1, 1, 0, 0], [4, 5])
    assert builder.read_condition(builder.write_comparison(comparison)) == ("all", [comparison])


def test_dates_are_compared_as_the_file_writes_them():
    cells = ["2026-02-28", "2026-03-02", None, "28.02.2026", "02/03/2026"]
    assert holds(ColumnComparison("launch", "before", "2026-03-01"), cells) == ([1, 0, 0, 1, 0], [4])


@pytest.mark.parametrize(
    ("value", "cell", "expected"), [("199", "199.00", True), ("7", "007", False), ("10", "100", False)]
)
def test_only_decimals_lose_their_zeros(value, cell, expected):
    assert holds(ColumnComparison("price", "equals", value), [cell]) == ([expected], [])


def test_a_built_condition_is_told_in_words():
    source = builder.write_condition(
        "any", [ColumnComparison("width", "above", "4cm"), ColumnComparison("wood", "empty")]
    )
    assert builder.in_words(source) == "width is more than 4 cm or wood is empty"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(AWKWARD, AWKWARD)
def test_any_name_and_value_stay_text_and_are_read_back(column, value):
    comparison = ColumnComparison(column, "equals", value)
    assert holds(comparison, [value, value + "!"]) == ([True, False], [])
    assert builder.read_condition(builder.write_condition("any", [comparison] * 2)) == ("any", [comparison] * 2)
    assert builder.read_column(builder.write_column(column)) == column


@settings(derandomize=True, deadline=None, max_examples=150)
@given(AWKWARD)
def test_a_result_puts_that_very_text_in_the_cell(text):
    written = builder.write_text(text)
    assert EVALUATOR.choose(task(Table.from_text([1], {})), None, [], written).text[0] == text
    assert builder.read_text(written) == text


@pytest.mark.parametrize(
    "source", ["{a} > 1", '{a} === "" && {b} === "" || {c} === ""', '{a} === "" ', "asNumber({a}) > 1."]
)
def test_other_javascript_is_left_as_it_is(source):
    assert builder.read_condition(source) is None
