import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from loader_admin.models import Adapter, LoaderConfig
from tests.loader_admin.pages import Page, fields
from tests.loading import apply, configure, load, stored

FEED = "sku,name,price\nA,Jar,4.50\nB,Mug,120\nC,Vase,300\n"
DEAR = {
    "conditionalColumns.0.toProperty": "name",
    "build.conditionalColumns.0.conditions.0.conditional.mode": "all",
    "build.conditionalColumns.0.conditions.0.conditional.rows.0.column": "price",
    "build.conditionalColumns.0.conditions.0.conditional.rows.0.operator": "above",
    "build.conditionalColumns.0.conditions.0.conditional.rows.0.value": "100",
    "build.conditionalColumns.0.conditions.0.value.mode": "text",
    "build.conditionalColumns.0.conditions.0.value.text": "<b>{dear}",
}


@pytest.fixture
def ask(client, admin, products):
    client.force_login(admin)

    def ask(changes, editor="config", row=products):
        form = fields(client, reverse(f"{editor}-edit", args=[row.pk]))
        return client.post(reverse(f"{editor}-preview", args=[row.pk]), form | changes)

    return ask


def words(response):
    return " ".join(re.sub("<[^>]+>", "", response.text).split())


def changes(response):
    cells = (cell for column in response.context["sample"].columns for cell in column.cells if cell.changed)
    return {(cell.row, cell.column): (cell.old.text, cell.value.text) for cell in cells}


def test_the_preview_marks_what_the_edit_changes_and_a_load_agrees(client, ask, products):
    load(FEED)
    response = ask(DEAR)
    assert changes(response) == {(3, "name"): ("Mug", "<b>{dear}"), (4, "name"): ("Vase", "<b>{dear}")}
    assert "2 of 3 rows change." in words(response)
    assert "<b>{dear}" not in response.text
    assert "conditionalColumns" not in LoaderConfig.objects.get().definition

    editor = reverse("config-edit", args=[products.pk])
    client.post(editor, fields(client, editor) | DEAR)
    load(FEED)
    assert [entity["name"] for entity in stored().values()] == ["Jar", "<b>{dear}", "<b>{dear}"]
    assert fields(client, editor).items() >= DEAR.items()


def test_columns_may_be_named_like_a_table_s_attributes(ask):
    apply(adapters=[{"name": "acme", "typePath": "item:product"}])
    configure(adapter="acme")
    load("sku,name,height,rows,columns\nA,Jar,1,2,3\n")
    rule = {"transformRules.0.field": "name", "transformRules.0.op": "uppercase"}
    assert "1 of 1 row changes." in words(ask(rule, "adapter", Adapter.objects.get()))


@pytest.mark.parametrize(
    ("column", "value"), [("color", "Navy Blue"), ("Color", "navy"), ("active", "yes"), ("materials", "Oak")]
)
def test_a_value_matches_as_the_catalog_shows_it(ask, column, value):
    load("sku,name,color,active,materials\nA,Jar,Navy Blue,TRUE,Oak|Wool\nB,Mug,Red,FALSE,Wool\n")
    row = "build.conditionalColumns.0.conditions.0.conditional.rows.0"
    edit = DEAR | {f"{row}.column": column, f"{row}.operator": "equals", f"{row}.value": value}
    assert list(changes(ask(edit))) == [(2, "name")]


def test_only_when_needs_a_comparison(ask):
    apply(adapters=[{"name": "acme", "typePath": "item:product"}])
    configure(adapter="acme")
    load(FEED)
    rule = {
        "transformRules.0.field": "name",
        "transformRules.0.op": "uppercase",
        "build.transformRules.0.when.mode": "all",
    }
    assert "Add a comparison" in words(ask(rule, "adapter", Adapter.objects.get()))


def test_the_answer_says_what_each_builder_wrote(ask):
    written = json.loads(re.search('<script id="written"[^>]*>(.*?)</script>', ask(DEAR).text)[1])
    assert written["conditionalColumns.0.conditions.0.conditional"] == "asNumber({price}) > 100"


def test_the_impact_covers_rows_past_the_preview(ask, any_chunk_size, monkeypatch):
    monkeypatch.setattr("loader_admin.web.previews.views.ROWS_TRIED", 1)
    load(FEED)
    assert "No cell changes in the first 1 rows" in words(ask(DEAR))
    assert "2 cells in 2 rows change in the whole file" in words(ask(DEAR | {"show": "impact"}))
    lines = b"".join(ask(DEAR | {"show": "file"}).streaming_content).decode("utf-8-sig").splitlines()
    assert lines == ["Row,Column,Before,After", "3,name,Mug,<b>{dear}", "4,name,Vase,<b>{dear}"]


def test_rows_that_would_get_an_error_are_named(ask):
    load(FEED)
    text = words(ask(DEAR | {"conditionalColumns.0.toProperty": "price", "show": "impact"}))
    assert "2 rows get an error." in text
    assert "Row 3" in text


def test_an_edit_that_mends_a_failed_load_says_so(ask):
    assert load('sku,price\nA,"n.a."\n').status == "FAILED"
    assert "1 row has no error any more." in words(ask({"source.emptyValues.0": "n.a."}))


def test_the_whole_column_decides_a_date_s_order(ask, monkeypatch):
    monkeypatch.setattr("loader_admin.web.previews.views.ROWS_TRIED", 1)
    load("sku,launch\nA,04/05/2026\nB,25/05/2026\n")
    assert changes(ask({"source.emptyValues.0": "04/05/2026"})) == {(2, "launch"): ("2026-05-04", "")}


def test_the_whole_column_decides_the_number_in_a_condition(ask, monkeypatch):
    monkeypatch.setattr("loader_admin.web.previews.views.ROWS_TRIED", 1)
    load('sku,name,cost\nA,Sofa,1.200\nB,Mug,"3,50"\n')
    edit = DEAR | {"build.conditionalColumns.0.conditions.0.conditional.rows.0.column": "cost"}
    assert list(changes(ask(edit))) == [(2, "name")]


def test_a_column_that_is_no_longer_stored_is_shown(ask):
    load(FEED)
    response = ask({"propertiesToRemove.0": "price"})
    assert changes(response)[2, "price"] == ("4.5", "")
    assert "no longer filled" in response.text


def test_another_header_row_is_not_compared(ask):
    load("sku,name\nsku,price\nA,4\n")
    assert "nothing is compared" in words(ask({"source.headerRow": "2"}))


@pytest.mark.parametrize("show", ["", "impact"])
def test_an_edit_that_would_stop_the_load_says_why(ask, show):
    load(FEED)
    text = words(
        ask(DEAR | {"build.conditionalColumns.0.conditions.0.conditional.rows.0.column": "prize", "show": show})
    )
    assert "A load would stop." in text
    assert "prize" in text


def test_an_unfinished_comparison_is_named_and_not_saved(client, ask, products):
    load(FEED)
    value = "build.conditionalColumns.0.conditions.0.conditional.rows.0.value"
    assert "Conditional column 1, condition 1, if, comparison 1, value: Write a number" in words(
        ask(DEAR | {value: "x"})
    )
    editor = reverse("config-edit", args=[products.pk])
    assert "Write a number" in Page(client.post(editor, fields(client, editor) | DEAR | {value: "x"})).errors[value]


def test_an_adapter_s_preview_shows_its_normalized_cells(ask):
    apply(adapters=[{"name": "acme", "typePath": "item:product"}])
    configure(adapter="acme")
    load(FEED)
    rule = {"transformRules.0.field": "name", "transformRules.0.op": "uppercase"}
    assert changes(ask(rule, "adapter", Adapter.objects.get()))[2, "name"] == ("Jar", "JAR")


def test_the_yaml_tab_has_it_too(client, ask, products):
    load(FEED)
    text = fields(client, reverse("config-yaml", args=[products.pk]))["yaml"] + "idPrefix: K-\n"
    response = client.post(reverse("config-preview", args=[products.pk]), {"yaml": text})
    assert changes(response)[2, "federatedId"] == ("A", "K-A")


def test_a_viewer_sees_the_saved_rules_but_runs_no_others(client, viewer, products):
    load(FEED)
    client.force_login(viewer)
    address = reverse("config-preview", args=[products.pk])
    assert "Vase" in client.get(address).text
    assert client.post(address, DEAR).status_code == 403


def test_the_preview_and_the_feeds_page_say_what_would_stop_or_hold_a_load(ask, client):
    load(FEED)
    feed = load("sku,name,price,width\nA,Jar,ask,4\nB,Mug,1,4\nD,,9,5\n").feed
    before = stored()
    for page in (ask({}), client.get(reverse("feed-forecast", args=[feed.pk]))):
        assert re.search("A load would stop. .*Row 2.* not a number.*Row 4.*name.*wait for review.*unit", words(page))
    assert "A load would skip rows." in words(ask({"onRowError": "skip"}))
    assert stored() == before


def test_a_long_file_is_checked_when_asked(ask, monkeypatch):
    monkeypatch.setattr("loader_admin.web.previews.views.MOST_ROWS_UNASKED", 2)
    load(FEED)
    assert "Check the whole file" in words(ask({}))
    assert "Nothing would stop or hold" in words(ask({"show": "impact"}))


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_loader_without_a_feed_is_previewed_on_a_chosen_file(client, admin, products, is_saved):
    client.force_login(admin)
    form = fields(client, reverse("config-edit", args=[products.pk])) | {"name": "Another"}
    url = reverse("config-preview", args=[products.pk] * is_saved)
    first = client.post(url, form | {"file": SimpleUploadedFile("try.csv", FEED.encode())})
    assert "try.csv, 3 rows" in words(first)
    assert "Nothing would stop or hold" in words(first)
    assert "&lt;b&gt;{dear}" in client.post(url, form | DEAR | Page(first).fields).text
    assert (LoaderConfig.objects.count(), products.feeds.count()) == (1, 0)
