import json

import pytest
from django.urls import reverse

from loader_admin.models import Adapter, LoaderConfig
from tests.loader_admin.definitions import SHOP, apply
from tests.loader_admin.pages import Page, fields

EVERY_KEY = """
adapters:
  - name: Acme
    typePath: item:product
    source: {delimiter: tab}
    keepHtml: true
    columnMappings: {Marke: brand}
    ignoredColumns: [Notiz]
    booleans: {truthy: [x], falsy: ["0"]}
    dateFormat: d.m.Y
    valueMappings: {wood: {Eiche: oak, "-": null, "1": "1", "2": 2, "3": ""}, brand: {}}
    transformRules:
      - {op: append, field: brand, value: " & Co "}
      - {op: concatenate, field: name, fields: [brand, wood], separator: ""}
      - {op: find_replace, field: name, find: "  ", replace: " "}
      - {op: set_value, field: note, value: null}
      - {op: math, field: width, operation: multiply, value: 2.0, when: "{width} > 1"}
      - {op: conditional, field: big, conditions: [{conditional: "{width} > 9", value: true}], default: false}
    defaults: {width: 0}
    textCase: keep
    keepWords: []
loaderConfigs: [{name: Weekly, loadType: ITEM, adapter: Acme}]
"""


@pytest.fixture
def adapter(client, operator):
    client.force_login(operator)
    apply(SHOP)
    apply(EVERY_KEY)
    return Adapter.objects.get()


def url(name, *adapters):
    return reverse(f"adapter-{name}", args=[adapter.pk for adapter in adapters])


@pytest.mark.parametrize("editor", ["edit", "yaml"])
def test_saving_an_untouched_editor_changes_nothing(client, adapter, editor):
    response = client.post(url(editor, adapter), fields(client, url(editor, adapter)), follow=True)
    assert "Nothing has changed." in response.text
    assert json.dumps(Adapter.objects.get().definition) == json.dumps(adapter.definition)


def test_a_new_adapter_needs_a_free_name_and_a_type(client, adapter):
    form = fields(client, url("new"))
    assert set(Page(client.post(url("new"), form)).errors) == {"name", "typePath"}
    form["typePath"] = "item"
    assert "already" in Page(client.post(url("new"), form | {"name": "Acme"})).errors["name"]
    client.post(url("new"), form | {"name": "Bolt"})
    assert Adapter.objects.get(name="Bolt").definition == {"name": "Bolt", "typePath": "item"}


def test_a_faulty_rule_is_refused_beside_its_field(client, adapter):
    form = fields(client, url("edit", adapter)) | {"transformRules.4.value": "two"}
    response = client.post(url("edit", adapter), form)
    assert list(Page(response).errors) == ["transformRules.4.value"]
    assert 'id="rule-6"' in response.text


@pytest.mark.parametrize(("editor", "key"), [("edit", "valueMappings.0.value.0.key"), ("yaml", "yaml")])
def test_saving_over_anothers_change_gives_a_notice_and_keeps_both(client, adapter, editor, key):
    mine = fields(client, url(editor, adapter))
    mine[key] = mine[key].replace("Eiche", "Eichenholz")
    theirs = {"valueMappings.0.value.9.key": "Stahl", "valueMappings.0.value.9.value": "steel"}
    client.post(url("edit", adapter), fields(client, url("edit", adapter)) | theirs)

    response = client.post(url(editor, adapter), mine)
    assert "The value mappings of &quot;wood&quot;: &quot;Stahl&quot;" in response.text
    client.post(url("conflict", adapter), Page(response, 409).fields)
    assert set(Adapter.objects.get().definition["valueMappings"]["wood"]) == {"Eichenholz", "Stahl", *"-123"}


def test_two_edits_of_the_transform_rules_are_not_mixed(client, adapter):
    form = fields(client, url("edit", adapter))
    client.post(url("edit", adapter), form | {"transformRules.4.value": "30"})
    response = client.post(url("edit", adapter), form | {"transformRules.4.value": "20"})
    assert "You both changed this" in response.text

    client.post(url("conflict", adapter), Page(response, 409).fields | {"keep-0": "mine"})
    for number, value in {2: 30, 3: 20}.items():
        rules = adapter.versions.get(number=number).definition["transformRules"]
        assert [rule["value"] for rule in rules if rule["op"] == "math"] == [value]


def test_versions_say_who_changed_what_and_can_be_restored(client, adapter, viewer):
    client.post(url("edit", adapter), fields(client, url("edit", adapter)) | {"columnMappings.0.value": "name"})
    text = client.get(url("versions", adapter)).text
    assert "Changed the mapping for &quot;Marke&quot; from &quot;brand&quot; to &quot;name&quot;." in text
    assert "operator, " in text
    assert "Created the adapter." in text

    first = reverse("adapter-version", args=[adapter.pk, 1])
    assert first in text
    assert "Restore this version" in client.get(first).text
    assert "Version 1 is restored." in client.post(first, {"version": 2}, follow=True).text
    assert Adapter.objects.get().definition == adapter.definition
    client.force_login(viewer)
    assert "Restore this version" not in client.get(reverse("adapter-version", args=[adapter.pk, 2])).text


def test_duplicate_export_and_delete(client, adapter):
    assert "Weekly" in client.get(url("list")).text
    assert "Marke: brand" in client.get(url("export", adapter)).text
    client.post(url("duplicate", adapter))
    assert Adapter.objects.get(name="Acme (copy)").definition == adapter.definition | {"name": "Acme (copy)"}
    assert "while a loader uses it" in client.post(url("delete", adapter), follow=True).text
    LoaderConfig.objects.all().delete()
    client.post(url("delete", adapter))
    assert Adapter.objects.get().name == "Acme (copy)"


def test_viewers_read_but_do_not_edit(client, adapter, viewer):
    client.force_login(viewer)
    assert "<fieldset disabled>" in client.get(url("edit", adapter)).text
    for name in ("edit", "yaml", "duplicate", "delete"):
        assert client.post(url(name, adapter)).status_code == 403
