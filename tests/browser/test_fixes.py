from playwright.sync_api import expect

from tests.loading import BASE_SETUP

LOADER = {
    "name": "case",
    "loadType": ["ITEM"],
    "onRowError": "skipCell",
    "federatedMappings": {"federatedId": "sku", "typePath": "item:product"},
    "propertiesToRemove": ["sku"],
}


def test_answers_outlive_a_reload_back_and_a_refusal_and_one_button_saves_them(page, installation):
    installation.apply(**BASE_SETUP, loaderConfigs=[LOADER])
    held = installation.reaches(installation.upload("sku,name,price,color,Weight\nA,Jar,ask,Teal,250\n"))
    page.goto(f"/processes/{held['id']}/review/?show=problems")
    unit, price = page.get_by_label('The numbers in "Weight"'), page.get_by_label('Read "ask" as')
    unit.select_option("g")
    page.get_by_label('"ask"', exact=True).select_option(label="Read as…")
    price.fill("cheap")
    page.reload()
    expect(price).to_have_value("cheap")
    page.goto("/catalog/")
    page.go_back()
    expect(page.locator("#fix-count")).to_have_text("3 answers to save")

    save = page.get_by_role("button", name="Save and check again")
    save.click()
    expect(page.locator("#fix-refusal")).to_contain_text("Nothing was saved.")
    expect(unit).to_have_value("g")
    price.fill("4.5")
    save.click()
    expect(page.get_by_text("0.25 kg")).to_be_visible()
    expect(save).to_be_hidden()
