"""The way of docs/start/tutorial.md."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.axe import serious_faults
from tests.loading import workbook

FILES = Path(__file__).parents[2] / "examples/tutorial"


def drop(page, name):
    page.goto("/")
    page.locator("[type=file]").set_input_files(FILES / name)


def approve(page):
    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.locator("#status")).to_have_text("Completed")


def lamp(installation):
    return installation.api.get("entities/").json()["results"][0]


def test_from_an_empty_installation_through_three_weeks_to_a_second_supplier(page, installation):
    drop(page, "lumen.csv")
    expect(page.get_by_text("6 rows and 8 columns")).to_be_visible()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Go on to the columns").click()
    page.get_by_role("button", name="1 thing to answer first").click()
    unit = page.get_by_role("group", name="Weight").get_by_label("Unit")
    expect(unit).to_be_focused()
    assert serious_faults(page) == []
    unit.select_option("kg")
    expect(page.get_by_role("group", name="Weight")).to_contain_text("5.5 kg")
    page.get_by_role("button", name="Save and review").click()
    approve(page)
    assert lamp(installation)["federatedId"] == "00420"
    assert lamp(installation)["properties"] == {
        "price": 1299,
        "height": {"value": 188, "unit": "cm"},
        "material": "oak",
        "weight": {"value": 5.5, "unit": "kg"},
        "inStock": True,
        "gtin": "5901234004206",
    }

    # Three clicks: the file, Start and Approve.
    drop(page, "lumen-week-2.csv")
    page.get_by_role("button", name="Start the load").click()
    approve(page)
    assert lamp(installation)["properties"]["price"] == 1199

    drop(page, "lumen-week-3.csv")
    expect(page.get_by_role("combobox", name="Net price")).to_have_value("Net price EUR")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Start the load").click()
    page.get_by_role("link", name="See and fix it").click()
    fix = page.get_by_role("group", name="Approve these values")
    expect(fix).to_be_visible()
    expect(page.get_by_text("Looking for fixes")).to_have_count(0)
    assert serious_faults(page) == []
    with page.expect_navigation():
        page.get_by_role("button", name="Save").click()
    approve(page)
    assert lamp(installation)["properties"].items() >= {("price", 1249), ("material", "brass")}

    drop(page, "nordhandel.csv")
    page.get_by_role("link", name="Set up a new loader from it").click()
    page.get_by_role("button", name="Go on to the columns").click()
    expect(page.get_by_label("Join products that have the same barcode")).to_be_checked()
    page.get_by_role("button", name="Save and review").click()
    expect(page.get_by_role("link", name="New links 2")).to_be_visible()
    approve(page)
    assert installation.api.get("entities/").json()["count"] == 7
    assert (lamp(installation)["name"], lamp(installation)["properties"]["price"]) == ("Floor lamp Arc", 1229)

    page.goto("/catalog/entity/?id=00420")
    page.get_by_role("button", name="Use this Name of Lumen").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Arc floor lamp")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Release the correction of Name").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Floor lamp Arc")


def test_the_layout_is_chosen_and_no_answer_is_lost(page, installation):
    header = ["sku", "name", "weight", "Shelf"]
    sheets = {"Kitchen": [header, ["K1", "Jar", 2, "x1"]], "Garden": [header, ["G1", "Hoe", 3, "x2"]]}
    page.locator("[type=file]").set_input_files({"name": "Kiln.xlsx", "mimeType": "", "buffer": workbook(sheets)})
    expect(page.get_by_text("2 rows and 5 columns")).to_be_visible()
    page.get_by_text("All with such a table").first.click()
    page.get_by_label("Garden").check()
    expect(page.get_by_text("1 row and 4 columns")).to_be_visible()
    page.get_by_label("Supplier").fill("Kiln & Co")
    page.reload()
    page.get_by_role("button", name="Go on to the columns").click()

    label = page.get_by_role("group", name="Shelf").get_by_label("Name")
    with page.expect_response(lambda response: response.status == 204):
        label.fill("Bin")
    page.reload()
    page.get_by_role("group", name="weight").get_by_label("Unit").select_option("kg")
    expect(page.get_by_role("group", name="weight")).to_contain_text("3 kg")
    page.go_back()
    expect(page.get_by_label("Supplier")).to_have_value("Kiln & Co")
    page.get_by_role("button", name="Go on to the columns").click()
    expect(label).to_have_value("Bin")
    page.get_by_role("button", name="Save and review").click()
    approve(page)
    assert lamp(installation)["properties"] == {"weight": {"value": 3, "unit": "kg"}, "bin": "x2"}
