from playwright.sync_api import expect

from tests.loading import BASE_SETUP


def test_a_decision_changes_the_feeds_page_without_an_upload(page, installation):
    loader = {"name": "case", "loadType": ["ITEM"], "adapter": "acme", "federatedMappings": {"federatedId": "sku"}}
    installation.apply(**BASE_SETUP, adapters=[{"name": "acme", "typePath": "item:product"}], loaderConfigs=[loader])
    process = installation.upload("sku,color,price\nA1,Midnight,gratis\n")
    installation.reaches(process)
    page.goto(f"/processes/{process}/")
    page.get_by_role("link", name="Open the inbox").first.click()
    page.get_by_role("link", name="feed.csv").click()
    expect(page.get_by_role("main")).to_contain_text("Midnight")
    expect(page.get_by_role("main")).not_to_contain_text("navy", ignore_case=True)

    page.go_back()
    colour = page.get_by_role("group", name="Midnight")
    colour.get_by_label("Read as").select_option("Navy Blue")
    colour.get_by_role("button", name="Map").click()
    expect(colour).to_have_count(0)
    price = page.get_by_role("group", name="gratis").get_by_label("Read as")
    price.fill("0")
    price.press("Enter")
    expect(page.get_by_text("Nothing to decide")).to_be_visible()

    page.get_by_role("link", name="feed.csv").click()
    expect(page.get_by_role("main")).to_contain_text("navy", ignore_case=True)
