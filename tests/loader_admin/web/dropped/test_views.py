from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.models import Adapter, Feed, LoaderProcess, Status
from loader_admin.services.processes import actions
from tests.loading import apply, configure, finish, issues, load, stored, workbook

GLASS = "Art,Title,Net,Colour\nA1,Jar,4,Red\nA2,Vase,9,Black\n"
CLOTH = "sku;name;Units in Stock;Brand\nC1;Towel;7;Loom\n"
RENAMED = "Art,Title,Net EUR,Colour\nA1,Jar,5,Red\nA2,Vase,9,Black\n"
MAPPINGS = {"Art": "federatedId", "Title": "name", "Net": "price", "Colour": "color"}


def supplier(name, **rules):
    apply(adapters=[{"name": name, "typePath": "item:product", "columnMappings": MAPPINGS, **rules}])
    return configure(name, adapter=name, federatedMappings={"federatedId": None})


@pytest.fixture
def glass(products, client, operator):
    """Two loaders that have each loaded a file: "glass" with an adapter, and "case" without."""
    client.force_login(operator)
    config = supplier("glass")
    load(GLASS, "glass")
    load(CLOTH)
    return config


def drop(client, **files):
    uploads = [
        SimpleUploadedFile(*((f"{name}.csv", text.encode()) if isinstance(text, str) else (f"{name}.xlsx", text)))
        for name, text in files.items()
    ]
    return client.post("/files/drop/", {"files": uploads}, follow=True)


def send(client, page, button="start", value="", **choices):
    """The page's form as it stands, but for the `choices` about its first file."""
    forms = page.context["forms"]
    data = {field.html_name: field.value() for form in forms for field in form}
    data |= {forms[0].add_prefix(name.replace("_", "-")): choice for name, choice in choices.items()}
    return client.post(f"/files/?{page.request['QUERY_STRING']}", data | {button: value}, follow=True)


def matched(page):
    return [form.chosen and form.chosen.config.name for form in page.context["forms"]]


def approve_latest():
    process = finish(LoaderProcess.objects.first())
    actions.approve(process, None)
    return finish(process)


def test_on_an_empty_installation_a_file_leads_to_the_guided_load(client, admin):
    client.force_login(admin)
    assertContains(client.get("/"), "Drop a supplier’s file here")
    page = drop(client, first=GLASS)
    assert page.redirect_chain == [(f"/first-load/{Feed.objects.get().pk}/", 302)]


def test_a_file_goes_to_its_loader_and_waits_for_review(glass, client, operator):
    page = drop(client, anything=GLASS.replace(",4,", ",6,"))
    assert matched(page) == ["glass"]
    send(client, page)
    send(client, page)
    process = finish(glass.processes.first())
    assert (process.status, process.started_by, process.feed.config) == (Status.AWAITING_REVIEW, operator, glass)
    assert (glass.processes.count(), stored()["A1"]["price"]) == (2, 4)


def test_several_files_in_any_format_are_each_matched_and_none_is_lost(glass, client):
    sheet = workbook([["Price list"], [], ["COLOUR", "art", "Net", "Title"], ["Red", "A1", 5, "Jar"]])
    page = drop(client, a=CLOTH, b=sheet, stranger="Part,Torque\nX,4\n", broken=b"PK\x03\x04 cut off")
    assert matched(page) == ["case", "glass", None, None]
    assertContains(page, "No loader knows its headers")
    assertContains(page, "Cannot be read", 1)
    assert [form.feed.filename for form in send(client, page).context["forms"]] == ["broken.xlsx", "stranger.csv"]
    assert LoaderProcess.objects.filter(status=Status.PENDING).count() == 2
    assert [feed.filename for feed in client.get("/").context["waiting"]] == ["stranger.csv", "broken.xlsx"]


def test_a_file_is_not_matched_to_a_loader_none_of_whose_ids_it_has(glass, client):
    assert matched(drop(client, other=GLASS.replace("A1", "Z1").replace("A2", "Z2"))) == [None]
    assert matched(drop(client, more=GLASS.replace("A1", "Z1"))) == ["glass"]


def test_files_dropped_together_go_by_their_names_and_are_listed_oldest_first(glass, client):
    weeks = {f"week {number}": GLASS.replace(",4,", f",{number},") for number in (10, 11, 9)}
    send(client, drop(client, **weeks))
    for process in glass.processes.filter(status=Status.PENDING).order_by("pk"):
        finish(process)
    listed = list(client.get("/processes/", {"status": "AWAITING_REVIEW"}).context["page"])
    assert [process.feed.filename for process in listed] == ["week 9.csv", "week 10.csv", "week 11.csv"]


def test_a_rule_follows_a_renamed_header_that_needs_quotes(glass, client):
    rule = {"op": "set_value", "field": "stock", "value": '{"2026"} * 2'}
    supplier("glass", columnMappings=MAPPINGS | {"2026": "fabricWeight"}, transformRules=[rule])
    load("Art,Title,2026\nA1,Jar,4\n", "glass")
    send(client, drop(client, week="Art,Title,2027\nA1,Jar,5\n"), loader=glass.pk, now_0="2027")
    approve_latest()
    assert stored()["A1"]["stock"] == 10


def test_only_an_administrator_is_led_to_a_new_loader(glass, client, admin):
    assertNotContains(drop(client, stranger="Part,Torque\nX,4\n"), "/first-load/")
    client.force_login(admin)
    assertContains(drop(client, stranger="Part,Torque\nX,4\n"), f"/first-load/{Feed.objects.first().pk}/")


def test_a_file_that_fits_two_loaders_asks_unless_its_name_tells(glass, client):
    other = supplier("Pottery Barn")
    load(GLASS, other.name)
    assert matched(drop(client, pottery_2027=GLASS)) == [other.name]
    page = drop(client, prices=GLASS)
    assertContains(page, "Its headers fit")
    assertContains(send(client, page), "Choose the loader for this file.", status_code=400)
    send(client, page, loader=other.pk)
    assert LoaderProcess.objects.first().config == other


def test_a_renamed_header_is_proposed_and_saved_only_on_start(glass, client):
    page = drop(client, week=RENAMED)
    assertContains(page, "Proposed for a similar name")
    assert Adapter.objects.get().definition["columnMappings"] == MAPPINGS
    send(client, page)
    assert issues(approve_latest()) == []
    assert stored()["A1"]["price"] == 5
    for week in (RENAMED, GLASS):
        assert [(form.chosen.config, form.lost) for form in drop(client, week=week).context["forms"]] == [(glass, [])]
    assert issues(load(GLASS, "glass")) == []


def test_a_proposal_can_be_declined(glass, client):
    send(client, drop(client, week=RENAMED), now_0="")
    assert Adapter.objects.get().definition["columnMappings"] == MAPPINGS
    assert LoaderProcess.objects.first().status == Status.PENDING


def test_a_mapping_that_the_page_did_not_show_is_not_applied(glass, client):
    page = drop(client, week="Art,Label,Cost,Shade\nA1,Jar,5,Red\nA2,Vase,9,Black\n")
    assert matched(page) == [None]
    shown = send(client, page, loader=glass.pk)
    assertContains(shown, "Check them, and start again.", status_code=400)
    assert (LoaderProcess.objects.count(), Adapter.objects.get().definition["columnMappings"]) == (2, MAPPINGS)
    assertContains(send(client, shown, now_0="Cost"), "only one column", status_code=400)
    send(client, shown)
    approve_latest()
    assert stored()["A1"]["price"] == 5


def test_a_rename_that_changes_the_loader_needs_an_administrator(glass, client, admin):
    page = drop(client, week=CLOTH.replace("sku", "SKU no").replace(";7;", ";8;"))
    assertContains(send(client, page), "only an administrator", status_code=400)
    assert (Adapter.objects.count(), Feed.objects.first().config) == (1, None)
    client.force_login(admin)
    send(client, page)
    approve_latest()
    assert stored()["C1"]["stock"] == 8


@pytest.mark.parametrize(("header", "kilograms"), [("Mass", 0.25), ("Net weight (kg)", 250)])
def test_a_renamed_measurement_keeps_its_unit_unless_it_names_another(glass, client, header, kilograms):
    supplier("glass", columnMappings=MAPPINGS | {"Weight (g)": "weight"})
    load("Art,Title,Net,Weight (g)\nA1,Jar,4,100\n", "glass")
    send(client, drop(client, week=f"Art,Title,Net,{header}\nA1,Jar,4,250\n"), now_0=header)
    approve_latest()
    assert stored()["A1"]["weight"]["value"] == kilograms


def test_rules_that_name_the_old_header_follow(glass, client):
    rule = {"op": "set_value", "field": "segment", "value": "Gift", "when": "{Title} === 'Vase' && {Net} > 5"}
    supplier("glass", transformRules=[rule])
    send(client, drop(client, week=RENAMED))
    approve_latest()
    assert [stored()[key].get("segment") for key in ("A1", "A2")] == [None, "Gift"]


def test_a_file_past_the_limit_is_named_and_the_others_are_kept(glass, client, settings):
    settings.LIMITS = replace(settings.LIMITS, csv_bytes=100)
    page = drop(client, large=GLASS * 5, small=CLOTH)
    assertContains(page, "large.csv&quot; was not kept")
    assert matched(page) == ["case"]


def test_only_a_file_without_a_load_can_be_removed(glass, client):
    page = drop(client, week=GLASS)
    feed, loaded = Feed.objects.first(), Feed.objects.last()
    send(client, page, "discard", feed.pk)
    client.post(f"/files/?file={loaded.pk}", {"discard": loaded.pk})
    assert [one.file.storage.exists(one.file.name) for one in (feed, loaded)] == [False, True]
    assert Feed.objects.count() == 2


def test_a_viewer_drops_nothing(glass, client, viewer):
    client.force_login(viewer)
    assertNotContains(client.get("/"), "/files/")
    feeds = Feed.objects.count()
    assertContains(drop(client, week=GLASS), "needs the rights of", status_code=403)
    assert Feed.objects.count() == feeds
