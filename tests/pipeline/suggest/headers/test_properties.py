import pytest

from pipeline.context.vocabulary import Labels
from pipeline.definitions.entity_types import OptionDefinition
from pipeline.definitions.schema import Schema
from pipeline.definitions.setup import Setup
from pipeline.suggest.headers import match_columns
from pipeline.suggest.inbox.values import OptionMatcher
from tests.loading import BASE_SETUP

SETUP = Setup.parse(BASE_SETUP)
SCHEMA = Schema(option_sets=SETUP.option_sets, entity_types=SETUP.entity_types)
LABELS = Labels(["federatedId", "name"], SCHEMA.properties("item:product").values())


def match(samples):
    return match_columns(samples, LABELS.titles, LABELS, SCHEMA)


@pytest.mark.parametrize(
    ("header", "values", "slug"),
    [
        ("Gewicht (kg)", ["1,5", "2"], "weight"),
        ("LARGEUR_cm", ["40"], "width"),
        ("Art.-Nr.", ["A1"], "federatedId"),
        ("Descripcion", ["Una mesa"], "description"),
        ("Kleur", ["zwart", "rood"], "color"),
        ("Data di lancio", ["04/05/2026"], "launch"),
        ("Wieght", ["2 kg"], "weight"),
        ("Column 7", ["Red", "green"], "color"),
        ("Preis", ["on request", "call us"], None),
        ("Gewicht", ["40 cm"], None),
        ("Height", ["40"], None),
        ("Price 2", ["40"], None),
        ("(?)", [], None),
    ],
)
def test_a_column_is_matched_by_its_header_and_values(header, values, slug):
    assert match({header: values}).get(header) == slug


def test_a_property_goes_to_the_better_column_and_to_neither_of_two_equals():
    assert match({"Price (EUR)": ["1"], "Preis": ["1"], "Marke": ["A"], "Marque": ["A"]}) == {"Price (EUR)": "price"}


@pytest.mark.parametrize(
    ("value", "key"),
    [("Grey", "Gray"), ("c04", "Navy Blue"), ("navy", "Navy Blue"), ("Light", None), ("Female", None), ("XXL", None)],
)
def test_a_value_is_matched_only_where_there_is_little_doubt(value, key):
    options = [OptionDefinition(key=name) for name in ("Gray", "Light Red", "Light Blue", "Male", "XL")]
    assert OptionMatcher([*options, OptionDefinition(key="Navy Blue", code="C04")]).key_for(value) == key
