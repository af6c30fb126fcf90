"""Files of many trades, languages and layouts go through the guide with no correction."""

from pathlib import Path

import pytest
import yaml

from loader_admin.models import EntityType
from loader_admin.services.rules.schema import current_schema
from pipeline.core.units import UNITS
from pipeline.suggest.proposals.usual import USUAL
from tests.loader_admin.web.guided.guide import Guide
from tests.loading import issues, stored
from tests.suppliers.files import write_all

TESTS = Path(__file__).parents[3]
EXPECTED = yaml.safe_load((TESTS / "suppliers/expected.yaml").read_text())
SLUGS = {prop.slug for prop in USUAL}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return {path.name: path for path in write_all(tmp_path_factory.mktemp("suppliers"))}


def with_its_family(sku):
    """An item's values, with labels for options."""
    item = stored()[sku]
    values = stored().get(item["parent"], {}) | item
    schema = current_schema()
    for slug, prop in schema.properties(item["typePath"]).items():
        labels = {option.key: option.title for option in schema.options(prop)}
        if labels and slug in values:
            values[slug] = labels[values[slug][0] if isinstance(values[slug], list) else values[slug]]
    return values


@pytest.mark.parametrize("name", EXPECTED)
def test_a_suppliers_file(client, files, name):
    expected = EXPECTED[name]
    guide = Guide(client, files[name].read_bytes(), name).open_columns()
    assert guide.questions == []
    only_answers = {answer for answer in expected["columns"].values() if isinstance(answer, str)}
    assert only_answers & SLUGS <= set(guide.targets.values())
    assert issues(guide.load(), "error") == []

    families = {item["parent"] for item in stored().values()} - {None}
    assert (len(stored()) - len(families), bool(families)) == (expected["rows"], bool(expected["family"]))
    wanted = dict(expected["values"])
    values = with_its_family(wanted.pop("id"))
    for slug, value in wanted.items():
        if isinstance(values[slug], dict):
            number, unit = value.split()
            factor = float(UNITS[unit].size / UNITS[values[slug]["unit"]].size)
            assert values[slug]["value"] == pytest.approx(float(number) * factor)
        else:
            assert values[slug] == value


def test_nested_feeds_need_no_typing_and_share_one_type(client):
    names = {}
    for path in sorted((TESTS / "pipeline/suggest/feeds").iterdir()):
        guide = Guide(client, path.read_bytes(), path.name).open_columns()
        assert {"name", "price"} <= set(guide.targets.values()), path.name
        assert set(guide.questions) <= {"file_currency", "rate-RUB"}
        before = stored()
        assert (
            issues(guide.send(file_currency=guide.plan.file_currency or "EUR", **{"rate-RUB": "0.01"}).load(), "error")
            == []
        )
        names[path.name] = next(item["name"] for sku, item in stored().items() if sku not in before)
    assert (names["bmecat12.xml"], names["products.json"]) == ("Schlosserhammer", "Loom tee")
    assert list(EntityType.objects.filter(path__startswith="item:").values_list("path", flat=True)) == ["item:product"]
