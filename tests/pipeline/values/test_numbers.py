from decimal import Decimal

import pytest

from pipeline.core.issues import Report
from pipeline.core.table import Kind
from pipeline.values.numbers import round_decimal
from tests.pipeline.values.support import column_of, fault, prop, read, reader_with, texts

NUMBER = prop("number")
SPELLINGS = {
    "1,234.56": "1234.56", "1.234,56": "1234.56", "1 250,00": "1250", "1\u202f250": "1250", "1'250.00": "1250",
    "2.5E-3": "0.0025", "2,5e3": "2500", "1.250E3": "1250", "-3": "-3", "−3": "-3", "+3": "3", "-0.0": "0", ".5": "0.5",
    "007": "7", "31.10": "31.1", "1.250": "1.25", "0,375": "0.375", "1234,567": "1234.567", "1.234.567": "1234567",
    "1,234,567": "1234567", "1,23,456.5": "123456.5", "$29.99": "29.99", "-$5": "-5", "$-5": "-5",
    "148.75 DKK": "148.75", "EUR 5": "5", "5€": "5", "$5 USD": "5", "kr. 12,-": "12", "12 %": "12", "12%": "12",
    "12345678901234567890.123": "12345678901234567890.123",
}  # fmt: skip


@pytest.mark.parametrize(("cell", "number"), SPELLINGS.items())
def test_spellings(cell, number):
    assert texts([cell], NUMBER) == [number]


@pytest.mark.parametrize(
    "cell",
    ["NaN", "inf", "Infinity", "12 pcs", "ten", "1_000", "0x1F", "1.2.3", "1,2,3", "12 34", "100\n200", "5-10", "--5",
     "-$-5", "$5 EUR", "$", "-", "1.234,567.8", "١٢", "1e999", "1e-999", "1e99999999999", "9" * 5000, "TRUE"],
    ids=lambda cell: cell[:20],
)  # fmt: skip
def test_anything_else_is_a_fault_that_quotes_it(cell):
    assert fault([cell], NUMBER).startswith(f'"{cell[:20]}')


@pytest.mark.parametrize(
    ("cell", "other", "number"),
    [("2,400", "7,5", "2.4"), ("2,400", "$310.50", "2400"), ("1.250", "0,375", "1250"), ("1.250", "7.5", "1.25")],
)
def test_an_ambiguous_number_follows_its_column(cell, other, number):
    assert texts([cell, other], NUMBER)[0] == number


@pytest.mark.parametrize(("mark", "numbers"), [(",", ["2.4", "1250"]), (".", ["2400", "1.25"])])
def test_or_the_setting(mark, numbers):
    assert texts(["2,400", "1.250"], NUMBER, decimalSeparator=mark) == numbers


@pytest.mark.parametrize(
    ("cells", "source"),
    [(["2,400"], {}), (["1.250", "7,5", "7.5"], {}), (["7.5"], {"decimalSeparator": ","}),
     (["1.234,5"], {"decimalSeparator": "."})],
)  # fmt: skip
def test_what_stays_open_names_the_setting(cells, source):
    assert "decimalSeparator" in fault(cells, NUMBER, **source)


def test_decimal_commas_in_another_column_make_a_point_a_grouping_mark():
    reader = reader_with()
    reader.survey("volume", column_of(["0,75 l"], header="Volume"), prop("measurement", unit="ml"))
    assert reader.read("price", column_of(["1.250"]), NUMBER, Report()).column.values() == ["1250"]


@pytest.mark.parametrize("kind", [Kind.TYPED, Kind.CANONICAL, Kind.NUMBER])
def test_typed_numbers_ignore_the_settings(kind):
    source = {"decimalSeparator": ",", "currency": "EUR", "emptyValues": ["0"]}
    assert texts(["1.125", "31.10", "1e3", "0"], NUMBER, kind=kind, **source) == ["1.125", "31.1", "1000", "0"]


def test_two_currencies_are_a_fault():
    assert "currency" in fault(["10 EUR", "12 USD"], NUMBER)
    assert "currency" in fault(["680.51 EUR,768.34 USD"], NUMBER)
    assert texts(["€1", "2 EUR", "3"], NUMBER) == ["1", "2", "3"]


def test_the_stated_currency_is_taken():
    cells = ["680.51 EUR,768.34 USD", "USD 1; EUR 2.5", "$4 / €3", "12 USD", "7"]
    parsed = read(cells, NUMBER, currency="EUR")
    assert parsed.column.text.to_list() == ["680.51", "2.5", "3", "12 USD", "7"]
    assert parsed.faults.is_null().to_list() == [True, True, True, False, False]
    assert "is in USD, but the currency in the source settings is EUR" in parsed.faults[3]
    assert "names no currency" in parsed.faults[4]


def test_the_stated_currency_leaves_plain_columns_alone():
    assert texts(["7", "8 €"], NUMBER, currency="EUR") == ["7", "8"]


def test_precision_rounds_half_up():
    cells = ["1.005", "-1.005", "1,001.005", "-0.001", "2.5"]
    assert texts(cells, prop("number", precision=2)) == ["1.01", "-1.01", "1001.01", "0", "2.5"]
    assert texts(["2.5", "99.5"], prop("number", precision=0), kind=Kind.CANONICAL) == ["3", "100"]


@pytest.mark.parametrize(
    ("value", "decimals", "rounded"), [("1.005", 2, "1.01"), ("1e200", 2, "1e200"), ("15", -1, "20")]
)
def test_round_decimal(value, decimals, rounded):
    assert round_decimal(Decimal(value), decimals) == Decimal(rounded)
