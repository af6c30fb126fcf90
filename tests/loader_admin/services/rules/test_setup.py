import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.setup import dump_setup
from pipeline.definitions.base import Invalid
from pipeline.definitions.yaml_text import write_yaml
from tests.loader_admin.definitions import SHOP, apply


@pytest.fixture(autouse=True)
def shop(db):
    apply(SHOP)


def test_bare_values_are_taken_as_typed():
    (config,) = dump_setup()["loaderConfigs"]
    assert config["federatedMappings"]["origin"] == "NO"
    assert [condition["value"] for condition in config["conditionalColumns"][0]["conditions"]] == ["007", 2.5]


def test_a_dump_applies_back_without_a_write():
    text = write_yaml(dump_setup())
    with CaptureQueriesContext(connection) as queries:
        apply(text)
    assert {query["sql"].split()[0] for query in queries}.isdisjoint({"INSERT", "UPDATE", "DELETE"})


def test_a_late_problem_undoes_the_rest_and_names_its_entry():
    before = dump_setup()
    with pytest.raises(Invalid) as caught:
        apply("optionSets: [{slug: new}]\nassortments: [{identifier: ok}, {identifier: bad, project: fal}]")
    assert str(caught.value) == 'assortments[2].project: There is no project "fal". Did you mean "fall"? (in "bad")'
    assert dump_setup() == before


def test_a_slug_is_retyped_in_several_types_at_once():
    for kind in ("string", "number"):
        properties = f"[{{slug: size, type: {kind}}}]"
        apply(
            f"entityTypes: [{{path: 'item:a', properties: {properties}}}, {{path: 'item:b', properties: {properties}}}]"
        )
    assert current_schema().properties("item:a")["size"].type == "number"


def test_a_declared_name_is_ignored():
    apply("entityTypes: [{path: item, properties: [{slug: name, type: string}]}]")
    assert current_schema().properties("item") == {}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("entityTypes: [{path: item, properties: [{slug: a, tpye: url}]}]", 'Did you mean "type"? (in "item" > "a")'),
        ("entityTypes: [{path: item, archived: true}]", "cannot be archived"),
        ("projects: [{identifier: a}, {identifier: a}]", '"a" is listed twice'),
        ("projects: [" + "{}," * 60 + "]", "10 more problems"),
        ("projects: {identifier: a}", "must be a list"),
        ("", "holds lists under keys"),
    ],
)
def test_mistakes_are_explained(text, words):
    with pytest.raises(Invalid) as caught:
        apply(text)
    assert words in str(caught.value)
