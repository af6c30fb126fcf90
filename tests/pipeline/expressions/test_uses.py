"""Where a cell is a number or a date, and where it stays a string."""

import pytest

from pipeline.core.issues import Report
from pipeline.core.limits import Limits
from pipeline.core.table import Table
from pipeline.expressions import Evaluator
from tests.pipeline.expressions.support import task

EVALUATOR = Evaluator(Limits())
ROW = {
    "price": "1.299,00",
    "cost": "900,5",
    "zero": "0",
    "none": None,
    "word": "ask",
    "doubtful": "1,250",
    "code": "007",
    "short": "90 cm",
    "long": "1,2 m",
    "Depth (cm)": "40",
    "early": "30.03.2026",
    "late": "15.04.2026 14:30",
    "either": "04/05/2026",
    "lost": "#N/A",
}


def answer(source, evaluator=EVALUATOR):
    table, report = Table.from_text([2], {name: [cell] for name, cell in ROW.items()}), Report()
    value = evaluator.choose(task(table, report), None, [], source).values()[0]
    return report.frame()["message"][0] if report else value


@pytest.mark.parametrize(
    "source",
    [
        "{price} * 1",
        "+{price}",
        "- -{price}",
        "{price}-0",
        "{price} ** 1",
        "{price} | 0",
        "0 + 1 * {price}",
        "(({price})) / 1",
        "Number({price})",
        "Number('{price}')",
        "Number(`${price}`)",
        "Number(String({price}).trim())",
        "parseFloat({price})",
        "Number.parseFloat({price})",
        "parseInt({price}, 10)",
        "asNumber({price})",
        "Math.max({cost}, {price})",
        "Math.max(...[{cost}, {none}, {price}].filter(Boolean))",
        "({none} || {price}) * 1",
        "({word} === 'ask' ? {price} : {word}) * 1",
        "[{price}].map(Number)[0]",
        "[{price}].map(cell => cell * 1)[0]",
        "(cell => cell * 1)({price})",
        "(function (a, b) { return b * 1 })({word}, {price})",
        "(() => { const cell = {price}\n if (cell > 600) return cell * 1; return 0 })()",
        "(() => { let sum = 1; sum *= {price}; return sum })()",
        "({ net: {price} * 1 }).net",
        "Number(`${ {price} * 1 }`)",
        "isNaN({price}) ? 0 : /* a comment */ {price} * 1 // another",
    ],
)
def test_a_cell_is_its_number(source):
    assert answer(source) == 1299


@pytest.mark.parametrize(
    "source",
    [
        "{price} >= 600 && 600 < {price} && !({price} < 600)",
        "{price} == 1299 && {price} === 1299 && {price} !== 1.299",
        "{price} > {cost} && {cost} <= {price}",
        "{price} > ({ ask: 1000 })[{word}]",
        "{price} > 600 === true",
        "{price} === '1.299,00' && {price} != '1299'",
        "{price} + {cost} === '1.299,00900,5'",
        "typeof {price} === 'string' && {price}.length > 5",
        "{zero} === 0 && {zero} == 0 && {zero} === '0' && ({zero} || 5) * 2 === 0",
        "{none} == 0 && {none} !== 0 && {none} === '' && {none} < {cost} && isNaN(asNumber({none}))",
        "{code} == 7 && {code} !== '7' && parseInt({code} + 0, 8) === 56",
        "{word} === 'ask' || {word} > 5",
        "{word} > 'apple' && {word} !== {price} && {word} >= {word}",
        "isNaN({word}) && Number.isNaN(Number({word})) && !isFinite({short})",
        "{long} > {short} && {short} > {Depth (cm)} && {short} > {zero}",
        "parseFloat({long}) === 1.2 && asNumber({long}, 'cm') === 120 && asNumber({Depth (cm)}, 'mm') === 400",
        "{early} < {late} && {early} < '2026-04-01' && asDate({late}) === '2026-04-15'",
        "{early} < new Date(2026, 3, 1)",
        "new Date({early}).getMonth() === 2 && new Date({late}).getHours() === 14",
        "{lost} === '#N/A'",
        "{zero} == 0 || {lost}",
        "isSame({price}, '1299') && !isSame({price}, '1.299') && !isSame({code}, '7') && !isSame({word}, '7')",
        "isSame({long}, '120 cm') && isSame({early}, '2026-03-30') && !isSame({doubtful}, '7')",
        "1.5.toLocaleString() === '1.5' && {word}.localeCompare('b') < 0",
    ],
)
def test_what_holds(source):
    assert answer(source) is True


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{word} > 5", "is not a number"),
        ("{word} > '5'", "is not a number"),
        ("{price} > '9,50'", "1234.56"),
        ("{word} == 0", "is not a number"),
        ("Number({word}) || 0", "is not a number"),
        ("parseFloat({word})", "is not a number"),
        ("{word} > {price}", "is not a number"),
        ("{doubtful} * 2", "decimalSeparator"),
        ("{doubtful} > {doubtful}", "decimalSeparator"),
        ("isNaN({doubtful})", "decimalSeparator"),
        ("isSame({doubtful}, '1250')", "decimalSeparator"),
        ("{short} > 50", "a unit"),
        ("{short} > {price}", "a unit"),
        ("asNumber({price}, 'cm')", "(units)"),
        ("{either} < '2026-05-01'", "dateOrder"),
        ("{either} < {early}", "dateOrder"),
        ("new Date({either}).getDay()", "dateOrder"),
        ("Number({price}).toLocaleString('de-DE')", "locale"),
        ("new Date({early}).toLocaleDateString(undefined, { month: 'long' })", "locale"),
        ("{word}.toLocaleUpperCase('tr')", "locale"),
        ("{word}.localeCompare('b', 'sv')", "locale"),
    ],
)
def test_what_is_a_row_error(source, words):
    assert words in answer(source)


@pytest.mark.parametrize(
    "source",
    [
        "{price} >= '600' && '600' < {price} && {cost} < '1000.5' && {zero} > '-1'",
        "{price} > ({word} ? '600' : '700')",
        "{code} < '01' && {word} < 'b' && {price} !== '1299'",
    ],
)
def test_a_quoted_number_in_an_ordering_is_a_number(source):
    assert answer(source) is True


def test_dates_are_in_utc_whatever_the_servers_zone(monkeypatch):
    monkeypatch.setenv("TZ", "PST8")
    source = "new Date({early}).getDate() + ' ' + new Date(2026, 0, 1).toISOString()"
    assert answer(source, Evaluator(Limits())) == "30 2026-01-01T00:00:00.000Z"
