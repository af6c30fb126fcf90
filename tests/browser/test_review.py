from playwright.sync_api import expect

from tests.loading import BASE_SETUP
from tests.serving import CASE_CONFIG


def test_a_load_is_reviewed_approved_and_undone(page, installation):
    installation.apply(**BASE_SETUP, loaderConfigs=[CASE_CONFIG])
    installation.reaches(installation.upload("sku,name,price\nA1,Jar,4\n"))

    def prices():
        return [entity["properties"]["price"] for entity in installation.api.get("entities/").json()["results"]]

    page.goto("/processes/start/")
    page.locator("[type=file]").set_input_files(installation.write("week.csv", "sku,name,price\nA1,Jar,5\nB2,Mug,6\n"))
    page.get_by_role("button", name="Start the load").click()
    expect(page.get_by_role("heading", name="Review week.csv")).to_be_visible()
    page.get_by_role("link", name="Changed 1").click()
    expect(page.locator("#list del, #list ins")).to_have_text(["4", "5"])
    assert prices() == [4]

    page.get_by_role("button", name="Approve").dblclick()
    expect(page.locator("#status")).to_have_text("Completed")
    expect(page.locator(".alert-danger")).to_have_count(0)
    assert prices() == [5, 6]

    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("dialog")).to_contain_text("deletes 1 entity that it created")
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Everything was taken back")).to_be_visible()
    assert prices() == [4]

    page.get_by_role("link", name="See what changed").click()
    page.get_by_role("link", name="A1", exact=True).click()
    expect(page.locator("#history ins")).to_have_text(["4", "5"])
