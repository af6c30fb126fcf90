from pipeline.suggest.dropped.renames import Remapping
from tests.pipeline.steps.normalize.support import context_for


def rules_naming(name):
    return [
        {"op": "set_value", "field": "stock", "value": f"{{{name}}} * {{{name}}}", "when": f"{{{name}}} > {{Other}}"},
        {"op": "concatenate", "field": "brand", "fields": ["Other", name]},
        {"op": "append", "field": name, "value": "{Net}"},
    ]


def test_an_adapters_rules_name_what_both_headers_become_and_keep_their_literal_texts():
    context = context_for(columnMappings={"Net": "price"}, transformRules=rules_naming("Net"))
    adapter = Remapping(context, {"Net": "Net EUR"}).adapter()
    assert adapter.column_mappings == {"Net": "price", "Net EUR": "price"}
    assert adapter.transform_rules == context_for(transformRules=rules_naming("price")).rules.transform_rules


def test_a_loaders_conditional_columns_follow():
    columns = [{"toProperty": "stock", "fromProperty": "Net", "conditions": [{"conditional": "{Net} > 1", "value": 1}]}]
    context = context_for({"conditionalColumns": columns}, columnMappings={"Net": "price"})
    (column,) = Remapping(context, {"Net": "Net EUR"}).config(context.config).conditional_columns
    assert (column.from_property, column.conditions[0].conditional) == ("price", "{price} > 1")
