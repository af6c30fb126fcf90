import time

from playwright.sync_api import expect

from tests.browser.axe import serious_faults
from tests.serving import CASE_CONFIG


def test_a_cell_is_corrected_by_keyboard_and_home_asks_when_the_supplier_changes_it(page, installation):
    installation.add_products()
    installation.add_loaders(CASE_CONFIG)
    installation.reaches(installation.upload("sku,name,price\nA,Jar,4\n"))

    page.goto("/catalog/?type=item:product")
    pencil = page.get_by_role("link", name="Correct Price of A")
    pencil.press("Enter")
    field = page.get_by_role("textbox", name="Price")
    expect(field).to_be_focused()
    field.fill("ask")
    field.press("Enter")
    expect(page.locator(".field-error")).to_contain_text("ask")
    assert serious_faults(page) == []
    field.fill("4,75")
    field.press("Enter")
    expect(page.get_by_role("row", name="Jar")).to_contain_text("4.75")
    expect(pencil).to_be_focused()

    installation.reaches(installation.upload("sku,name,price\nA,Jar,5\n"))
    page.goto("/")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Release it: Price of A").click()
    expect(page.get_by_text("Done: Correct A.")).to_be_visible()
    expect(page.locator("#contested")).to_have_count(0)
    assert installation.api.get("entities/").json()["results"][0]["properties"] == {"price": 5}


def test_a_page_that_is_slow_to_come_still_has_its_news(page, installation):
    installation.add_products()
    installation.add_loaders(CASE_CONFIG)
    installation.reaches(installation.upload("sku,name,price\nA,Jar,4\n"))
    installation.run("edit", "A", "price=3")
    installation.reaches(installation.upload("sku,name,price\nA,Jar,5\n"))
    page.goto("/")

    moves = []

    def hold(route):
        moves.append(route.request.url)
        time.sleep(1.5)
        route.continue_()

    page.route(f"{installation.url}/", hold)
    page.get_by_role("button", name="Release it: Price of A").click()
    expect(page.get_by_text("Done: Correct A.")).to_be_visible()
    assert len(moves) == 1
