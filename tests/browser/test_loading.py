import json

from playwright.sync_api import expect


def test_from_a_new_loader_to_a_step_result_and_the_catalog(page, installation):
    installation.add_products()
    page.get_by_role("link", name="Suppliers").click()
    page.get_by_role("link", name="New loader by hand").click()
    page.locator("[name=name]").fill("Kiln")
    page.locator("[name='federatedMappings.0.value']").fill("SKU")
    page.locator("[name='federatedMappings.1.value']").fill("item:product")
    page.get_by_role("button", name="Create loader").click()

    page.get_by_role("link", name="Upload a file").click()
    feed = installation.write("kiln.csv", "SKU,Name,Price,Region\nA1,Jar,4.50,Europe\nB2,Mug,6,Mars\n")
    page.locator("[type=file]").set_input_files(feed)
    page.get_by_role("button", name="Start the load").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#status")).to_have_text("Completed")
    expect(page.get_by_text('"Mars" is not an option of Region')).to_be_visible()

    page.get_by_role("link", name="Transform by Types (no warnings)").click()
    changed = page.locator("[data-row='2'][data-column=region]")
    expect(changed).to_contain_text("eu")
    expect(changed).to_contain_text("Europe")
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON file").click()
    assert download.value.suggested_filename == "loader-process-step-Transform by Types (no warnings).json"
    assert [row["region"] for row in json.loads(download.value.path().read_text())["rows"]] == ["eu", "Mars"]

    page.get_by_role("link", name="Catalog").click()
    page.get_by_role("link", name="A1", exact=True).click()
    expect(page.get_by_role("heading", name="Jar")).to_be_visible()
    expect(page.get_by_role("region", name="Values").get_by_text("4.5", exact=True)).to_be_visible()
