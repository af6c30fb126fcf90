import random
from dataclasses import replace

import polars as pl
import pytest

from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import MIB, Limits
from pipeline.core.table import Column, Kind, Mark, Table
from pipeline.expressions import Evaluator
from pipeline.expressions.cells import batches
from tests.pipeline.expressions.support import task


@pytest.fixture(scope="module")
def evaluator():
    return Evaluator(Limits())


def table_of(**columns):
    return Table.from_text(range(2, 2 + len(next(iter(columns.values())))), columns)


def typed(*cells):
    texts, kinds = zip(*cells, strict=True)
    column = Column.of(pl.Series(texts, dtype=pl.String), pl.Series(list(map(int, kinds)), dtype=pl.UInt8))
    return table_of(a=texts).with_columns({"a": column})


def evaluate(evaluator, source, table):
    report = Report()
    return evaluator.choose(task(table, report), None, [], source), report.frame()


@pytest.mark.parametrize(
    ("source", "cell", "text", "kind"),
    [
        ("{a}.split('-')[0]", "AB-1", "AB", Kind.RAW),
        ("{a} === ''", None, "true", Kind.BOOLEAN),
        ("{a} * 1 + 0.2", "0.1", "0.3", Kind.NUMBER),
        ("{a} * 1e21", "2", "2" + "0" * 21, Kind.NUMBER),
        ("{a} / 1e8", "2", "0.00000002", Kind.NUMBER),
        ("{a} * 1", "9007199254740991", "9007199254740991", Kind.NUMBER),
        ("-{a}", "0", "0", Kind.NUMBER),
        ("{a} / 2 / {a}", "8", "0.5", Kind.NUMBER),
        ("{a}.match(/x/)", "y", None, Kind.RAW),
        ("{a}[9]", "y", None, Kind.RAW),
        ("[{a}, ' b ', '', null, 1.5, true]", "a", "a\x00b\x001.5\x00true", Kind.LIST),
        ("{a}.split(',')", None, None, Kind.RAW),
        (r"'\u00a0e\u0301\0' + {a} + ' '", "x", "éx", Kind.RAW),
        ("{a}[0]", "😀", "\ufffd", Kind.RAW),
        ("'by {a}'.toUpperCase()", "it's {a}", "BY IT'S {A}", Kind.RAW),
        (r"'\{' + {a} + '\}'", "x", "{x}", Kind.RAW),
        ("`{a}/${a}/${ {a}.length }`", "${1}`", "${1}`/${1}`/5", Kind.RAW),
        ("/^{a}$/i.test('A.C') && !/^{a}$/.test('abc')", "a.c", "true", Kind.BOOLEAN),
        ("{a}.replace(/['/]/g, '') // it's short", "a'/b", "ab", Kind.RAW),
    ],
)
def test_answers(evaluator, source, cell, text, kind):
    column, issues = evaluate(evaluator, source, table_of(a=[cell]))
    assert (column.text[0], column.kind[0], issues.height) == (text, kind, 0)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{a} * 2", "is not a number"),
        ("{a}.slice(0) * 2", "NaN"),
        ("{a}.length / 0", "Infinity"),
        ("({ a: {a} })", "an object"),
        ("[[{a}]]", "an object"),
        ("{a}.trim", "a function"),
        ("{a}.nope()", "TypeError"),
        ("{a}.repeat(2e6)", "more than a cell can hold"),
        ("(function f() { return f() + {a} })()", "RangeError"),
    ],
)
def test_a_row_that_fails_is_refused_with_an_error(evaluator, source, words):
    column, issues = evaluate(evaluator, source, table_of(a=["x"]))
    assert (column.text[0], column.kind[0]) == (None, Kind.REFUSED)
    assert issues.select("row", "severity", "column").rows() == [(2, "error", "out")]
    assert words in issues["message"][0]
    assert '{a} is "x"' in issues["message"][0]


def test_cells_bind_by_their_kind(evaluator):
    table = typed(
        ("1", Kind.RAW), ("1", Kind.NUMBER), ("FALSE", Kind.BOOLEAN), ("a\x00b", Kind.LIST), (None, Kind.ABSENT)
    )
    assert evaluate(evaluator, "JSON.stringify({a})", table)[0].values() == ['"1"', "1", "false", '["a","b"]', '""']


def test_a_canonical_cell_that_is_handed_on_stays_canonical(evaluator):
    column, _ = evaluate(evaluator, "{a}", typed(("1.25", Kind.CANONICAL), ("1.25", Kind.RAW)))
    assert column.kind.to_list() == [Kind.CANONICAL, Kind.RAW]


def test_the_first_truthy_condition_wins_and_values_run_only_on_their_rows(evaluator):
    report = Report()
    conditions = [("{a} === 'x'", "word"), ("{a} > 5", "{a} * 2"), ("{a} > 1", None)]
    column = evaluator.choose(task(table_of(a=["x", "9", "3", "0"]), report), None, conditions, 0)
    assert column.values() == ["word", 18, None, 0]
    assert not report


def test_without_a_default_the_cell_stays(evaluator):
    table = table_of(a=["1", "2"])
    current = table["a"].marked(pl.Series([True, True]), Mark.FALLBACK)
    kept = evaluator.choose(task(table), current, [("{a} == 1", "one")], None)
    new = evaluator.choose(task(table), None, [("{a} == 1", "one")], None)
    assert (kept.values(), kept.marks.to_list(), kept.header) == (["one", "2"], [0, Mark.FALLBACK], "a")
    assert new.kind.to_list() == [Kind.RAW, Kind.ABSENT]


def test_a_condition_that_fails_does_not_fall_through(evaluator):
    report = Report()
    column = evaluator.choose(task(table_of(a=["x", "0"]), report), None, [("{a} * 1", "yes")], "no")
    assert (column.values(), report.frame()["row"].to_list()) == ([None, "no"], [2])


def test_test_gives_a_mask(evaluator):
    report = Report()
    mask = evaluator.test(task(table_of(a=["[1]", "0", "{"]), report), "JSON.parse({a})")
    assert (mask.to_list(), report.frame()["row"].to_list()) == ([True, False, False], [4])


def test_no_rows_and_no_columns(evaluator):
    assert evaluator.test(task(table_of(a=[])), "{a}").to_list() == []
    assert evaluator.test(task(table_of(a=["1", "2"])), "true").to_list() == [True, True]


def test_a_column_is_found_by_its_earlier_name(evaluator):
    assert evaluate(evaluator, "{Pack Size}", table_of(packsize=["6"]).renamed({"packsize": "n"}))[0].values() == ["6"]


def test_a_missing_column_stops_the_load_even_if_no_row_needs_it(evaluator):
    with pytest.raises(StopLoad, match=r'"makr".*Did you mean "maker"'):
        evaluator.choose(task(table_of(maker=["x"])), None, [("false", "{makr}")], None)


@pytest.mark.parametrize(
    "holder",
    ["globalThis", "Math", "Object.prototype", "String.prototype.trim", "__text", "Object.getPrototypeOf([].keys())",
     "Object.getPrototypeOf(function* () {}).prototype", "Object.getPrototypeOf(''.matchAll(/x/g))",
     "Object.getPrototypeOf(async () => 1)", "Object.getPrototypeOf([].keys().map(String))"],
)  # fmt: skip
def test_no_state_passes_between_rows(evaluator, holder):
    source = f"[{holder}.kept ?? 'clean', Reflect.set({holder}, 'kept', {{a}})][0]"
    assert evaluate(evaluator, source, table_of(a=["1", "2"]))[0].values() == ["clean", "clean"]


def test_a_changed_input_or_a_match_is_not_seen_by_the_next_row(evaluator):
    table = typed(("x", Kind.LIST), ("x", Kind.LIST)).with_columns(table_of(b=["1", "2"]).columns)
    source = r"[{a}.push({b}), RegExp.$1 ?? RegExp.lastMatch ?? 'clean', /(\d)/g.test({b})]"
    assert evaluate(evaluator, source, table)[0].values() == [["2", "clean", "true"]] * 2


def test_there_is_no_host_access(evaluator):
    source = "['std', 'os', 'require', 'process', 'fetch', {a}].filter(name => name in globalThis)"
    assert evaluate(evaluator, source, table_of(a=["Math"]))[0].values() == [["Math"]]


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        ("(() => { try { for (;;) {a}.length; } catch { return 1 } })()", "time"),
        ("/(a+)+$/.test('a'.repeat(60) + {a})", "time"),
        ("Array(2 ** 32 - 1).join({a}.slice(9))", "time"),
        ("{a}.repeat(1e8).split('')", "memory"),
        ("(() => { const all = []; for (;;) all.push([{a}]); })()", "memory"),
    ],
)
def test_a_limit_stops_the_load_and_is_named(source, limit):
    evaluator = Evaluator(replace(Limits(), expression_seconds=0.2, expression_bytes=4 * MIB))
    with pytest.raises(StopLoad, match=f"{limit} limit") as stop:
        evaluate(evaluator, source, table_of(a=["x"]))
    assert stop.value.kind.code == f"expression-{limit}-limit"
    assert evaluate(evaluator, "{a}", table_of(a=["x"]))[0].values() == ["x"]


def test_a_batch_is_bounded_by_rows_and_by_bytes():
    column = Column.of(pl.Series(["x"] * 1500 + ["y" * MIB] * 2))
    assert [height for height, _ in batches([column], [], len(column))] == [1000, 500, 1, 1]


def test_every_row_gets_the_answer_for_its_own_cells(evaluator):
    rng = random.Random(1)
    a, b = (["".join(rng.choices("'\"`\\{}$é😀+x", k=rng.randint(0, 3))) for _ in range(3000)] for _ in "ab")
    table = table_of(a=[text or None for text in a], b=[text or None for text in b])
    column = evaluator.choose(task(table), None, [("{a} === ''", "none")], "'{a}|' + {b}")
    assert column.values() == [f"{first}|{second}" if first else "none" for first, second in zip(a, b, strict=True)]
