"""The cell trace, and the preview beside an editor."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import serious_faults
from tests.loading import BASE_SETUP
from tests.serving import CASE_CONFIG

RULE = {"op": "math", "field": "width", "operation": "add", "value": 5}


@pytest.fixture(autouse=True)
def loaded(page, installation):
    adapter = {"name": "acme", "typePath": "item:product", "columnMappings": {"W": "width"}, "transformRules": [RULE]}
    installation.apply(**BASE_SETUP, adapters=[adapter], loaderConfigs=[CASE_CONFIG | {"adapter": "acme"}])
    installation.reaches(installation.upload("sku,name,W,price\nA1,Jar,<b>2 INCH</b>,4\nB2,Vase,30 cm,250\n"))


def test_a_value_is_traced_to_its_file_and_its_rule_is_opened(page):
    page.goto("/catalog/")
    page.get_by_role("link", name="A1", exact=True).click()
    page.get_by_role("region", name="Values").get_by_text("55.8 mm").click()
    panel = page.get_by_role("dialog", name="Width, row 2")
    expect(panel.locator(".trace-value")).to_have_text(["<b>2 INCH</b>", "2 INCH", "2 in", "50.8 mm", "55.8 mm"])
    assert serious_faults(page) == []
    panel.get_by_text("Rule 1 adds 5.").get_by_role("link").click()
    expect(page.locator("li:has(:target)").get_by_label("Value", exact=True)).to_have_value("5")


def test_a_built_condition_is_previewed_checked_and_saved(page):
    page.goto("/loaders/")
    page.get_by_role("link", name="case", exact=True).click()
    page.get_by_role("navigation", name="Loader").get_by_role("link", name="Settings").click()
    preview = page.get_by_role("complementary", name="Preview")
    expect(preview).to_contain_text("Vase")
    page.get_by_role("heading", name="Conditional columns").click()
    page.get_by_role("button", name="Add a conditional column").click()
    page.get_by_label("Property to set").fill("segment")
    page.get_by_role("button", name="Add a condition", exact=True).click()
    condition = page.get_by_role("group", name="If", exact=True)
    condition.get_by_label("Column").fill("price")
    condition.get_by_label("Comparison", exact=True).select_option(label="is more than")
    condition.get_by_label("Compared with").fill("100")
    page.get_by_role("group", name="Then").get_by_label("Text or number", exact=True).fill("Premium")
    expect(preview.locator("td.is-changed")).to_contain_text(["Premium"])
    expect(condition.locator("[data-written]")).to_have_text("asNumber({price}) > 100")
    assert serious_faults(page) == []

    preview.get_by_role("button", name="Check the whole file").click()
    expect(preview).to_contain_text("1 cell in 1 row changes in the whole file.")
    with page.expect_download() as download:
        preview.get_by_role("button", name="Download every changed cell").click()
    assert download.value.path().read_text().splitlines()[1:] == ["3,segment,,Premium"]

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved as version 2.")).to_be_visible()
    expect(condition.get_by_label("Compared with")).to_have_value("100")


def test_someone_s_own_javascript_outlasts_a_look_at_another_mode(page, installation):
    own = {"toProperty": "segment", "default": "{name}.slice(0, 1)"}
    installation.apply(loaderConfigs=[CASE_CONFIG | {"adapter": "acme", "conditionalColumns": [own]}])
    page.goto("/loaders/")
    page.get_by_role("link", name="case", exact=True).click()
    page.get_by_role("navigation", name="Loader").get_by_role("link", name="Settings").click()
    otherwise = page.get_by_role("group", name="Otherwise")
    otherwise.get_by_role("combobox").first.select_option("empty")
    expect(page.locator("#preview")).to_contain_text("2 of 2 rows change.")
    otherwise.get_by_role("combobox").first.select_option("code")
    expect(otherwise.get_by_role("textbox", name="JavaScript")).to_have_value(own["default"])
