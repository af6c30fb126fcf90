import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from loader_admin.models import LoaderConfig, LoaderProcess, Project
from tests.loader_admin.definitions import SHOP, apply
from tests.loader_admin.pages import Page, fields

EVERY_KEY = r"""
adapters: [{name: Acme, typePath: item}]
loaderConfigs:
  - name: Everything
    loadType: [ITEM, PROJECT_ITEM, ASSORTMENT]
    federatedMappings: {federatedId: SKU, a.b: "007", items: "", note: "\nTwo\nlines", "12": '"<b>"'}
    propertiesToRemove: [Cost, "12"]
    conditionalColumns:
      - toProperty: code
        fromProperty: SKU
        conditions:
          - {conditional: "{a} > 1", value: 007}
          - {conditional: "true", value: "12"}
          - {conditional: "{a} > 2 &&\n{b}", value: 2.0}
          - {conditional: "1", value: '"item:{kind}"'}
          - {conditional: "2", value: "true"}
          - {conditional: "3", value: null}
          - {conditional: "4", value: ""}
        default: false
      - {toProperty: stock, default: 0}
    source:
      {encoding: cp1252, delimiter: tab, headerRow: 3, sheet: "2026", decimalSeparator: ",", dateOrder: DMY,
       units: {Width: cm}, currency: EUR, emptyValues: [n/a, "null"]}
    adapter: Acme
    preprocessor: {endpoint: "http://127.0.0.1:8111/clean"}
    onRowError: skipCell
    duplicates: merge
    emptyCells: keep
    idPrefix: "ac "
    workspaceIdentifier: fall
    assortmentSplit: {fieldToSplitOn: market, values: [{value: 1, assortmentId: fall-eu}]}
    partialAssortmentUpdate: true
    assortmentItemDropField: drop
    guards: {maxDeletePercent: 0, maxChangePercent: {price: 30}, maxClearPercent: 12.5}
"""
MINIMAL = {"name": "Acme", "loadType": "ITEM"}


@pytest.fixture
def config(client, admin):
    client.force_login(admin)
    apply(SHOP)
    return LoaderConfig.objects.get()


def url(name, *args):
    return reverse(f"config-{name}", args=[getattr(arg, "pk", arg) for arg in args])


def stored(config):
    return LoaderConfig.objects.get(pk=config.pk).definition


def import_text(client, text, **data):
    return client.post(url("import"), {"file": SimpleUploadedFile("a.yaml", text.encode()), **data}, follow=True)


@pytest.mark.parametrize("editor", ["edit", "yaml"])
@pytest.mark.parametrize("name", ["Autumn", "Everything"])
def test_saving_an_untouched_editor_changes_nothing(client, config, editor, name):
    apply(EVERY_KEY)
    config = LoaderConfig.objects.get(name=name)
    response = client.post(url(editor, config), fields(client, url(editor, config)), follow=True)
    assert "Nothing has changed." in response.text
    assert json.dumps(stored(config)) == json.dumps(config.definition)


def test_a_new_loader_asks_for_the_id_and_the_type(client, config, admin):
    form = fields(client, url("new")) | {"name": "Acme"}
    assert set(Page(client.post(url("new"), form)).errors) == {"federatedMappings.0.value", "federatedMappings.1.value"}

    form |= {"federatedMappings.0.value": "SKU", "federatedMappings.1.value": "item:product"}
    response = client.post(url("new"), form)
    made = LoaderConfig.objects.get(name="Acme")
    assert response.url == url("edit", made)
    assert made.definition == {
        "name": "Acme",
        "loadType": ["ITEM"],
        "federatedMappings": {"federatedId": "SKU", "typePath": "item:product"},
    }
    assert made.versions.get().author == admin


def test_rows_keep_the_posted_order_and_blank_ones_go(client, config):
    rows = {"propertiesToRemove.9": "b", "propertiesToRemove.5": "", "propertiesToRemove.1": "a"}
    client.post(url("edit", config), MINIMAL | rows | {"version": 1, "conditionalColumns.3.toProperty": ""})
    assert stored(config) == {"name": "Acme", "loadType": ["ITEM"], "propertiesToRemove": ["b", "a"]}


def test_a_loader_may_have_a_mapping_for_each_of_600_columns(client, config):
    rows = {f"federatedMappings.{row}.{part}": f"c{row}" for row in range(600) for part in ("key", "value")}
    client.post(url("new"), MINIMAL | rows)
    assert len(LoaderConfig.objects.get(name="Acme").definition["federatedMappings"]) == 600


@pytest.mark.parametrize(
    ("posted", "place", "message"),
    [
        ({"name": ""}, "name", "needs a value"),
        ({"name": "Autumn"}, "name", "already a loader"),
        ({"loadType": "SOCKS"}, "loadType", "should be"),
        ({"loadType": "ITEM PROJECT_ITEM"}, "workspaceIdentifier", "Name the project"),
        ({"workspaceIdentifier": "gone\0"}, "workspaceIdentifier", "no project"),
        ({"source.headerRow": "first"}, "source.headerRow", "integer"),
        ({"source.encoding": "klingon"}, "source.encoding", "not a text encoding"),
        ({"federatedMappings.4.value": "SKU"}, "federatedMappings.4.key", "Fill this in"),
        (
            {f"federatedMappings.{row}.{part}": "a" for row in (0, 1) for part in ("key", "value")},
            "federatedMappings.1.key",
            "listed twice",
        ),
        (
            {"guards.maxChangePercent.7.key": "price", "guards.maxChangePercent.7.value": "-1"},
            "guards.maxChangePercent.7.value",
            "greater than",
        ),
        ({"conditionalColumns.0.toProperty": "a"}, "conditionalColumns.0.default", "Give a column"),
        (
            {
                "conditionalColumns.0.toProperty": "",
                "conditionalColumns.8.toProperty": "a",
                "conditionalColumns.8.conditions.3.conditional": "{a} >",
            },
            "conditionalColumns.8.conditions.3.conditional",
            "JavaScript",
        ),
        (
            {
                "assortmentSplit.fieldToSplitOn": "market",
                "assortmentSplit.values.0.value": "eu",
                "assortmentSplit.values.0.assortmentIdentifier": "fall-eu",
            },
            "assortmentSplit.fieldToSplitOn",
            "needs ASSORTMENT",
        ),
    ],
)
def test_an_error_is_beside_its_field_and_the_input_stays(client, config, posted, place, message):
    page = Page(client.post(url("new"), MINIMAL | posted))
    assert list(page.errors) == [place]
    assert message in page.errors[place]
    assert posted.items() <= page.fields.items()
    assert LoaderConfig.objects.count() == 1


@pytest.mark.parametrize("name", ["", "..", "source", "name.0", "a." * 400, "federatedMappings.items", "version"])
def test_odd_fields_are_survived(client, config, name):
    response = client.post(url("edit", config), {"loadType": "ITEM", "version": 1, name: "9" * 5000})
    assert "name" in Page(response).errors


def test_the_form_suggests_the_schema_and_the_last_headers_read(client, config):
    for headers in (["Old"], ["items", "Art. <No>"], []):
        LoaderProcess.objects.create(config=config, headers=headers)
    text = client.get(url("edit", config)).text
    assert '<option value="Art. &lt;No&gt;">' in text
    assert '<option value="Old">' not in text
    assert '<option value="brand">Brand<' in text
    assert '<option value="item:product">Goods<' in text


@pytest.mark.parametrize(
    ("text", "message"),
    [("name: a\nloadType: [ITEM\n", "Line 3"), ("name: a\nloadType: ITEM\nsorce: {}", "sorce: "), ("", "set of keys")],
)
def test_bad_yaml_is_explained_and_kept(client, config, text, message):
    response = client.post(url("yaml", config), {"yaml": text, "version": 1})
    assert message in response.text
    assert Page(response).fields["yaml"] == text.replace("\n", "\r\n")
    assert stored(config) == config.definition


@pytest.mark.parametrize(("editor", "key"), [("edit", "name"), ("yaml", "yaml")])
def test_saving_over_anothers_change_gives_a_notice_and_loses_nothing(client, config, editor, key):
    mine = fields(client, url(editor, config))
    mine[key] = mine[key].replace("Autumn", "Winter")
    client.post(url("edit", config), fields(client, url("edit", config)) | {"idPrefix": "theirs-"})

    response = client.post(url(editor, config), mine)
    assert "admin saved another version" in response.text
    assert "The id prefix" in response.text
    assert stored(config)["name"] == "Autumn"

    client.post(url("conflict", config), Page(response, 409).fields)
    assert (stored(config)["name"], stored(config)["idPrefix"]) == ("Winter", "theirs-")


def test_versions_say_what_changed_and_can_be_restored(client, config):
    client.post(url("yaml", config), {"yaml": "{name: Winter, loadType: ITEM}", "version": 1})
    text = client.get(url("versions", config), {"page": "x"}).text
    assert "Changed the name from &quot;Autumn&quot; to &quot;Winter&quot;." in text
    assert "admin, " in text
    assert "Created the loader." in text
    assert "name: Autumn" in client.get(url("version", config, 1)).text

    client.post(url("version", config, 1), {"version": 2})
    assert stored(config) == config.definition
    assert config.versions.count() == 3


def test_a_version_whose_project_is_gone_is_not_restored(client, config):
    project = Project.objects.create(identifier="old", name="Old")
    client.post(url("edit", config), MINIMAL | {"version": 1, "workspaceIdentifier": "old"})
    client.post(url("edit", config), MINIMAL | {"version": 2})
    project.delete()
    assert "There is no project" in client.post(url("version", config, 2), {"version": 3}).text
    assert config.versions.count() == 3


def test_duplicate(client, config):
    response = client.post(url("duplicate", config))
    copy = LoaderConfig.objects.get(name="Autumn (copy)")
    assert response.url == url("edit", copy)
    assert copy.definition == config.definition | {"name": copy.name}


def test_export_delete_and_import(client, config):
    exported = client.get(url("export", config))
    assert exported["Content-Disposition"] == 'attachment; filename="autumn.yaml"'
    assert "No suppliers yet" in client.post(url("delete", config), follow=True).text
    assert "Items, into assortments" in import_text(client, exported.text).text
    assert LoaderConfig.objects.get().definition == config.definition


def test_import_replaces_only_on_request(client, config):
    text = '{"name": "Autumn", "loadType": ["COLOR"]}'
    assert "You already have" in Page(import_text(client, text)).errors["file"]
    assert stored(config) == config.definition
    import_text(client, text, replace="on")
    assert stored(config) == json.loads(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("SKU,Name\n1,Chair", "holds no loader"),
        ("a: \0", "Line 1"),
        ("projects: [{identifier: a}]", "no loaders"),
        ("name: a", "loadType: This needs a value"),
        ("loaderConfigs: [{name: a, loadType: ITEM}, {name: b, loadType: ITEM, workspaceIdentifier: x}]", "no project"),
    ],
)
def test_a_bad_import_changes_nothing(client, config, text, message):
    assert message in Page(import_text(client, text)).errors["file"]
    assert LoaderConfig.objects.count() == 1


@pytest.mark.parametrize("role", ["viewer", "operator"])
def test_others_read_but_do_not_edit(client, config, request, role):
    client.force_login(request.getfixturevalue(role))
    editors = [url("edit", config), url("yaml", config), url("version", config, 1)]
    for address in [*editors, url("list"), url("versions", config), url("export", config)]:
        assert client.get(address).status_code == 200
    for address in [*editors, url("new"), url("import"), url("duplicate", config), url("delete", config)]:
        assert client.post(address, MINIMAL).status_code == 403
    text = client.get(url("edit", config)).text
    assert "<fieldset disabled>" in text
    assert url("delete", config) not in text


def test_a_get_neither_deletes_nor_duplicates(client, config):
    assert {client.get(url(name, config)).status_code for name in ("delete", "duplicate")} == {405}


def test_missing_loaders_and_versions_are_not_found(client, config):
    addresses = [url(name, 10**30) for name in ("edit", "yaml", "versions", "export")]
    for address in [*addresses, url("version", config, 10**30), url("version", 10**30, 1)]:
        assert client.get(address).status_code == 404


def test_a_new_guard_must_name_a_number(client, config):
    guard = {"guards.maxChangePercent.0.key": "colour", "guards.maxChangePercent.0.value": "30"}
    page = Page(client.post(url("edit", config), fields(client, url("edit", config)) | guard))
    assert "is not a number or a measurement" in page.errors["guards.maxChangePercent.0.key"]
