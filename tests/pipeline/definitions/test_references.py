import pytest

from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Reference, Use, names_in, references

LOADER = LoaderDefinition.parse(
    {
        "name": "Weekly",
        "loadType": ["ITEM", "ASSORTMENT"],
        "adapter": "Acme",
        "federatedMappings": {"federatedId": "SKU"},
        "propertiesToRemove": ["Note"],
        "conditionalColumns": [
            {
                "toProperty": "tier",
                "fromProperty": "Class",
                "conditions": [{"conditional": "{price} > 9", "value": "{brand} + '!'"}],
                "default": "basic",
            }
        ],
        "source": {"units": {"Width": "cm"}},
        "workspaceIdentifier": "fall",
        "assortmentSplit": {"fieldToSplitOn": "market", "values": [{"value": "eu", "assortmentIdentifier": "fall-eu"}]},
        "assortmentItemDropField": "Gone",
        "guards": {"maxChangePercent": {"price": 10}},
    }
)
ADAPTER = AdapterDefinition.parse(
    {
        "name": "Acme",
        "typePath": "item:product",
        "columnMappings": {"Marke": "brand"},
        "ignoredColumns": ["Notiz"],
        "valueMappings": {"wood": {"Mix": ["oak", "steel"], "-": None, "?": "(keep stored)"}},
        "transformRules": [
            {"op": "concatenate", "field": "name", "fields": ["brand", "wood"], "when": "{size} > 1"},
            {"op": "copy", "field": "depth", "from": "width"},
            {"op": "set_value", "field": "finish", "value": "matt"},
            {"op": "append", "field": "name", "value": "{not a column}"},
        ],
        "defaults": {"color": "white"},
    }
)


@pytest.mark.parametrize(
    ("use", "in_loader", "in_adapter"),
    [
        (Use.MAPPED_FROM, ["SKU"], ["Marke"]),
        (Use.MAPPED_TO, ["federatedId"], ["brand"]),
        (Use.COPIED, ["Class"], ["width"]),
        (Use.COMBINED, ["brand"], ["brand", "wood"]),
        (Use.TESTED, ["price"], ["size"]),
        (Use.COMPUTED, ["tier"], ["name", "depth", "finish", "name"]),
        (Use.REMOVED, ["Note"], ["Notiz"]),
        (Use.STEERING, ["market", "Gone"], []),
        (Use.CONFIGURED, ["Width", "price"], ["wood", "color"]),
        (Use.OPTION, ["basic", "eu"], ["matt", "white", "oak", "steel"]),
        (Use.TYPE, [], ["item:product"]),
        (Use.ADAPTER | Use.PROJECT | Use.ASSORTMENT, ["Acme", "fall", "fall-eu"], []),
    ],
)
def test_each_name_has_its_use(use, in_loader, in_adapter):
    assert names_in(LOADER, use) == in_loader
    assert names_in(ADAPTER, use) == in_adapter


def test_a_reference_says_where_it_stands_and_what_it_fills():
    assert Reference("steel", Use.OPTION, ("valueMappings", "wood", "Mix"), "wood") in references(ADAPTER)
    path = ("conditionalColumns", 0, "conditions", 0, "conditional")
    assert references(LOADER, Use.TESTED) == [Reference("price", Use.TESTED, path, "tier")]


def test_a_missing_adapter_names_nothing():
    assert references(None) == []
