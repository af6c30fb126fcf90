from playwright.sync_api import expect

from tests.loading import BASE_SETUP

LOADER = {
    "name": "case",
    "loadType": ["ITEM", "ASSORTMENT"],
    "onRowError": "skip",
    "federatedMappings": {"itemFamilyFederatedId": "style", "itemOptionFederatedId": "sku", "typePath": "item:product"},
    "propertiesToRemove": ["style", "sku"],
}
HEADER = "style,sku,name,optionName,line,price,assortmentId\n"
SHIRTS = "F,F-1,Shirt,Red,Summer,4,eu\nF,F-2,,Black,,ask,eu\n"
COAT = "G,G-1,Coat,Red,Winter,5,eu\n"


def test_rows_are_mended_and_the_next_file_shows_what_left(page, installation):
    installation.apply(**BASE_SETUP, assortments=[{"identifier": "eu", "name": "Europe"}], loaderConfigs=[LOADER])
    line = {"slug": "line", "type": "string", "level": "family"}
    installation.apply(entityTypes=[{"path": "item:product", "properties": [line]}])
    first = installation.reaches(installation.upload(HEADER + SHIRTS + COAT))

    page.goto(f"/processes/{first['id']}/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Rows with errors").click()
    mended = download.value.path().read_text().replace(",ask,", ",6,")
    page.goto("/processes/start/")
    page.locator("[type=file]").set_input_files(installation.write("mended.csv", mended))
    page.get_by_role("button", name="Start the load").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#no-problems")).to_be_visible()
    page.goto("/catalog/?search=shirt+black")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("Summer")

    following = installation.reaches(installation.upload(HEADER + SHIRTS.replace("ask", "6")))
    page.goto(f"/processes/{following['id']}/review/")
    expect(page.get_by_role("link", name="Missing 2").first).to_be_visible()
    page.goto("/processes/")
    expect(page.locator(f"#process-{following['id']}")).to_contain_text("1 member removed")
    page.goto("/catalog/entity/?id=G-1")
    expect(page.locator("#history .change-head .pill")).to_have_text(
        ["Removed from Europe", "Created", "Added to Europe"]
    )
