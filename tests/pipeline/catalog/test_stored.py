import json

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from pipeline.catalog.stored import (
    CLEAR,
    NO_VALUES,
    marker,
    number_in,
    texts_in,
    values_in,
    without_clears,
)
from tests.pipeline.catalog.records import PROPERTIES, records, seeded, written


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
