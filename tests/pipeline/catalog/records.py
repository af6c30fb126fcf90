"""Generated records, and their stored text."""

import json

import polars as pl
from hypothesis import settings
from hypothesis import strategies as st

from pipeline.catalog.stored import fragment, gather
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
pieces = st.sampled_from([",\n", '"', "\\", '\n"ba":', "null", '":null', "\n}", "{\n", "\t", "€😀", "$1", ',"values":'])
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


def versions_of(record):
    """Any record, or one with the same slugs."""
    return records | records.map(lambda other: {slug: other.get(slug, value) for slug, value in record.items()})


pairs = st.lists(records.flatmap(lambda one: st.tuples(st.just(one), versions_of(one))), min_size=1, max_size=5)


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
