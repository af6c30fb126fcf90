"""What holds for any feed and any rules."""

import random

import pytest

from pipeline.core.issues import Report
from pipeline.core.limits import Limits
from pipeline.core.table import Table
from pipeline.steps.normalize import NORMALIZATION
from tests.pipeline.steps.normalize.support import context_for, normalize

CELLS = {
    "name": ["oak  TABLE", "<b>LED</b> LAMP", "4", "<br>"],
    "Preis": ["1.250", "7,5", "0", "ask"],
    "cost": ["2,400", "0,375", "0", "true"],
    "width": ["4 cm", "15.7 in", "40", "4 kg"],
    "launch": ["04/05/2026", "23/05/2026", "soon"],
    "active": ["ja", "0", "maybe"],
    "color": ["Midnight", "Red", "n/a", "Mauve"],
    "materials": ["Eiche|Steel", "Tin", "Oak, oiled", "|"],
}
ADAPTER = {
    "source": {"emptyValues": ["n/a"]},
    "columnMappings": {"Preis": "price"},
    "valueMappings": {"color": {"mid*": "black"}, "materials": {"Eiche": "oak"}},
    "defaults": {"brand": "house", "width": "1 cm", "color": "green"},
}


def feed_and_adapter(seed):
    dice = random.Random(seed)
    rules = []
    for _ in range(10):
        field, other = dice.sample(list(CELLS), 2)
        rule = dice.choice(
            [
                {"op": "copy", "from": other},
                {"op": "concatenate", "fields": [field, other]},
                {"op": "math", "operation": dice.choice(["add", "divide"]), "from": other},
                {"op": "regex_replace", "find": r"\W+"},
                {"op": "set_value", "value": f"[{{{other}}}, 'x']"},
                {"op": "uppercase"},
            ]
        )
        rules.append({**rule, "field": field, "when": dice.choice([None, f"!{{{other}}}", f"{{{other}}}"])})
    columns = {header: dice.choices([*cells, None], k=9) for header, cells in CELLS.items()}
    return columns, {**ADAPTER, "transformRules": rules}


@pytest.mark.parametrize("seed", range(4))
def test_chunk_size_changes_no_result(seed):
    columns, adapter = feed_and_adapter(seed)
    whole, cut = (normalize(columns, limits=Limits(chunk_rows=rows), **adapter) for rows in (100, 2))
    assert all(whole["brand"])
    assert cut.rows == whole.rows
    assert sorted(cut.issues, key=str) == sorted(whole.issues, key=str)


@pytest.mark.parametrize("seed", range(4))
def test_a_step_never_changes_the_table_that_it_was_given(seed):
    def contents(table):
        return {name: [*map(list, (one.text, one.kind, one.marks))] for name, one in table.columns.items()}

    columns, adapter = feed_and_adapter(seed)
    table, context = Table.from_text(range(2, 11), columns), context_for(**adapter)
    given = []
    for stage in NORMALIZATION:
        for step in stage.steps:
            given.append((table, contents(table)))
            table = step.run(table, context, Report())
        if stage.survey:
            stage.survey(table, context)
    assert [contents(table) for table, _ in given] == [before for _, before in given]
