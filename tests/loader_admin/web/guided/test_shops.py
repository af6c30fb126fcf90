"""The exports of Shopify and WooCommerce, with their columns cut down to those that shape the result."""

import pytest

from tests.loader_admin.web.guided.guide import Guide
from tests.loading import issues, load, stored

SHOPIFY = """\
Handle,Title,Vendor,Product Category,Published,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,\
Variant Grams,Variant Price,Image Src,Image Position,Variant Weight Unit
tee,Plain Tee,Loom,Apparel > Tops,true,Size,S,Color,Red,T-1,150,19.00,https://example.com/t1.jpg,1,lb
tee,,,,,,M,,Red,T-2,160,21.00,https://example.com/t2.jpg,2,lb
tee,,,,,,,,,,,,https://example.com/t3.jpg,3,
cap,Cap,Loom,Apparel > Hats,false,Colour,Tan,,,C-1,80,9.00,,,lb
cap,,,,,,Black,,,C-2,80,9.00,,,lb
bag,Bag,Hide,"Bags > Handbags, Wallets & Cases",true,Title,Default Title,,,B-1,400,49.00,https://example.com/b1.jpg,1,lb
bag,,,,,,,,,,,,https://example.com/b2.jpg,2,
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 1 visible
10,variable,,Tee,,"Clothing > Tops, Sale",,Color,"Blue, Red",1
11,variation,tee-blue,Tee - Blue,19,,id:10,Color,Blue,
12,variation,,Tee - Red,21,,id:10,Color,Red,
13,simple,cap,Cap,9,Clothing > Hats,,Material,Wool,1
14,variable,belt,Belt,,Sale,,Size,"80, 90",1
15,variation,belt-80,Belt - 80,30,,belt,Size,80,
"""


def loaded(client, feed, name="Shop"):
    guide = Guide(client, feed, f"{name}.csv").open_columns()
    assert guide.questions == []
    assert issues(guide.load()) == []
    assert load(feed, name).counts["updated"] == 0
    return stored()


@pytest.mark.parametrize("earlier", [None, "sku,name,brand,size,color\nX,Jar,Kiln,L,Green\n"], ids=["first", "second"])
def test_shopify(client, earlier):
    if earlier:
        loaded(client, earlier, "Kiln")
    items = loaded(client, SHOPIFY)
    assert items["tee"] == {
        "name": "Plain Tee",
        "typePath": "item:product",
        "parent": None,
        "brand": "loom",
        "category": ["apparel->-tops"],
        "published": True,
        "pictures": [f"https://example.com/t{number}.jpg" for number in (1, 2, 3)],
    }
    assert (len(items["bag"]["category"]), len(items["bag"]["pictures"])) == (1, 2)
    variants = {
        sku: (item["parent"], item["name"], item.get("size"), item.get("color"), item["price"])
        for sku, item in items.items()
        if item["parent"]
    }
    assert variants == {
        "T-1": ("tee", "S / Red", "s", "red", 19),
        "T-2": ("tee", "M / Red", "m", "red", 21),
        "C-1": ("cap", "Tan", None, "tan", 9),
        "C-2": ("cap", "Black", None, "black", 9),
        "B-1": ("bag", "Bag", None, None, 49),
    }
    assert items["T-1"]["weight"] == {"value": 0.15, "unit": "kg"}


@pytest.mark.parametrize("sku", ["", "T-1"], ids=["missing", "repeated"])
def test_shopify_without_a_sku_for_each_variant(client, sku):
    items = loaded(client, SHOPIFY.replace("T-2", sku))
    assert [sku for sku, item in items.items() if item["parent"] == "tee"] == ["tee / M / Red", "tee / S / Red"]


def test_a_row_with_an_error_still_gives_its_familys_values(client):
    loaded(client, SHOPIFY)
    process = load(
        SHOPIFY + f"hat,Hat,Loom,,true,Size,S,,,{'H' * 300},1,5.00,,,lb\nhat,,,,,,M,,,H-2,1,5.00,,,lb\n", "Shop"
    )
    assert process.counts["skipped"] == 1
    assert (stored()["hat"]["name"], stored()["hat"]["brand"], stored()["H-2"]["parent"]) == ("Hat", "loom", "hat")


def test_woocommerce_that_names_every_parent_by_its_number(client):
    items = loaded(client, WOOCOMMERCE.replace(",,belt,", ",,id:14,"))
    assert (items["id:15"]["parent"], items["id:15"]["sku"]) == ("id:14", "belt-80")


def test_a_line_break_that_a_shop_escapes_is_no_part_of_the_text(client):
    assert (
        loaded(client, "sku,name,description\nA,Jar,Of glass. \\n\\nTwo litres.\n")["A"]["description"]
        == "Of glass. Two litres."
    )


def test_woocommerce(client):
    items = loaded(client, WOOCOMMERCE)
    assert {sku: (item["parent"], item.get("color"), item.get("size")) for sku, item in items.items()} == {
        "id:10": (None, None, None),
        "tee-blue": ("id:10", "blue", None),
        "id:12": ("id:10", "red", None),
        "cap": (None, None, None),
        "belt": (None, None, None),
        "belt-80": ("belt", None, "80"),
    }
    assert items["id:10"]["category"] == ["clothing->-tops", "sale"]
    assert (items["id:10"]["colorChoices"], items["cap"]["material"]) == (["blue", "red"], "wool")
