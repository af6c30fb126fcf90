"""Numbers, dates, units and lists as other countries and shops write them."""

import random
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date

from pipeline.core.currencies import clearest
from pipeline.core.issues import Report
from pipeline.core.table import Kind
from pipeline.core.units import UNITS, check_unit, unit_in_header
from pipeline.values.dates import written_date
from pipeline.values.measurements import quantity
from pipeline.values.numbers import amounts
from pipeline.values.parts import parts_of
from pipeline.values.texts import split_cells
from tests.pipeline.values.support import column_of, fault, prop, read, texts

NUMBER, DATE = prop("number"), prop("date")
LOCALES = "bg cs da de de_AT el es et fi fr ga hr hu it lt lv mt nb nl nn pl pt ro ru sk sl sv tr uk"


def each(cases, check):
    """The cases that give another answer. One test for a whole table keeps the suite quick."""
    return {given: found for given, wanted in cases.items() if (found := check(given)) != wanted}


def stored(cell, of):
    parsed = read([cell], of)
    return None if parsed.faults[0] else parsed.column.text[0]


def test_negatives():
    cases = {
        "(12)": "-12", "12-": "-12", "($1,200.50)": "-1200.5", "$(12.50)": "-12.5", "(12,50) €": "-12.5",
        "12,50- €": "-12.5", "12,50 €-": "-12.5", "(5%)": "-5", "(0)": "0", "12−": "-12",
        "12,-": "12", "12.-": "12", "12,–": "12", "12,-- €": "12", "12:-": "12", "kr 12,—": "12",
    } | dict.fromkeys([
        "(-12)", "-12-", "(12)-", "(12", "12 -", "12--", "(1)(2)", "5 (12)", "12 kr.-", "(12) pcs",
    ])  # fmt: skip
    assert each(cases, lambda cell: stored(cell, NUMBER)) == {}


def test_signs_of_currencies():
    cases = {
        "SR 2,375": "SAR", "12,50 zł": "PLN", "1 200 руб.": "RUB",
        "1200р.": "RUB", "R$ 12,90": "BRL", "89,90 TL": "TRY",
        "249,- Kč": "CZK", "4 990 Ft": "HUF", "Fr. 12.–": "CHF", "Rp15.000": "IDR", "12 eur": "EUR", "S/ 12.50": "PEN",
        "R 199.99": "ZAR", "35 грн": "UAH", "1,200円": "JPY", "US$5": "USD", "$5 USD": "USD", "12 ر.س": "SAR",
    } | dict.fromkeys(["R16", "5 KM", "12 ft", "12 FT", "12 PCS", "12 Stk.", "12 шт", "5 ¢", "SR 5 EUR"])  # fmt: skip
    assert each(cases, lambda cell: next((clearest([one.currency]) for one in amounts(cell)), None)) == {}


def test_a_local_sign_is_held_against_the_currency_that_is_kept():
    assert "currency is EUR" in fault(["12,50 TL"], prop("number", currency="EUR"))
    assert texts(["SR 10"], prop("number", currency="EUR"), exchangeRates={"SAR": 0.25}) == ["2.5"]
    assert "more than one currency" in fault(["5 руб.", "5 грн"], NUMBER)


def test_every_language_names_every_month():
    wrong = {}
    for locale in LOCALES.split():
        for month in range(1, 13):
            day = date(2026, month, 12)
            for style in ("long", "d MMM y", "d. LLLL y", "dd-LLL-yy"):
                text = format_date(day, style, locale)
                found = written_date(text)
                if not found or (set(found.readings.values()) != {day} and month not in found.months):
                    wrong[text] = locale
    assert wrong == {}


def test_dates_as_people_write_them():
    cases = {
        "3 FEVR 2026": "2026-02-03", "1er août 2026": "2026-08-01", "3 fév. 26": "2026-02-03", "5-Mrz-26": "2026-03-05",
        "Montag, 12. Oktober 2026, 10:30": "2026-10-12", "12 EKİM 2026": "2026-10-12", "3 KASIM 2026": "2026-11-03",
        "12.ноя.26": "2026-11-12", "12.10.2026 г.": "2026-10-12",
    } | dict.fromkeys([
        "ab 12. Oktober 2026", "Oktober 2026", "3 jui 2026", "31 février 2026", "lundi 46111",
    ])  # fmt: skip
    assert each(cases, lambda cell: stored(cell, DATE)) == {}


def test_a_word_for_two_months_is_an_error():
    assert "October or November" in fault(["3 listopada 2026"], DATE)


def test_english_dates_load_no_languages():
    code = "import sys, pipeline.values.dates as d; d.written_date('3 May 2026'); print('babel' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_sums_and_units():
    cases = {
        "5 ft 10 in": "1778 mm", "5'10\"": "70 in",
        "5'-10 1/2\"": "70.5 in", "1 lb 4 oz": "567 g", "1 m 20 cm": "1200 mm",
        "1h30min": "1.5 h", "1 Std. 5 Min. 30 Sek.": "3930 s",
        "2 Jahre": "24 mo", "24 міс.": "2 yr", "1234 ms": "1.234 s",
        "2 Zoll": "50.8 mm", "1,5 кг": "1500 g", "250 гр.": "0.25 kg", "3 метра": "300 cm", "2 m2": "20000 cm²",
        "10 sq ft": "0.929 m²", "12 кв. м": "12 m²",
        "5 mW": "0.005 W", "5 MW": "5000 kW", "2 KW": "2000 W", "60w": "60 W",
        "8 Mb": "1 MB", "512 Mo": "0.512 GB", "2 TB": "2000000000000 B", "1 GiB": "1074 MB", "5000MAH": "5 Ah",
        "5\xa0ft\xa010\xa0in": "70 in",
        "1 kWh": "3600 kJ", "100 kcal": "418 kJ", "220 В": "220 V", "16A": "16000 mA", "2,4 GHz": "2400 MHz",
        "68 °F": "20 °C", "-40°C": "-40 °F", "0 C": "32 °F", "20 ºC": "293.15 K", "32°F": "0 °C", "3000K": "3000 K",
    }  # fmt: skip
    assert each(cases, lambda cell: stored(cell, prop("measurement", unit=cases[cell].split()[1]))) == {}


@pytest.mark.parametrize(
    ("unit", "cells"),
    [
        (
            "mm",
            ["5 ft - 6 ft", "5 ft 14 in", "10 in 5 ft", "1 m 39 in", "1 m 1 m", "1 m-50 cm", "5 ft 10", "5 ft -2 in"],
        ),
        ("kg", ["1 kg 2.2 lb", "1 kg 1000 g", "1 kg, 500 g", "1 kg 5 cm", "1.5 kg 200 g"]),
        ("W", ["5 mw", "5 kWh"]),
        ("MB", ["5 mb", "5 kb"]),
        ("V", ["5 MV", "220-240 V"]),
        ("°C", ["20°", "5 °C 3 K"]),
    ],
)
def test_what_is_no_sum_and_no_unit(unit, cells):
    assert each(dict.fromkeys(cells), lambda cell: stored(cell, prop("measurement", unit=unit))) == {}


def test_a_bare_number_beside_a_sum_has_no_unit():
    assert "has no unit" in fault(["6", "5 ft 10 in"], prop("measurement", unit="mm"))


def test_zero_degrees_need_a_unit():
    assert "has no unit" in fault(["0", "5 °C", "40 °F"], prop("measurement", unit="°C"))
    report = Report()
    read(["0"], prop("measurement", unit="°C"), report=report)
    assert report


def test_sizes_and_codes_are_no_measurements():
    assert [
        cell for cell in ["34B", "34A", "80 C", "3D", "4K", "80s", "2 x", "12 Stück", "5 a"] if quantity(cell)
    ] == []


def test_a_number_keeps_its_cell_formats_one_unit_out():
    assert texts(["60 W", "9.5 W", "7"], NUMBER, kind=Kind.TYPED) == ["60", "9.5", "7"]
    assert fault(["60 W", "1 kW"], NUMBER, kind=Kind.TYPED)


def test_every_unit_converts_alike_as_a_column_and_as_a_cell():
    chance = random.Random(5)
    for target in UNITS.values():
        assert check_unit(target.symbol) == target.symbol
        of_family = [unit for unit in UNITS.values() if unit.family == target.family]
        cells = [f"{Decimal(chance.randrange(-9999, 99999)) / 100} {unit.symbol}" for unit in of_family]
        cells += [cell.replace(" ", "\xa0") for cell in cells]  # which only the parser of single cells reads
        answers = texts(cells, prop("measurement", unit=target.symbol))
        assert answers[: len(of_family)] == answers[len(of_family) :]


def test_units_in_headers():
    cases = {
        ("Вес, кг", "weight"): "kg", ("Gewicht in Gramm", "weight"): "g", ("Variant Grams", None): "g",
        ("Poids (en grammes)", None): "g", ("weightKg", "weight"): "kg", ("Fläche m²", "area"): "m²",
        ("Leistung (W)", "power"): "W", ("Garantie in Monaten", None): "mo", ("Время, мин", "duration"): "min",
        ("Temp. (°C)", None): "°C", ("Ёмкость, мА·ч", None): "mAh", ("Width (W) (cm)", "length"): "cm",
        ("Länge in Zoll", "length"): "in", ("width_in", "length"): "in", ("Area sq ft", "area"): "ft²",
    } | dict.fromkeys([
        ("Width (W)", "length"), ("Height (H)", "length"), ("Width (min)", "length"), ("Lead time min", "duration"),
        ("Vitamin A", None), ("Order (min)", None), ("Model year", None), ("Price GB", None), ("Size (S)", None),
        ("Grammatur g/m²", "area"), ("Цена за кг", "weight"), ("Speed km/h", "duration"), ("Area sq ft", "length"),
        ("Preis inkl. Zoll", None), ("Price tag", "duration"), ("builtIn", "length"), ("Built in", None),
    ])  # fmt: skip
    assert each(cases, lambda asked: getattr(unit_in_header(*asked), "symbol", None)) == {}


def test_parts():
    cases = {
        ("40 x 30 x 20 cm", "x"): ["40 cm", "30 cm", "20 cm"], ("8×6*2cm", "x"): ["8 cm", "6 cm", "2cm"],
        ("40cmX30cm", "×"): ["40cm", "30cm"],
        ("40х30 см", "x"): ["40 см", "30 см"], ('8 1/2 x 11"', "x"): ['8 1/2 "', '11"'],
        ("40 x 30 cm x 2 m", "x"): ["40 cm", "30 cm", "2 m"], ("Max 40 x 30", "x"): ["Max 40", "30"],
        ("12/3B", "/"): ["12", "3B"], ("a  b", " "): ["a", "b"], ("|b", "|"): ["", "b"],
    }  # fmt: skip
    assert each(cases, lambda given: parts_of(*given)) == {}
    measured = {"4 x 3 yd": "4 yd", "4 x 3 (cm)": "4 cm", "4 x 3 cm (BxH)": "4 cm", "4 x H3 cm": "4 cm", "4 x 3": "4"}
    assert each(measured, lambda cell: parts_of(cell, "x", "measurement")[0]) == {}
    assert [parts_of(cell, "/", "number")[0] for cell in ("10/12 €", "2/500 g")] == ["10 €", "2"]


def test_a_path_is_one_member():
    whole = [
        "Bags > Handbags, Wallets & Cases", "Apparel > Handbags, Wallets & Cases > Handbags", "Tools > Nuts, Bolts",
        "Food, Beverages & Tobacco > Food Items",
        "Psy > Smycze, obroże i szelki", "Home > Cups, Mugs, Jugs & Pots > Tea",
    ]  # fmt: skip
    cases = {cell: [cell] for cell in whole} | {
        "Cabernet Sauvignon, Malbec,": ["Cabernet Sauvignon", "Malbec"],
        "Clothing > Tshirts, Clothing > Hoodies": ["Clothing > Tshirts", "Clothing > Hoodies"],
        "Clothing, Clothing > Hoodies, Music > Albums,": ["Clothing", "Clothing > Hoodies", "Music > Albums"],
        "Home & Garden > Pots, Home & Garden > Hoes": ["Home & Garden > Pots", "Home & Garden > Hoes"],
        "A > B, C & D | E > F": ["A > B, C & D", "E > F"],
        "Tools > Nuts\\, Bolts, Tools > Saws": ["Tools > Nuts, Bolts", "Tools > Saws"],
        "light, >5 kg": ["light", ">5 kg"],
    }
    assert each(cases, lambda cell: split_cells(column_of([cell])).values()[0]) == {}


def test_known_options_decide_where_a_path_ends():
    cell = column_of(["Clothing > Tshirts, Sale"])
    assert split_cells(cell, {"Clothing > Tshirts", "Sale"}.__contains__).values() == [["Clothing > Tshirts", "Sale"]]
    whole = "Clothing > Tshirts, Clothing > Hoodies"
    assert split_cells(column_of([whole]), {whole}.__contains__).values() == [[whole]]
