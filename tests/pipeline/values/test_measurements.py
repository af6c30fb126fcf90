import random

import polars as pl
import pytest

from pipeline.core.issues import Report
from pipeline.core.table import Kind, number_text
from pipeline.core.units import UNITS, check_unit
from pipeline.values.decimals import DecimalRule
from pipeline.values.measurements import MeasurementParser
from tests.pipeline.values.support import column_of, fault, prop, reader_with, texts

MM, KG = prop("measurement", unit="mm"), prop("measurement", unit="kg")
CONVERSIONS = {
    "40 cm": "400 mm", "40cm": "400 mm", "1.2345 m": "1234.5 mm", "1 km": "1000000 mm", "12.345678 mm": "12.345678 mm",
    "37 INCH": "940 mm", '26"': "660 mm", "3/4 in": "19.1 mm", '1 1/2"': "38.1 mm", "1½ in.": "38.1 mm", "0 in": "0 mm",
    "15.7 in": "399 mm", "123.4 in": "3134 mm", "2 ft": "610 mm", "6'": "1829 mm", "1/3 ft": "4 in",
    "1 mm": "0.0394 in",
    "1.23456 in": "1.23456 in", "5.5 lbs": "2.49 kg", "1850 g": "1.85 kg", "5 mg": "0.000005 kg", "8 oz": "227 g",
    "1 kg": "2.2 lb", "0,75 l": "750 ml", "1,5 Liter": "1500 ml", "33cl": "330 ml", "2 dl": "0.2 l", "5 ML": "0.5 cl",
}  # fmt: skip
NAMES = {
    "mm": "Millimetres", "cm": "centimeter", "m": "METERS", "km": "kilometre", "in": "inches", "ft": "feet",
    "mg": "milligrams", "g": "Gram", "kg": "kilograms", "lb": "pounds", "oz": "Ounce", "ml": "millilitres",
    "cl": "centiliter", "dl": "decilitre", "l": "Litres",
}  # fmt: skip


@pytest.mark.parametrize(("cell", "stored"), CONVERSIONS.items())
def test_conversions(cell, stored):
    assert texts([cell], prop("measurement", unit=stored.split()[1])) == [stored]


@pytest.mark.parametrize(("symbol", "name"), NAMES.items())
def test_each_unit_by_symbol_and_name(symbol, name):
    assert check_unit(name) == symbol
    assert texts([f"2 {name}", f"2{symbol.upper()}"], prop("measurement", unit=symbol)) == [f"2 {symbol}"] * 2


def test_an_unknown_unit_in_a_setting_lists_the_units():
    with pytest.raises(ValueError, match="mm, cm"):
        check_unit("furlong")


@pytest.mark.parametrize(
    "cell", ["4 kg", "4 parsecs", "cm", "10 x 20 cm", "10-20 cm", "70/90 cm", "1/0 in", "$4", "1e999 m"]
)
def test_faults(cell):
    assert cell in fault([cell], MM)


def test_precision_overrides_both_roundings():
    assert texts(["15.7 in", "1.005 cm"], prop("measurement", unit="mm", precision=1)) == ["398.8 mm", "10.1 mm"]


@pytest.mark.parametrize("kind", [Kind.RAW, Kind.CANONICAL])
@pytest.mark.parametrize(
    ("header", "units", "stored", "warnings"),
    [
        ("Weight (g)", {"weight (G)": "mg"}, "0.0005 kg", 0),
        ("Weight (g)", {}, "0.5 kg", 0),
        ("Weight (net) [in Grams]", {}, "0.5 kg", 0),
        ("weight_g", {}, "0.5 kg", 0),
        ("Weight", {}, "500 kg", 1),
    ],
)
def test_the_unit_of_a_bare_number(kind, header, units, stored, warnings):
    report = Report()
    assert texts(["500", "0"], KG, kind=kind, header=header, units=units, report=report) == [stored, "0 kg"]
    assert report.frame().select("row", "code").rows() == [(None, "unit-assumed")] * warnings


def test_a_number_from_a_rule_is_in_the_unit_of_the_property():
    report = Report()
    assert texts(["2"], KG, kind=Kind.NUMBER, units={"Header": "g"}, report=report) == ["2 kg"]
    assert not report


@pytest.mark.parametrize("header", ["Built in", "Chest M"])
def test_a_last_word_is_not_always_a_unit(header):
    assert texts(["5"], MM, header=header) == ["5 mm"]


def test_a_header_unit_of_another_family_is_a_fault():
    assert "units" in fault(["5"], MM, header="Width (kg)")


def test_no_warning_without_bare_numbers():
    report = Report()
    assert texts(["4 cm", '2"', "1 in."], MM, report=report) == ["40 mm", "50.8 mm", "25.4 mm"]
    assert not report


def test_extracting_neither_converts_nor_rounds():
    rounded = prop("measurement", unit="mm", precision=0)
    parsed = reader_with().extract_units("width", column_of(["15.70 INCH", "4.25cm", "12.5"]), rounded, Report())
    assert parsed.column.text.to_list() == ["15.7 in", "4.25 cm", "12.5 mm"]


@pytest.mark.parametrize("precision", [None, 2])
@pytest.mark.parametrize(("unit", "target"), [("in", "mm"), ("ft", "km"), ("oz", "kg"), ("lb", "mg")])
def test_converting_a_column_agrees_with_converting_each_value(unit, target, precision):
    chance = random.Random(3)
    sizes = [chance.randint(-(10**digits), 10**digits) for digits in chance.choices(range(10), k=1_000)]
    texts = [f"{number_text(size / 10 ** chance.randrange(6))} {unit}" for size in sizes]
    parser = MeasurementParser(DecimalRule("."), UNITS[target], [UNITS[target]], precision, converts=True)
    quick = {text: answer for text, answer in zip(texts, parser.parse_plain(pl.Series(texts)), strict=True) if answer}
    assert len(quick) > 300
    assert quick == {text: parser.parse(text) for text in quick}
