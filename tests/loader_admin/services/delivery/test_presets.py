"""Each preset against its target's published format, whose rules are written here anew, and back through the guide."""

import csv
import io
import re
from itertools import groupby
from xml.etree import ElementTree

import pytest
from django.core.management import call_command

from loader_admin.models import SavedExport
from loader_admin.services.delivery.making import make_file, preview_of
from loader_admin.services.processes import actions
from loader_admin.services.rules.exports import definition_of
from tests.loader_admin.transfers import save_export
from tests.loader_admin.web.guided.guide import Guide
from tests.loading import apply, command, configure, finish, issues, load, stored

pytestmark = pytest.mark.usefixtures("any_chunk_size")
PROPERTIES = [
    {"slug": "size", "label": "Size", "type": "string"},
    {"slug": "pictures", "label": "Pictures", "type": "list"},
    {"slug": "cost", "label": "Cost", "type": "number"},
    {"slug": "tags", "label": "Tags", "type": "list"},
]
FEED = """\
family,sku,name,variant,color,size,price,cost,stock,weight,ean,description,pictures,active,tags,brand
TEE,TEE-1,Plain Tee,Small red,Red,S,19,8,4,150 g,4006381333931,Soft & 3 < 4,\
https://example.com/1.jpg|https://example.com/2.jpg|https://example.com/3.jpg,yes,"a, b|c",Loom
TEE,TEE-2,Plain Tee,Large navy,Navy Blue,"L, long",21.505,9,0,160 g,4006381333932,Soft & 3 < 4,https://example.com/2.jpg,no,c,Loom
TEE,TEE-3,Plain Tee,No price,Red,M,,9,1,,,,,yes,,Loom
Cap/1,A-CAP,Cap,Wool,Red,,9,,-2,,,Warm,https://example.com/c.jpg,no,,Loom
Cap/1,Z-CAP,Cap,Linen,Red,,9,,3,,,Cool,,no,,Loom
,JAR,Jar,,Green,,5,,7,1.25 kg,,Glass,https://example.com/j.jpg|javascript:alert(1),,,Kiln
"""
SHOPIFY_COLUMNS = """Handle,Title,Body (HTML),Vendor,Product Category,Type,Tags,Published,Option1 Name,Option1 Value,\
Option2 Name,Option2 Value,Option3 Name,Option3 Value,Variant SKU,Variant Grams,Variant Inventory Tracker,\
Variant Inventory Qty,Variant Inventory Policy,Variant Fulfillment Service,Variant Price,Variant Compare At Price,\
Variant Barcode,Image Src,Image Position,SEO Title,SEO Description,Variant Image,Cost per item,Status"""
WOOCOMMERCE_COLUMNS = (
    r"Type|SKU|GTIN, UPC, EAN, or ISBN|Name|Published|(Short d|D)escription|In stock\?|Stock|Parent|Weight \(kg\)|"
    r"(Length|Width|Height) \(cm\)|(Sale|Regular) price|Categories|Tags|Brands|Images|"
    r"Attribute \d (name|value\(s\)|visible|global)"
)
GOOGLE = "{http://base.google.com/ns/1.0}"


@pytest.fixture
def first_load(products):
    apply(entityTypes=[{"path": "item:product", "properties": PROPERTIES}])
    mappings = {"itemFamilyFederatedId": "family", "optionName": "variant"}
    configure(
        federatedMappings=mappings,
        conditionalColumns=[{"toProperty": "itemOptionFederatedId", "default": "{family} && {sku}"}],
    )
    process = load(FEED)
    assert process.status == "COMPLETED", issues(process)
    return process


@pytest.fixture
def exported(first_load, tmp_path):
    def export(format, **settings):
        save_export(format=format, **settings)
        call_command("deliver", "Shop", "--output", tmp_path / "out", stdout=io.StringIO())
        return (tmp_path / "out").read_bytes()

    return export


def rows_in(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def cells(rows, *headers):
    return [tuple(row[header] for header in headers) for row in rows]


def left_out():
    return preview_of(definition_of(SavedExport.objects.get()), 0).left_out.first


def test_shopify(exported):
    rows = rows_in(exported("shopify"))

    assert set(rows[0]) <= set(SHOPIFY_COLUMNS.split(","))
    products = [list(own) for _, own in groupby(rows, lambda row: row["Handle"])]
    assert len({own[0]["Handle"] for own in products}) == len(products) == 3
    for first, *others in products:
        assert re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", first["Handle"])
        assert first["Title"] and first["Option1 Name"] and first["Status"] in ("active", "draft")
        assert not any(row[header] for row in others for header in ("Title", "Body (HTML)", "Vendor", "Option1 Name"))
        variants = [row for row in (first, *others) if row["Variant SKU"]]
        assert len(set(cells(variants, "Option1 Value", "Option2 Value"))) == len(variants)
        assert all(re.fullmatch(r"\d+\.\d\d", row["Variant Price"]) for row in variants)
        assert set(cells(variants, "Variant Inventory Policy", "Variant Fulfillment Service")) == {("deny", "manual")}

    shown = (
        "Variant SKU",
        "Option1 Name",
        "Option1 Value",
        "Option2 Value",
        "Variant Price",
        "Variant Grams",
        "Status",
    )
    assert cells(rows, *shown, "Variant Inventory Qty", "Image Position") == [
        ("A-CAP", "Variant", "Wool", "", "9.00", "", "draft", "-2", "1"),
        ("Z-CAP", "", "Linen", "", "9.00", "", "", "3", ""),
        ("JAR", "Title", "Default Title", "", "5.00", "1250", "active", "7", "1"),
        ("TEE-1", "Color", "Red", "S", "19.00", "150", "active", "4", "1"),
        ("TEE-2", "", "Navy Blue", "L, long", "21.51", "160", "", "0", "2"),
        ("", "", "", "", "", "", "", "", "3"),
    ]
    assert cells(rows[3:4], "Handle", "Body (HTML)", "Cost per item") == [("tee", "Soft &amp; 3 &lt; 4", "8.00")]
    assert left_out() == [("TEE-3", "No usable value for Variant Price.")]


def test_woocommerce(exported):
    rows = rows_in(exported("woocommerce"))

    assert all(re.fullmatch(WOOCOMMERCE_COLUMNS, header) for header in rows[0])
    parents = {}
    for row in rows:
        assert row["SKU"] and row["Name"] and {row["Published"], row["In stock?"]} <= {"0", "1"}
        values = {row[f"Attribute {n} name"]: re.split(r"(?<!\\), ", row[f"Attribute {n} value(s)"]) for n in (1, 2)}
        if row["Type"] == "variation":
            offered = parents[row["Parent"]]  # which has come before it
            assert all(len(own) == 1 and own[0] in offered[name] for name, own in values.items())
        else:
            parents[row["SKU"]] = values

    assert cells(rows, "Type", "SKU", "Parent", "Regular price", "Weight (kg)", "Published", "In stock?", "Tags") == [
        ("variable", "Cap/1", "", "", "", "0", "1", ""),
        ("variation", "A-CAP", "Cap/1", "9.00", "", "0", "0", ""),
        ("variation", "Z-CAP", "Cap/1", "9.00", "", "0", "1", ""),
        ("simple", "JAR", "", "5.00", "1.25", "1", "1", ""),
        ("variable", "TEE", "", "", "", "1", "1", r"a\, b, c"),
        ("variation", "TEE-1", "TEE", "19.00", "0.15", "1", "1", ""),
        ("variation", "TEE-2", "TEE", "21.51", "0.16", "0", "0", ""),
    ]
    assert (rows[3]["Images"], rows[4]["Attribute 2 value(s)"]) == ("https://example.com/j.jpg", r"S, L\, long")


def test_google(exported):
    columns = {"link": "'https://shop.example.com/p/' + {federatedId}", "condition": "'new'", "custom_label_0": "cost"}
    root = ElementTree.fromstring(exported("google", columns=columns, currency="EUR"))

    assert (root.tag, root.get("version"), root.findtext("channel/link")) == ("rss", "2.0", "https://shop.example.com")
    assert root.findtext("channel/title") and root.findtext("channel/description")
    items = [{one.tag.removeprefix(GOOGLE): one.text for one in item} for item in root.iter("item")]
    for item in items:
        assert item.keys() >= {"id", "title", "description", "link", "image_link", "availability", "price"}
        assert re.fullmatch(r"\d+\.\d\d [A-Z]{3}", item["price"]) and item["condition"] == "new"
    assert [tuple(map(item.get, ("id", "item_group_id", "availability", "price", "gtin"))) for item in items] == [
        ("A-CAP", "Cap/1", "out_of_stock", "9.00 EUR", None),
        ("JAR", None, "in_stock", "5.00 EUR", None),
        ("TEE-1", "TEE", "in_stock", "19.00 EUR", "4006381333931"),
        ("TEE-2", "TEE", "out_of_stock", "21.51 EUR", None),  # its check digit is wrong
    ]
    assert (items[2]["description"], items[2]["shipping_weight"]) == ("Soft & 3 < 4", "0.15 kg")
    assert len(root.findall(f".//{GOOGLE}additional_image_link")) == 2
    assert dict(left_out())["Z-CAP"] == "No usable value for image_link."


def test_google_gets_no_price_without_a_currency(exported):
    assert b"<item>" not in exported("google", columns={"link": "'https://shop.example.com/'"})
    assert "no currency" in dict(left_out())["JAR"]


def test_the_proposals_are_saved_and_give_way_to_what_is_given(exported):
    exported("shopify", columns={"variant price": "asNumber({price}) * 2", "Cost per item": None})
    apply(entityTypes=[{"path": "item:product", "properties": [{"slug": "category", "type": "string"}]}])
    saved = SavedExport.objects.get().definition["columns"]
    assert (saved["Vendor"], saved["Variant Price"], saved["Cost per item"]) == ("brand", "asNumber({price}) * 2", None)
    header = preview_of(definition_of(SavedExport.objects.get()), 0).header
    assert "Type" not in header and "Cost per item" not in header


def test_no_empty_property_is_proposed_and_neither_of_a_net_and_a_gross_price(exported):
    properties = [
        {"slug": "price", "label": "Net price", "type": "number"},
        {"slug": "gross", "label": "Gross price", "type": "number"},
        {"slug": "category", "type": "string"},
    ]
    apply(entityTypes=[{"path": "item:product", "properties": properties}])
    assert save_export(format="shopify").definition["columns"]["Variant Price"] == "price"
    command("edit", "JAR", "gross=6")
    assert rows_in(exported("shopify")) == []
    columns = SavedExport.objects.get().definition["columns"]
    assert columns["Variant Price"] is None and "Type" not in columns


def test_a_filter_leaves_a_variant_with_its_family(exported):
    rows = rows_in(exported("woocommerce", filters={"property": "active", "value": "yes"}))
    assert cells(rows, "SKU", "Name") == [("TEE", "Plain Tee"), ("TEE-1", "Plain Tee - Red, S")]


def test_ids_that_would_share_a_handle_are_not_merged(exported):
    for sku in ("jar", "J AR", "J-AR"):
        assert command("edit", sku, "name=Other jar", "price=1", "--create", "item:product").status == "COMPLETED"
    rows = [row for row in rows_in(exported("shopify")) if "ar" in row["Title"]]
    assert len({row["Handle"] for row in rows}) == len(rows) == 3
    assert "same handle" in dict(left_out())["jar"]


@pytest.mark.parametrize("format", ["shopify", "woocommerce"])
def test_it_loads_back_through_the_guide_with_the_same_products(exported, first_load, client, admin, format):
    def sold():
        items = stored()
        return {
            sku: (
                items[item["parent"] or sku]["name"],
                round(item["price"] + 0.001, 2),
                item.get("stock"),
                item.get("weight"),
            )
            for sku, item in items.items()
            if "price" in item
        }

    def families():
        options = sorted((item["parent"], sku) for sku, item in stored().items() if item["parent"] and "price" in item)
        return sorted(
            skus for _, own in groupby(options, lambda pair: pair[0]) if len(skus := [sku for _, sku in own]) > 1
        )

    content, before = exported(format), (sold(), families())
    finish(actions.undo(first_load, None))
    assert stored() == {}
    client.force_login(admin)
    guide = Guide(client, content, "Shop.csv").open_columns()
    assert guide.questions == []
    assert issues(guide.load(), "error") == []
    assert (sold(), families()) == before


def rows_made(tmp_path, **settings):
    make_file(definition_of(save_export(**settings)), tmp_path / "made")
    return list(csv.DictReader((tmp_path / "made").read_text("utf-8-sig").splitlines()))


def test_a_flag_takes_the_shops_own_words_and_no_others(products, tmp_path):
    load("sku,name,price,segment\nA,Jar,5,archived\nB,Mug,5,Draft\nC,Tee,5,no\nD,Cap,5,perhaps\nE,Pot,5,\n")
    rows = rows_made(tmp_path, format="shopify", columns={"Status": "segment"})
    assert {row["Handle"]: row["Status"] for row in rows} == {
        "a": "archived",
        "b": "draft",
        "c": "draft",
        "e": "active",
    }
    rows = rows_made(tmp_path, format="woocommerce", columns={"Published": "'no'", "In stock?": "'out of stock'"})
    assert {(row["Published"], row["In stock?"]) for row in rows} == {("0", "0")}


def test_a_price_of_zero_is_none(products, tmp_path):
    load("sku,name,price,stock\nA,Jar,5,0\nB,Mug,0,3\n")
    rows = rows_made(tmp_path, format="woocommerce", columns={"Sale price": "stock"})
    assert [(row["SKU"], row["Sale price"]) for row in rows] == [("A", "")]


def test_pictures_without_addresses_are_not_proposed_and_a_dash_starts_a_description(products, tmp_path):
    apply(entityTypes=[{"path": "item:product", "properties": [{"slug": "pictures", "type": "list"}]}])
    load("sku,name,price,pictures,description\nA,Jar,5,/m/h/a.jpg,- soft\n")
    (row,) = rows_made(tmp_path, format="shopify")
    assert "Image Src" not in row
    assert row["Body (HTML)"] == "&#45; soft"


def test_a_variant_is_named_without_its_product(products, tmp_path):
    configure(
        federatedMappings={"itemFamilyFederatedId": "family", "itemOptionFederatedId": "sku", "optionName": "own"}
    )
    load("family,sku,name,own,price\nT,T1,Tee,Tee - S,5\nT,T2,Tee,Tee-M,6\n")
    assert [row["Name"] for row in rows_made(tmp_path, format="woocommerce")] == ["Tee", "Tee - S", "Tee - M"]
