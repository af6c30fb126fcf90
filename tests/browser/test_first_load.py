from playwright.sync_api import expect

from tests.browser.axe import serious_faults

WEEK_1 = """Item no;Product name;Net price;Height;Material;Weight
00420;Floor lamp;1.299,00;37 INCH;Oak;5,5
00421;Desk lamp;59,90;16 INCH;Steel;1,2
00422;Wall lamp;80,00;12 INCH;Oak;0,8
00423;Reading lamp;120,00;20 INCH;Steel;2
"""


def drop(page, installation, **files):
    page.goto("/")
    page.locator("[type=file]").set_input_files([installation.write(f"{name}.csv", files[name]) for name in files])


def approve(page):
    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.locator("#status")).to_have_text("Completed")


def lamp(installation):
    return installation.api.get("entities/").json()["results"][0]


def test_from_an_empty_installation_through_three_weeks(page, installation):
    drop(page, installation, Lumen=WEEK_1)
    expect(page.get_by_text("4 rows and 6 columns")).to_be_visible()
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
        "netPrice": 1299,
        "height": {"value": 37, "unit": "in"},
        "material": "oak",
        "weight": {"value": 5.5, "unit": "kg"},
    }

    # Three clicks: the file, Start and Approve.
    drop(page, installation, week2=WEEK_1.replace("1.299", "1.199"))
    page.get_by_role("button", name="Start the load").click()
    approve(page)
    assert lamp(installation)["properties"]["netPrice"] == 1199

    drop(page, installation, week3=WEEK_1.replace("Net price", "Net price EUR").replace("Oak;5", "Brass;5"))
    expect(page.get_by_role("combobox", name="Net price")).to_have_value("Net price EUR")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Start the load").click()
    page.get_by_role("link", name="See and fix it").click()
    fix = page.get_by_role("form", name="Approve these values")
    expect(fix).to_be_visible()
    expect(page.get_by_text("Looking for fixes")).to_have_count(0)
    assert serious_faults(page) == []
    with page.expect_navigation():
        fix.get_by_role("button").click()
    approve(page)
    assert lamp(installation)["properties"].items() >= {("netPrice", 1299), ("material", "brass")}
