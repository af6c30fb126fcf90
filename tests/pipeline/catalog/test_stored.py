import json

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.catalog.stored import (
    CLEAR,
    NO_VALUES,
    differences,
    edited,
    fragment,
    gather,
    marker,
    number_in,
    texts_in,
    values_in,
    without_clears,
)
from pipeline.core.table import MEMBER_SEPARATOR
from pipeline.definitions.entity_types import PropertyDefinition

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)

# Slugs that begin alike, and texts that look like the stored form.
PROPERTIES = [
    PropertyDefinition(slug="a", type="string"),
    PropertyDefinition(slug="a1", type="list"),
    PropertyDefinition(slug="aB", type="number"),
    PropertyDefinition(slug="ba", type="boolean"),
    PropertyDefinition(slug="width", type="measurement", unit="mm"),
]
pieces = st.sampled_from([",\n", '"', "\\", '\n"ba":', "null", '":null', "\n}", "{\n"])
texts = st.lists(pieces | st.characters(codec="utf-8", min_codepoint=1), min_size=1, max_size=5).map("".join)
numbers = st.sampled_from([0, -3, 1.5, 400])
records = st.fixed_dictionaries(
    {},
    optional={
        "a": texts,
        "a1": st.lists(texts, min_size=1, max_size=3),
        "aB": numbers,
        "ba": st.booleans(),
        "width": st.fixed_dictionaries({"value": numbers, "unit": st.just("mm")}),
    },
)
pairs = st.lists(st.tuples(records, records), min_size=1, max_size=5)


def cell(value):
    if isinstance(value, list):
        return MEMBER_SEPARATOR.join(value)
    if isinstance(value, dict):
        return f"{value['value']} mm"
    return value if value is None or isinstance(value, str) else json.dumps(value)


def written(rows, missing=None):
    cells = {prop.slug: pl.Series([cell(row.get(prop.slug)) for row in rows], dtype=pl.String) for prop in PROPERTIES}
    fragments = {prop.slug: pl.coalesce(fragment(pl.col(prop.slug), prop), pl.lit(missing)) for prop in PROPERTIES}
    return pl.DataFrame(cells).select(gather(fragments)).to_series()


def test_values_are_sorted_and_stand_one_to_a_line():
    data = written([{"width": {"value": 1.5}, "a1": ["S", "M"], "a": 'é "x"\n'}, {}])
    assert data.to_list() == [
        '{\n"a":"é \\"x\\"\\n",\n"a1":["S","M"],\n"width":{"value":1.5,"unit":"mm"}\n}',
        NO_VALUES,
    ]


def test_fragments_give_their_numbers_and_texts_back():
    fragments = pl.lit(pl.Series(["-1.5", '{"value":4,"unit":"mm"}', '"12"', '["a","b"]']))
    assert pl.select(number_in(fragments)).to_series().to_list() == [-1.5, 4, None, None]
    assert pl.select(texts_in(fragments.tail(2))).to_series().to_list() == [["12"], ["a", "b"]]


def test_only_stated_differences_leave_out_what_the_patch_lacks():
    before, patch = written([{"a": "x", "aB": 1, "ba": True}]), written([{"aB": 2, "ba": True}])
    assert differences(before, patch, only_stated=True).rows() == [(0, "aB", "1", "2")]


@seeded
@given(st.lists(records, min_size=1, max_size=5))
def test_the_text_is_json_of_the_values(rows):
    data = written(rows)
    assert [json.loads(text) for text in data] == rows
    values = {(index, slug): json.loads(text) for index, slug, text in values_in(data).rows()}
    assert values == {(index, slug): value for index, row in enumerate(rows) for slug, value in row.items()}
    for prop in PROPERTIES:
        assert [marker(prop.slug) in text for text in data] == [prop.slug in row for row in rows]
    assert without_clears(written(rows, missing=CLEAR)).to_list() == data.to_list()


@seeded
@given(pairs)
def test_applying_the_differences_gives_the_later_text(rows):
    before, after = map(written, zip(*rows, strict=True))
    assert edited(before, differences(before, after)).to_list() == after.to_list()
