"""A small loaded catalog with every type of property, a family, an assortment and custom entities."""

import json

from tests.loading import BASE_SETUP, apply, issues, load

TYPES = [
    {
        "path": "item:product:kit",
        "label": "Kit",
        "properties": [
            {"slug": "tags", "type": "list"},
            {"slug": "sizes", "type": "size_range"},
            {"slug": "maker", "label": "Maker", "type": "reference", "target": "custom-entity:maker"},
            {"slug": "line", "label": "Line", "type": "string", "level": "family"},
        ],
    },
    {"path": "custom-entity:maker"},
    {"path": "custom-entity:shop"},
    {"path": "assortment-item", "properties": [{"slug": "forecast", "type": "number"}]},
    {"path": "project-item", "properties": [{"slug": "price", "type": "number"}]},
]
CHAIR = {
    "federatedId": "A/1 é&x",
    "name": "Oak <b>Chair</b>",
    "brand": "Ängel 100%",
    "description": "Two\nlines",
    "link": "https://example.com/?a=1&b=2",
    "price": 1.125,
    "stock": 2400,
    "active": False,
    "launch": "2026-04-05",
    "width": "40 cm",
    "weight": "1125 g",
    "color": "navy",
    "materials": ["oak", "oiled"],
    "tags": ["a, b", "javascript:alert(1)"],
    "sizes": ["S", "M"],
    "maker": "M1",
}
FAMILY = {"itemFamilyFederatedId": "F", "name": "Shirt", "line": "Summer"}
ITEMS = [
    CHAIR,
    {"federatedId": "B", "name": "Steel Table", "price": 1.12, "typePath": "item:product", "materials": ["steel"]},
    FAMILY | {"itemOptionFederatedId": "F-1", "optionName": "Red", "price": 5},
    FAMILY | {"itemOptionFederatedId": "F-2", "optionName": "Black", "price": 55},
]


def loader(name, *load_type, **config):
    """One with no mappings, whose files have slugs for headers."""
    apply(loaderConfigs=[{"name": name, "loadType": list(load_type), **config}])


def load_rows(config, rows, type_path="item:product:kit"):
    process = load(json.dumps([{"typePath": type_path} | row for row in rows]), config, "feed.json")
    assert process.status == "COMPLETED", issues(process)
    return process


def stock_catalog():
    apply(**BASE_SETUP)
    apply(
        entityTypes=TYPES,
        projects=[{"identifier": "fall"}],
        assortments=[{"identifier": "eu", "name": "Europe", "project": "fall"}],
    )
    loader("Custom", "CUSTOM_ENTITY")
    loader("Items", "ITEM")
    loader("Members", "ITEM", "ASSORTMENT")
    for kind in ("maker", "shop"):
        load_rows("Custom", [{"federatedId": each, "name": kind} for each in ("M1", "M2")], f"custom-entity:{kind}")
    load_rows("Items", ITEMS)
    load_rows("Members", [{"federatedId": "B", "assortmentId": "eu", "forecast": 7}], "item:product")
