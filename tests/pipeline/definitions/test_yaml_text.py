import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.core.limits import Limits
from pipeline.definitions.base import Bare, Invalid
from pipeline.definitions.yaml_text import read_yaml, write_yaml

TEXTS = st.text() | st.sampled_from(["<<", "null", "007", "NO", "true", "a: b", "*x", "{a}", "\x85", "="])
DOCUMENTS = st.dictionaries(
    TEXTS, st.recursive(TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=8), max_size=4
)
ALIAS_TREE = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


def read(data):
    return read_yaml(data, Limits())


def test_only_unquoted_scalars_are_bare():
    values = read("- 007\n- NO\n- '007'\n- !!str 1\n- 2026-01-02")
    assert values == ["007", "NO", "007", "1", "2026-01-02"]
    assert [isinstance(value, Bare) for value in values] == [True, True, False, False, True]


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    document = read("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}")
    assert document["c"] == {"x": "3", "y": "1", "z": "2"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["# note\r\na: é\r\n", '{\r\n\t"a": "é"\r\n}', "---\na: é\n---\n"])
def test_files_as_editors_save_them(text, encoding):
    assert read(text.encode(encoding)) == {"a": "é"}


def test_json_keeps_its_null():
    assert read('{"a": null}') == {"a": None}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a: 1\nb: 2\na: 3", 'Line 3: The key "a" is given twice'),
        ('{"a": 1,\n"a": 2}', 'Line 2: The key "a" is given twice'),
        ("a:\n\t- b", "Line 2: This is not valid YAML"),
        ("a: 1\nb: {x} > 1", "Line 2: .*quotes around a value that starts with {"),
        (b"a: 1\nb: caf\xe9 x", "Line 2: .*UTF-8"),
        ("a: \ud800", "Line 1: .*UTF-8"),
        ("[" * 65 + "]" * 65, "Line 1: .*64 levels"),
        pytest.param("[" * 100_000, "Line 1: .*(64 levels|nesting depth)", id="unclosed lists"),
        ('{"\\ud800": 1}', "Line 1: .*escape"),
        ("a: &a [*a]", "Line 1: No complete value"),
        ("a: !!python/name:print ''", "Line 1: The tag"),
        ("a: 1\n---\nb: 2", "Line 3: A second document"),
        ("<<: text", "Line 1: Only sets of keys"),
        ("a: {{b}}", "Line 1: A key must be text"),
        pytest.param(ALIAS_TREE, "aliases expanded.*10 MiB", id="aliases"),
    ],
)
def test_refusals_give_the_line(data, message):
    with pytest.raises(Invalid, match=message):
        read(data)


def test_the_size_limit_is_exact():
    assert read_yaml("a: 123", Limits(setup_bytes=6)) == {"a": "123"}
    with pytest.raises(Invalid, match="limit of 6 bytes"):
        read_yaml("a: 1234", Limits(setup_bytes=6))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(DOCUMENTS)
def test_what_is_written_reads_back(document):
    assert read(write_yaml(document)) == document
    assert read(json.dumps(document)) == document


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text("ab:-[]{},&*!<?|>'\"#%\n \t", max_size=16))
def test_any_text_is_read_or_refused_with_a_line(text):
    try:
        assert isinstance(read(text), dict | list | str | None)
    except Invalid as error:
        assert str(error).startswith("Line ")
