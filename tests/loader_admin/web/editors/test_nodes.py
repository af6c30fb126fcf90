import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loader_admin.web.editors.nodes import read_value, spell_value

TEXTS = st.text('"\\[01.e-\r\n ') | st.sampled_from(["true", "null", "NaN", "Infinity", '"{a}"'])


@settings(derandomize=True)
@given(TEXTS | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False))
def test_a_typed_value_reads_back_as_itself(value):
    assert repr(read_value(spell_value(value, typed=True), typed=True)) == repr(value)


@settings(derandomize=True)
@given(TEXTS)
def test_a_text_reads_back_as_itself(text):
    assert read_value(spell_value(text, typed=False), typed=False) == text


@pytest.mark.parametrize(
    ("text", "value"),
    [("12", 12), ("2.5", 2.5), ("true", True), ('"12"', "12"), ('"007"', "007"), ('""', "")]
    + [(text, text) for text in ("007", "1.50", "NaN", "TRUE", '"a:{kind}"', "[1]")]
    + [pytest.param(text, text, id="long") for text in ("9" * 5000, " " + "[" * 100_000)],
)
def test_what_people_type(text, value):
    assert repr(read_value(text, typed=True)) == repr(value)
