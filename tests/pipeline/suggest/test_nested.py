"""Feeds of the usual kinds are proposed, and then loaded, by the general rules alone."""

import json
import re
from pathlib import Path

import pytest

from pipeline.core.limits import Limits
from pipeline.definitions.source import Source
from pipeline.suggest.nested import propose_nested
from pipeline.suggest.records.names import short_name
from tests.pipeline.loads import issues_of, rows_after, rules, run

FEEDS = Path(__file__).parent / "feeds"
TENT = {"name": "Ridge tent, two people", "price": "249", "color": "green", "weight": "1.9 kg"}
MUG = {"name": "Enamel mug", "price": "12.5", "color": "red"}
HAMMER = {"name": "Schlosserhammer", "price": "11.9", "color": "black", "weight": "0.3 kg"}
GOOGLE = {"title": "name", "price": "price", "Color": "color", "Weight": "weight"}
BMECAT = {"net_list price EUR": "price", "Farbe": "color", "Gewicht": "weight"}
# For each file: its id and family, what each label is mapped to, and the values by id.
KINDS = {
    "merchant.rss.xml": ("id", None, GOOGLE, {"TENT-2": TENT, "MUG-1": MUG}),
    "merchant.atom.xml": ("g:id", None, GOOGLE, {"TENT-2": TENT, "MUG-1": MUG}),
    "bmecat12.xml": (
        "SUPPLIER_AID",
        None,
        BMECAT | {"DESCRIPTION_SHORT": "name", "Werkstoff": "materials"},
        {
            "H-300": HAMMER | {"materials": ["steel", "oak"]},
            "Z-180": {"name": "Kombizange", "price": "17", "weight": "0.25 kg"},
        },
    ),
    "bmecat2005.xml": (
        "SUPPLIER_PID",
        None,
        BMECAT | {"description short deu": "name"},
        {"H-300": HAMMER, "Z-180": {"name": "Kombizange", "price": "17"}},
    ),
    "market.yml": (
        "id",
        None,
        {"name": "name", "price": "price", "Цвет": "color", "Вес": "weight", "Размер [EU]": "segment"},
        {
            "101": {"name": "Банка стеклянная", "price": "450", "color": "green", "weight": "0.75 kg", "segment": "M"},
            "102": {"name": "Кружка", "price": "320", "color": "red", "weight": "0.3 kg"},
        },
    ),
    "products.json": (
        "variants.sku",
        "id",
        {"title": "name", "price": "price", "Color": "color", "Size": "segment", "weight": "weight"},
        {
            "TEE-S-R": {"name": "Loom tee", "price": "19", "color": "red", "segment": "S", "weight": "0.185 kg"},
            "TEE-M-B": {"name": "Loom tee", "price": "21", "color": "black", "segment": "M", "weight": "0.2 kg"},
            "CAP-G": {"name": "Loom cap", "price": "12", "color": "green", "weight": "0.09 kg"},
            "TOTE": {"name": "Tote", "price": "9.5", "weight": "0.12 kg"},
        },
    ),
}


@pytest.fixture
def propose(tmp_path):
    def propose(content):
        (path := tmp_path / "feed").write_text(content if isinstance(content, str) else json.dumps(content))
        return propose_nested(path, "feed", Source(), Limits())

    return propose


def first_product_only(text):
    if text.startswith("{"):
        return json.dumps({"products": json.loads(text)["products"][:1]})
    _, second = re.finditer(r"<(item|entry|ARTICLE|PRODUCT|offer)[ >].*?</\1>", text, re.DOTALL)
    return text.replace(second[0], "")


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("cut", [str, first_product_only], ids=["whole", "one product"])
def test_an_adapter_with_the_proposed_names_loads_the_feed(propose, name, cut):
    own_id, family, targets, expected = KINDS[name]
    text = cut((FEEDS / name).read_text())
    proposal = propose(text)
    assert (proposal.id, proposal.family) == (own_id, family)
    by_label = {proposal.label(column): column for column in reversed(proposal.offered(proposal.columns))}
    mappings = {by_label[label]: target for label, target in targets.items()} | {own_id: "sku"}
    ignored = [column for column in proposal.columns if column not in mappings]
    results = run(text, rules({"columnMappings": mappings, "ignoredColumns": ignored}), filename=name)
    assert issues_of(results, "Construct Entities") == []
    rows = {row.pop("federatedId"): row | {"name": row["name"].capitalize()} for row in rows_after(results)}
    wanted = list(expected.items()) if cut is str else list(expected.items())[: 2 if family else 1]
    assert rows == {key: values | {"typePath": "item:product"} for key, values in wanted}


@pytest.mark.parametrize("name", KINDS)
def test_the_feed_is_read_with_the_proposed_columns_before_anything_maps_them(propose, name):
    text = (FEEDS / name).read_text()
    proposal = propose(text)
    rows = rows_after(run(text, proposal.applied(rules({})), through=[], filename=name))
    assert [row[proposal.id] for row in rows] == list(KINDS[name][3])
    assert {column for row in rows for column in row} == set(proposal.columns)
    assert all(re.fullmatch(r"[\d.]+ \w+", rows[0][column]) for column in proposal.measurements)


def test_prices_are_told_apart_and_replace_their_plain_columns(propose):
    proposal = propose((FEEDS / "bmecat12.xml").read_text())
    prices = [label for label in proposal.selectors.values() if "price" in label]
    assert prices == [f"net_list price {code}" for code in ("EUR", "CHF")] + [
        f"net_customer price EUR from {n}" for n in (1, 10)
    ]
    assert "ARTICLE_PRICE_DETAILS.ARTICLE_PRICE.PRICE_AMOUNT" in proposal.replaced


def variants(*skus):
    return [{"id": f"v{sku}", "sku": sku.strip("_")} for sku in skus]


@pytest.mark.parametrize(
    ("records", "own_id", "family"),
    [
        ([{"id": 1, "related": variants("A", "B"), "images": [{"id": 5}]}], "id", None),
        ([{"sku": "K", "items": variants("A", "B")}], "sku", None),
        ([{"id": 1, "variants": variants("A", "_", "__")}], "variants.id", "id"),
        ([{"style": "T", "colors": [{"code": "R", "sizes": variants("A", "B")}]}], "colors.sizes.sku", "style"),
        ([{"id": 1, "products": [{"sku": "A", "name": "Jar"}]}], "products.sku", None),
        ([{"id": 1, "products": [{"id": 2, "variants": variants("A")}]}], "products.variants.sku", "products.id"),
        ({"id": 1, "title": "Tee", "variants": variants("A"), "images": [{"id": 1}, {"id": 2}]}, "variants.sku", "id"),
        ("<c><p id='1'><variants><variant sku='A'/></variants></p></c>", "variants.variant.sku", "id"),
        ([{"title": "Jar"}], None, None),
    ],
)
def test_the_id(propose, records, own_id, family):
    proposal = propose(records)
    assert (proposal.id, proposal.family) == (own_id, family)


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ([{"name": "Size", "options": ["S", "M"]}], [{"name": "Rare", "options": ["x"]}], ["Size", "Rare"]),
        ([{"depot": "North", "qty": 1}], [{"depot": "North", "qty": 2}], ["stock qty North"]),
        ([{"slug": "jars", "word": "Jars"}], [{"slug": "jars", "word": "Jars"}], []),
        ([{"id": 1, "name": "Jars"}], [{"id": 2, "name": "Mugs"}], []),
    ],
)
def test_which_lists_name_their_values(propose, first, second, labels):
    assert list(propose([{"stock": first}] * 500 + [{"stock": second}]).selectors.values()) == labels


def test_a_table_gets_no_proposal(propose):
    assert propose("sku,name\nA,Jar\n") is None


def test_short_names():
    columns = ["g:price", "@id", "ARTICLE_DETAILS.DESCRIPTION_SHORT", "images.width", "images[1].src", "weight.value"]
    assert list(map(short_name, columns)) == ["price", "id", "DESCRIPTION_SHORT", "images width", "images", "weight"]
