"""Steps 4 to 8, 11 and 12."""

import pytest

from tests.pipeline.steps.normalize.support import answers, normalize

MILLIMETRES = {"4 mm": 4, "4cm": 40, "1.5 m": 1500, "2 km": 2_000_000, "15.7 in": 399, "2 ft": 610, "3 Metres": 3000}
KILOGRAMS = {"500 mg": 0.0005, "1850 g": 1.85, "2 KG": 2, "5.5 lb": 2.49, "8 oz": 0.227, "2 pounds": 0.907}
MILLILITRES = {"5 ml": 5, "33 cl": 330, "2 dl": 200, "0,75 l": 750, "1,5 Liter": 1500}
DATES = [
    *("2026-03-30", "2026/03/30", "2026.03.30", "20260330", "30.03.2026", "30/03/2026", "30-03-2026", "30-Mar-2026"),
    *("30 March 2026", "March 30, 2026", "30.03.26", "2026-03-30T23:30:00-08:00", "46111"),
]
YES = "true t yes y 1 on active enabled ja oui si sí sì sim wahr vrai"
NO = "false f no n 0 off inactive disabled nein nee nej non não falsch faux"


@pytest.mark.parametrize(
    ("name", "unit", "cells"),
    [("width", "mm", MILLIMETRES), ("weight", "kg", KILOGRAMS), ("volume", "ml", MILLILITRES)],
)
def test_every_unit(name, unit, cells):
    assert answers(name, cells) == {cell: f"{number} {unit}" for cell, number in cells.items()}


@pytest.mark.parametrize("cells", [DATES, ["03/30/2026", "03-30-2026"]])
def test_every_date_pattern(cells):
    assert answers("launch", cells, dateFormat="d.m.Y") == dict.fromkeys(cells, "2026-03-30")


@pytest.mark.parametrize(("words", "meaning"), [(YES, True), (NO, False)])
def test_every_boolean_word(words, meaning):
    cells = f"{words} {words.upper()}".split()
    assert answers("active", cells) == dict.fromkeys(cells, meaning)


def test_an_adapters_boolean_words_win():
    assert answers("active", ["X", "n", "no"], booleans={"truthy": ["x", "N"]}) == {"X": True, "n": True, "no": False}


def test_an_unreadable_value_stays_with_one_warning_that_names_its_step():
    result = normalize("Breite,launch,active\n4 kg,soon,maybe\n", columnMappings={"Breite": "width"})
    assert result.rows == [{"width": "4 kg", "launch": "soon", "active": "maybe"}]
    assert [(issue["row"], issue["column"], issue["message"].rpartition(". ")[2]) for issue in result.issues] == [
        (2, "Breite", "Unit Extraction left it as typed."),
        (2, "launch", "Date Normalization left it as typed."),
        (2, "active", "Boolean Normalization left it as typed."),
    ]


def test_each_source_setting_of_the_config_wins_over_the_adapters():
    result = normalize(
        "price;launch;Breite\n1.250;04/05/2026;4\n",
        columnMappings={"Breite": "width"},
        source={"decimalSeparator": ",", "dateOrder": "DMY", "units": {"Breite": "cm"}},
        config={"source": {"dateOrder": "MDY"}},
    )
    assert result.rows == [{"price": "1250", "launch": "2026-04-05", "width": "40 mm"}]


def test_typed_cells_ignore_the_source_settings():
    assert normalize({"price": [1.125, "1.125"]}, source={"decimalSeparator": ","})["price"] == ["1.125", "1125"]


def test_value_mappings_go_exact_then_any_case_then_longest_wildcard():
    mappings = {"*": "rest", "a*": "short", "ab*": "long", "abc": "any", "ABC": "exact", "wei?": "one", "[x]*": None}
    cells = {"ABC": "exact", "Abc": "any", "abd": "long", "A": "short", "Weiß": "one", "[x]y": None, "x": "rest"}
    assert answers("ean", [*cells, None], valueMappings={"ean": mappings}) == {**cells, None: None}


def test_a_number_or_a_date_is_mapped_as_the_supplier_writes_it():
    mappings = {"launch": {"31.12.9999": None}, "price": {"0,00": None}, "width": {"99": "1 m"}}
    result = normalize(
        "launch;price;width\n31.12.9999;0,00;99\n", valueMappings=mappings, source={"units": {"width": "cm"}}
    )
    assert result.rows == [{"launch": None, "price": None, "width": "1000 mm"}]


def test_a_mapped_value_draws_no_warning_and_rules_see_it_as_its_type():
    result = normalize(
        {"active": ["sold out"], "width": ["small"]},
        valueMappings={"active": {"sold*": "no"}, "width": {"small": "4 cm"}},
        transformRules=[{"op": "math", "field": "width", "operation": "add", "value": 1, "when": "!{active}"}],
    )
    assert (result["width"], result.issues) == (["41 mm"], [])


def test_lists_are_mapped_split_and_approved_member_by_member():
    cells = ["Eiche;Stahlrohr;-", "Oak, oiled", "Oak, oiled|nylon", "oak\nOAK", "Mix, Tin", "Tin", ["Eiche", "Mix"]]
    mappings = {"Eiche": "oak", "stahl*": "steel", "-": None, "Mix": ["nylon", "cotton"]}
    result = normalize({"materials": cells}, valueMappings={"materials": mappings})
    mix = ["nylon", "cotton"]
    assert result["materials"] == [["oak", "steel"], ["oiled"], ["oiled", "nylon"], ["oak"], mix, None, ["oak", *mix]]
    assert result.codes == [(5, "unknown-option"), (6, "unknown-option")]
