"""Steps 3 and 10."""

import pytest

from tests.pipeline.steps.normalize.support import normalize


def test_headers_match_mappings_slugs_and_labels_ignoring_case_and_spacing():
    result = normalize(
        "ARTIKEL NAME,EAN,launchdate,units in stock,Fabric weight,Notiz,Other\n" + "," * 5 + "y,x\n",
        columnMappings={"artikelname": "Name"},
        ignoredColumns=["notiz"],
    )
    assert list(result.rows[0]) == ["name", "ean", "launch", "stock", "fabricWeight", "Other"]


@pytest.mark.parametrize("headers", ["Preis,price", "Preis,Price", "stock,Units in Stock"])
def test_two_columns_for_one_property_stop_the_load(headers):
    assert normalize(f"{headers}\n1,2\n", columnMappings={"Preis": "price"}).codes == [(None, "mapped-twice")]


def test_a_feeds_mappings_win():
    result = normalize(
        "A,B,C,D\nw,x,y,z\n",
        columnMappings={"A": "brand", "B": "ean"},
        ignoredColumns=["D"],
        feed_mappings={"a": "origin", "C": "ean", "D": "description"},
    )
    assert result.rows == [{"origin": "W", "B": "x", "ean": "y", "description": "z"}]


def test_defaults_fill_empty_and_absent_cells_but_not_zero_or_false():
    feed = '[{"stock": 0, "active": false}, {"sku": "B", "stock": null, "active": ""}, {"sku": "A"}]'
    result = normalize(feed, "feed.json", defaults={"stock": 5, "active": "yes", "Materials": ["Oak", "steel"]})
    assert (result["stock"], result["active"]) == (["0", 5, 5], [False, True, True])
    assert result["materials"] == [["oak", "steel"]] * 3


@pytest.mark.parametrize(
    ("name", "stated", "expected"),
    [
        ("price", 1.25, 1.25),
        ("price", "1.250", "1.25"),
        ("price", "$9.99", "9.99"),
        ("price", "9,99", "9.99"),
        ("weight", "1.250kg", "1.25 kg"),
        ("weight", "5.5 lbs", "2.49 kg"),
        ("weight", "1.50", "1.5 kg"),
        ("weight", 2, "2 kg"),
        ("launch", "30.03.2026", "2026-03-30"),
        ("active", "nein", False),
    ],
)
def test_an_adapters_own_values_mean_the_same_under_any_source_settings(name, stated, expected):
    result = normalize(
        {name: [None, "mapped", "set"]},
        source={"decimalSeparator": ",", "dateOrder": "MDY", "units": {"weight": "g"}},
        defaults={name: stated},
        valueMappings={name: {"mapped": stated}},
        transformRules=[{"op": "set_value", "field": name, "value": stated, "when": f"{{{name}}} === 'set'"}],
    )
    assert result[name] == [expected] * 3


def test_defaults_replace_placeholders_except_in_text():
    defaults = {"price": "1", "color": "red", "materials": "oak", "brand": "House"}
    result = normalize({name: ["n/a"] for name in defaults}, defaults=defaults, source={"emptyValues": ["N/A"]})
    assert result.rows == [{"sku": "A", "price": "1", "color": "red", "materials": ["oak"], "brand": "N/a"}]
