"""What someone has typed or chosen survives other tabs, other clicks and the end of a session."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import serious_faults
from tests.browser.conftest import watched_page
from tests.loading import BASE_SETUP
from tests.serving import CASE_CONFIG

MARKUP = {"op": "math", "field": "price", "operation": "percentage_add", "value": 25}


@pytest.fixture(autouse=True)
def loaded(installation):
    adapter = {"name": "acme", "typePath": "item:product", "transformRules": [MARKUP]}
    installation.apply(**BASE_SETUP, adapters=[adapter], loaderConfigs=[CASE_CONFIG | {"adapter": "acme"}])
    installation.reaches(installation.upload("sku,name,color,price,Marke\nA1,Jar,Midnight,4,Oak\nB2,Mug,Dusk,5,Elm\n"))


def adapter_of(installation):
    return installation.api.get("adapters/").json()["results"][0]


def open_adapter(page, markup):
    page.goto("/adapters/")
    page.get_by_role("link", name="acme").click()
    page.locator("#transform-rules").get_by_label("Value", exact=True).fill(markup)


def save(page):
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()


def test_two_tabs_end_with_the_one_markup_that_is_chosen(page, installation, browser, session):
    open_adapter(page, "20")
    with watched_page(browser, installation, storage_state=session) as other:
        open_adapter(other, "30")
        save(other)
    page.get_by_role("button", name="Save").click()
    rules = page.get_by_role("group", name="You both changed this")
    expect(rules.locator("label")).to_contain_text(["value: 20", "value: 30"])
    assert serious_faults(page) == []
    rules.get_by_label("Yours").check()
    save(page)
    assert [rule["value"] for rule in adapter_of(installation)["transformRules"]] == [20]


@pytest.mark.parametrize("by_preview", [False, True], ids=["at the save", "while typing"])
def test_a_form_outlasts_its_session(page, installation, by_preview):
    open_adapter(page, "20")
    expect(page.locator("#preview")).to_contain_text("2 of 2 rows change")
    page.context.clear_cookies(name="sessionid")
    if by_preview:
        page.get_by_label("Name", exact=True).fill("acme")
    else:
        page.get_by_role("button", name="Save").click()
    dialog = page.get_by_role("dialog", name="Sign in again")
    dialog.get_by_label("Password").fill("wrong")
    dialog.get_by_role("button", name="Continue").click()
    expect(dialog).to_contain_text("do not match")
    assert serious_faults(page) == []
    dialog.get_by_label("Password").fill(installation.password)
    dialog.get_by_role("button", name="Continue").click()
    if by_preview:
        page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert adapter_of(installation)["transformRules"][0]["value"] == 20


def test_a_double_click_creates_once_and_reports_no_failure(page, installation):
    page.goto("/option-sets/new/")
    page.get_by_label("Name", exact=True).fill("Finish")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert installation.api.get("option-sets/", params={"name": "Finish"}).json()["count"] == 1


def test_deciding_one_item_keeps_the_choices_on_the_others(page, installation):
    installation.reaches(installation.upload("sku,name,color,Marke\nA,Jar,Midnight,\nB,Mug,Dusk,\nC,Pot,Gren,Oak\n"))
    page.goto(f"/adapters/{adapter_of(installation)['id']}/inbox/")
    dusk, midnight, column = (page.get_by_role("group", name=name) for name in ("Dusk", "Midnight", "Marke"))
    dusk.get_by_label("Read as").select_option("Navy Blue")
    column.get_by_label("Read as").select_option("origin")
    page.get_by_role("checkbox", name="Dusk").check()
    midnight.get_by_role("button", name="Read as empty").click()
    expect(midnight).to_have_count(0)
    expect(column.get_by_label("Read as")).to_have_value("origin")
    expect(page.get_by_role("checkbox", name="Dusk")).to_be_checked()

    page.get_by_role("checkbox", name="Dusk").uncheck()
    page.get_by_role("button", name="Accept 2 suggestions").click()
    expect(page.get_by_text("Nothing to decide")).to_be_visible()
    saved = adapter_of(installation)
    assert (saved["columnMappings"], saved["valueMappings"]["color"]["Dusk"]) == ({"Marke": "origin"}, "navy")
    assert saved["valueMappings"]["color"]["Gren"] == "green"


def test_switching_to_javascript_shows_what_was_just_typed(page, installation):
    dear = {"toProperty": "segment", "conditions": [{"conditional": "asNumber({price}) > 100", "value": "Dear"}]}
    installation.apply(loaderConfigs=[CASE_CONFIG | {"adapter": "acme", "conditionalColumns": [dear]}])
    page.goto("/loaders/")
    page.get_by_role("link", name="case", exact=True).click()
    page.get_by_role("navigation", name="Loader").get_by_role("link", name="Settings").click()
    condition = page.locator(".builder-condition").first
    for limit in ("250", "300"):
        condition.get_by_role("combobox").first.select_option("all")
        condition.get_by_label("Compared with").fill(limit)
        condition.get_by_role("combobox").first.select_option("code")
        code = condition.get_by_role("textbox", name="JavaScript")
        expect(code).to_have_value(f"asNumber({{price}}) > {limit}")
        code.fill("true")


def test_a_new_loader_is_previewed_on_a_file(page, tmp_path):
    (tmp_path / "new.csv").write_text("code,name\nN1,Pan\nN2,\n")
    page.goto("/loaders/new/")
    page.get_by_label("Try the rules on a file").set_input_files(tmp_path / "new.csv")
    expect(page.locator("#preview")).to_contain_text("Its columns: code, name")
    page.get_by_label("Name", exact=True).fill("Pans")
    page.locator('[name="federatedMappings.0.value"]').fill("code")
    page.locator('[name="federatedMappings.1.value"]').fill("item:product")
    expect(page.locator("#preview")).to_contain_text("A load would stop.")
    expect(page.locator("#preview")).to_contain_text("Row 3")


def test_a_fix_is_saved_after_signing_in_again_even_after_not_now(page, installation):
    failed = installation.upload("sku,name,price\nA1,Jar,ask\nB2,Mug,5\n")
    installation.reaches(failed)
    page.goto(f"/processes/{failed}/")
    page.get_by_label("Where rows have errors").select_option(label="Skip these rows")
    fix = page.get_by_role("button", name="Save and check again")
    page.context.clear_cookies(name="sessionid")
    fix.click()
    page.get_by_role("button", name="Not now").click()
    fix.click()
    page.get_by_label("Password").fill(installation.password)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Approve", exact=True)).to_be_visible()

    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Failed")


def test_signing_out_of_an_ended_session_asks_for_no_password(page):
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("banner").get_by_text("admin", exact=True).click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in", exact=True)).to_be_visible()


def test_a_form_of_the_users_pages_outlasts_its_session(page, installation):
    page.goto("/admin/users/new/")
    page.get_by_label("User name", exact=True).fill("olga")
    for field in ("password1", "password2"):
        page.locator(f"[name={field}]").fill("a long passphrase")
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Save", exact=True).click()
    dialog = page.get_by_role("dialog", name="Sign in again")
    dialog.get_by_label("Password").fill(installation.password)
    dialog.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("is saved")).to_contain_text("olga")
