import json
import random
from itertools import combinations, product

import polars as pl
import pytest
from django.core.management import CommandError, call_command

from loader_admin.models import Record
from loader_admin.services.catalog import exports
from loader_admin.services.catalog.entities import Selection
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.export import laid_over
from tests.loader_admin.catalog import load_rows, loader, stock_catalog
from tests.loader_admin.definitions import remove_option, remove_property
from tests.loading import apply, issues, load, stored

AWKWARD = [
    *("=1+1", "'=1+1", "''-x", "'tis", "-", "@home", "+49 30", "TRUE", "00420", "NA", "sep=;", "1,5"),
    *('24" TV', '"', "a\\b", "a;b|c\td", "x\r\ny\rz", "a\u2028b", "\x01\x1b!", "_x000D_", "<r>x</r>", "😀 ß"),
]
NUMBERS = ["1.1250", "2400", "-0.001000", "0.00000001", "123456789012345678901.25", "0.1234567890123456", "0"]
both_formats = pytest.mark.parametrize("format", ["csv", "xlsx"])


@pytest.fixture(autouse=True)
def catalog(db, monkeypatch):
    monkeypatch.setattr(exports, "BATCH", 3)
    stock_catalog()


def exported(format, *selection, **home):
    return b"".join(exports.export(Selection(current_schema(), *selection, **home), format))


def entities(*selection, **home):
    return [json.loads(line) for line in exported("jsonl", *selection, **home).decode().splitlines()]


def assert_loads_back(format, config, *selection, warnings=(), **home):
    process = load(exported(format, *selection, **home), config, f"export.{format}")
    assert [issue["code"] for issue in issues(process)] == list(warnings)
    changed = {name: count for name, count in process.counts.items() if count}
    assert changed == {"unchanged": len(entities(*selection, **home))}
    return process


def test_entities_are_one_a_line_in_the_order_of_their_ids():
    chair, table, *family = entities()
    assert [(each["federatedId"], each["parent"]) for each in family] == [("F", None), ("F-1", "F"), ("F-2", "F")]
    assert chair["properties"]["width"] == {"value": 400, "unit": "mm"}
    assert table == {
        "federatedId": "B",
        "typePath": "item:product",
        "name": "Steel Table",
        "parent": None,
        "properties": {"materials": ["steel"], "price": 1.12},
    }
    assert len(entities("item:product:kit")) == 4


def test_kinds_of_custom_entities_may_share_ids():
    found = [(each["federatedId"], each["name"]) for each in entities("custom-entity")]
    assert found == [("M1", "maker"), ("M1", "shop"), ("M2", "maker"), ("M2", "shop")]


def test_a_members_values_are_laid_over_its_items():
    loader("Project", "ITEM", "PROJECT_ITEM", workspaceIdentifier="fall")
    load_rows("Project", [{"federatedId": "B", "price": 9}], "item:product")
    load_rows("Items", [{"federatedId": "B", "price": 3}], "item:product")
    assert [each["properties"] for each in entities(project="fall")] == [{"materials": ["steel"], "price": 9}]
    assert [each["properties"]["forecast"] for each in entities(assortment="eu")] == [7]
    assert entities("item:product:kit", assortment="eu") == []


def test_a_members_values_replace_only_those_that_it_has():
    def text(values):
        return "{\n" + ",\n".join(f'"{slug}":{value}' for slug, value in values.items()) + "\n}" if values else "{}"

    subsets = [slugs for size in range(4) for slugs in combinations(("a", "ab", "c"), size)]
    pairs = [(dict.fromkeys(item, 1), dict.fromkeys(own, 2)) for item, own in product(subsets, subsets)]
    merged = laid_over(*(pl.Series(map(text, side)) for side in zip(*pairs, strict=True)))
    found = [sorted(json.loads(each, object_pairs_hook=list)) for each in merged]
    assert found == [sorted((item | own).items()) for item, own in pairs]


@both_formats
def test_awkward_values_load_back(format):
    texts = [
        {"federatedId": text, "name": text, "brand": text, "description": text, "sizes": ["S", text]}
        for text in AWKWARD
    ]
    lone_members = [{"tags": [text], "materials": ["oiled"]} for text in ("a,b", "a;b", "a\nb", "-1")]
    numbers = [{"price": text, "weight": f"{text} kg"} for text in NUMBERS]
    rows = [{"federatedId": f"N{place}", "name": "N"} | row for place, row in enumerate(lone_members + numbers)]
    load_rows("Items", texts + rows)
    assert {each["name"] for each in entities()} >= set(AWKWARD)
    assert b'"price":123456789012345678901.25' in exported("jsonl")
    assert_loads_back(format, "Items")


@both_formats
@pytest.mark.parametrize("seed", range(3))
def test_random_values_load_back(format, seed):
    rng = random.Random(seed)
    pieces = [*"|;,\"'\\[]=-@_ \n\r\t\x01éß7", "_x0041_", "x0042", "_x005F", '["', '"]', "<r>", "</r>", "&amp;", "007"]

    def text():
        return "".join(rng.choices(pieces, k=rng.randint(1, 5))).strip() or "x"

    def texts():
        return [text() for _ in range(rng.randint(1, 3))]

    def number():
        whole = rng.choice([1, -1]) * rng.randrange(10 ** rng.randint(1, 7)) * 10 ** rng.choice([0, 0, 7, 14])
        return f"{whole}.{rng.choice([0, 5, 125])}"

    rows = [
        {"federatedId": f"{text()}{place}", "name": text(), "description": text(), "tags": texts(), "sizes": texts()}
        | {"price": number(), "width": f"{number()} mm"}
        for place in range(150)
    ]
    load_rows("Items", rows)
    assert len(entities()) > len(rows)
    assert_loads_back(format, "Items")


@both_formats
def test_options_whose_keys_could_be_read_as_others_load_back(format):
    apply(optionSets=[{"slug": "material", "options": [{"key": "oak|steel"}, {"key": "mix", "label": "Nylon|Cotton"}]}])
    lists = [["oak", "steel"], ["oak|steel"], ["oak|steel", "oak"], ["nylon", "cotton"]]
    load_rows(
        "Items", [{"federatedId": f"L{place}", "name": "L", "materials": each} for place, each in enumerate(lists)]
    )
    assert_loads_back(format, "Items")


@both_formats
@pytest.mark.parametrize("filter", [{"search": "steel"}, {"type": "item:product:kit"}])
def test_a_filtered_export_of_an_assortment_removes_no_members(client, viewer, format, filter):
    members = [{"federatedId": "B", "typePath": "item:product"}, {"federatedId": "F-1"}]
    load_rows("Members", [member | {"assortmentId": "eu"} for member in members])
    client.force_login(viewer)
    content = client.get("/catalog/export/", filter | {"assortment": "eu", "format": format}).getvalue()
    process = load(content, "Members", f"eu.{format}")
    assert (process.status, issues(process), process.members) == ("COMPLETED", [], {"unchanged": 1})
    assert list(stored("assortment:eu")) == ["B", "F-1"]


def test_a_whole_assortment_is_not_marked_as_a_part():
    assert b"What to mend" not in exported("csv", "item:product", assortment="eu")


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ({"search": "shirt"}, ["F", "F-1", "F-2"]),
        ({"id": "F"}, ["F", "F-1", "F-2"]),
        ({"property": "line", "value": "Summer"}, ["F", "F-1", "F-2"]),
        ({"property": "line", "value": "Summer", "assortment": "eu"}, ["F-2"]),
        ({"search": "shirt red"}, ["F-1"]),
        ({"search": "sofa"}, []),
    ],
)
def test_a_filtered_export_of_families_holds_their_options(client, viewer, filter, expected):
    load_rows("Members", [{"federatedId": "F-2", "assortmentId": "eu"}])
    client.force_login(viewer)
    lines = client.get("/catalog/export/", filter | {"format": "jsonl"}).getvalue().splitlines()
    assert [json.loads(line)["federatedId"] for line in lines] == expected
    table = client.get("/catalog/export/", filter | {"format": "csv"}).getvalue().decode().splitlines()
    assert [line.partition(",")[0] for line in table[1:]] == expected


@both_formats
def test_other_roots_and_members_load_back(format):
    loader("Colors", "COLOR")
    load_rows(
        "Colors", [{"federatedId": digits, "name": "C", "hex": digits} for digits in ("000010", "12e345")], "color"
    )
    loader("Sizes", "SIZE_RANGE_TEMPLATE")
    load_rows("Sizes", [{"federatedId": "S", "name": "S", "sizeRange": ["7,5", "8"]}], "size-range-template")
    assert_loads_back(format, "Colors", "color")
    assert_loads_back(format, "Sizes", "size-range-template")
    assert_loads_back(format, "Custom", "custom-entity")
    process = assert_loads_back(format, "Members", assortment="eu")
    assert process.assortments == {"eu": {"adds": 0, "updates": 0, "deletes": 0, "unchanged": 1}}


@both_formats
def test_a_flat_item_that_became_a_family_loads_back(format):
    option = {"itemFamilyFederatedId": "B", "itemOptionFederatedId": "B-1", "optionName": "Low"}
    load_rows("Items", [option], "item:product")
    assert_loads_back(format, "Items")


@both_formats
def test_archived_values_stay_when_an_export_is_loaded(format):
    remove_property("item:product", "brand")
    remove_option("color", "navy")
    loader("Fresh", "ITEM")
    assert_loads_back(format, "Fresh", warnings=["unknown-option"])
    assert entities()[0]["properties"].items() >= {"brand": "Ängel 100%", "color": "navy"}.items()


@both_formats
def test_an_archived_option_among_live_ones_loads_back(format):
    remove_option("material", "oak")
    assert_loads_back(format, "Items", warnings=["unknown-option"])


@both_formats
def test_an_option_of_a_subtype_of_its_familys_type_loads_back(format):
    apply(entityTypes=[{"path": "item:product:kit:large"}])
    load_rows("Items", [{"federatedId": "F-1"}], "item:product:kit:large")
    assert_loads_back(format, "Items")


def test_the_command_writes_utf8_to_standard_output_or_a_file(capfdbinary, tmp_path):
    call_command("export", "item")
    assert capfdbinary.readouterr().out.startswith('{"federatedId":"A/1 é&x"'.encode())
    call_command("export", "item", "--format", "csv", "--assortment", "eu", "--output", tmp_path / "eu.csv")
    assert (tmp_path / "eu.csv").read_bytes() == exported("csv", assortment="eu")


def test_a_refusal_leaves_the_output_file_alone(tmp_path):
    Record.objects.filter(scope="item", federated_id="B").update(name="x" * 40_000)
    (tmp_path / "out").write_text("kept")
    for arguments, message in [
        (["item:prodcut"], 'Did you mean "item:product"'),
        (["item", "--project", "spring"], 'no project "spring"'),
        (["color", "--assortment", "eu"], "hold only items"),
        (["assortment-item"], "Members are items"),
        (["item", "--format", "xlsx"], 'Row 3, "name"'),
    ]:
        with pytest.raises(CommandError, match=message):
            call_command("export", *arguments, "--output", tmp_path / "out")
    assert (tmp_path / "out").read_text() == "kept"
