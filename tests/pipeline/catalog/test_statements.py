import json
from collections import Counter
from types import SimpleNamespace

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.catalog.edits import Comparisons
from pipeline.catalog.statements.resolving import resolved
from pipeline.catalog.statements.text import FILE, STATEMENT_SCHEMA, statements_of, statements_text
from pipeline.context.records import Priorities
from tests.pipeline.catalog.records import PROPERTIES, records, seeded, texts, versions_of, written

LOADERS = range(1, 6)
SLUGS = ["name", *(prop.slug for prop in PROPERTIES)]
names = st.none() | texts
# For each entity, the name and the values that each of some loaders gives it.
entities = st.lists(
    records.flatmap(
        lambda one: st.dictionaries(st.sampled_from(LOADERS), st.tuples(names, versions_of(one)), min_size=1)
    ),
    min_size=1,
    max_size=3,
)
ranks = st.integers(0, 2)
priorities = st.builds(Priorities, ranks, st.just({}) | st.dictionaries(st.sampled_from(SLUGS), ranks, max_size=1))


def statements_by(given):
    """Each loader has loaded once, in the process of its own number."""
    rows = [
        {"index": index, "loader": loader, "kind": FILE, "process": loader, "row": 2, "id": "", "name": name}
        | {"data": written([values])[0]}
        for index, entity in enumerate(given)
        for loader, (name, values) in sorted(entity.items())
    ]
    return pl.DataFrame(rows, STATEMENT_SCHEMA)


def as_records(text, shown):
    return pl.DataFrame(
        {"before_statements": text, "before_data": shown, "before_name": "", "creator": 1, "previous": 1}
    )


def test_a_statement_that_differs_in_a_few_values_keeps_only_those():
    shown = {"a": "Oak", "aB": 12, "ba": True}
    given = statements_by([{1: (None, shown | {"aB": 10}), 2: (None, shown), 3: (None, {"aB": 11})}])
    (text,) = statements_text(given, written([shown]), Comparisons())["text"]
    assert [each["values"] for each in json.loads(text)] == [["shown", {"aB": 10}], "shown", {"aB": 11}]


def test_such_a_statement_is_also_read_where_it_is_written_out():
    head = '"kind":"file","process":1,"row":null,"id":"","name":null'
    text = f'[{{"loader":1,{head},"values":{{\n"a":"Oak",\n"aB":10\n}}}},\t{{"loader":2,{head},"values":"shown"}}]'
    both = written([{"a": "Oak", "aB": 10}, {"a": "Oak", "aB": 12}])
    assert statements_of(as_records(text, both.tail(1)))["data"].to_list() == both.to_list()


@seeded
@given(entities)
def test_statements_come_back_from_their_text(given):
    statements = statements_by(given)
    shown = statements.unique("index", keep="last", maintain_order=True)["data"]
    stored = as_records(statements_text(statements, shown, Comparisons())["text"], shown)
    assert statements_of(stored).rows() == statements.rows()
    assert statements_of(stored, loader=2).rows() == statements.filter(loader=2).rows()


@settings(seeded, max_examples=80)
@given(entities, st.fixed_dictionaries(dict.fromkeys(LOADERS, priorities)), st.sampled_from(LOADERS))
def test_each_value_comes_from_the_strongest_that_gives_it(given, ranking, loading):
    expected, outranked = [], Counter()
    for index, entity in enumerate(given):
        said = {loader: values | ({"name": name} if name else {}) for loader, (name, values) in entity.items()}
        shown = {}
        for slug in SLUGS:
            if givers := [(ranking[loader].of(slug), loader) for loader in said if slug in said[loader]]:
                _, winner = max(givers)
                shown[slug] = said[winner][slug]
                outranked[winner] += said.get(loading, {}).get(slug, shown[slug]) != shown[slug]
        expected.append((index, shown.get("name"), written([shown])[0]))
    catalog = SimpleNamespace(priorities=lambda: ranking, commit_order=lambda: pl.Series(LOADERS))
    found, counted = resolved(statements_by(given), catalog, loading, Comparisons())
    assert (found.sort("index").rows(), counted) == (expected, outranked)
