from playwright.sync_api import expect

from tests.browser.axe import serious_faults


def test_a_view_is_built_by_keyboard_alone(page, installation):
    def press(target, *keys):
        target.focus()
        for key in keys:
            page.keyboard.press(key)

    def add_filter(title):
        press(page.get_by_text("Add a filter"), "Enter")
        press(page.locator(".grid-tools").get_by_role("link", name=title, exact=True), "Enter")
        expect(page.locator("#filter-operator")).to_be_focused()

    installation.run("shell", "--command", "from loader_admin.management.demo import install_demo; install_demo()")
    page.goto("/catalog/?type=item:home")
    add_filter("List Price")
    expect(page.get_by_label("Up to")).to_be_hidden()
    page.keyboard.press("Tab")
    page.keyboard.type("many\n")
    expect(page.get_by_role("alert").filter(has_text="many")).to_be_visible()
    page.get_by_label("Value", exact=True).fill("400")
    page.keyboard.press("Enter")
    expect(page.locator(".chip")).to_have_text(["List Price is above 400"])
    add_filter("Made Of")
    assert not serious_faults(page)
    press(page.get_by_role("checkbox", name="Oak"), "Space", "Enter")
    expect(page.locator(".chip")).to_have_count(2)
    press(page.get_by_role("columnheader", name="List Price").get_by_role("link"), "Enter")
    expect(page.locator("[aria-sort=ascending]")).to_have_text("List Price")

    press(page.get_by_role("link", name="Columns"), "Enter")
    press(page.get_by_role("button", name="Move List Price down"), "Enter")
    press(page.get_by_role("checkbox", name="Sales Text"), "Space")
    chosen = page.locator(".column-choices li:has(:checked)").all_inner_texts()
    page.keyboard.press("Enter")
    expect(page.get_by_role("columnheader").last).to_have_text("Sales Text")
    assert [text.strip() for text in page.locator("th").all_text_contents()][-len(chosen) :] == [
        text.strip() for text in chosen
    ]
    press(page.locator(".saved-views summary"), "Enter", "Tab")
    page.keyboard.type("Dear oak\n")
    expect(page.locator(".saved-views summary")).to_contain_text("Dear oak")
    prices = [
        float(text)
        for text in page.locator("tbody td.text-end").all_inner_texts()
        if text.replace(".", "").strip().isdigit()
    ]
    assert prices == sorted(prices) and prices[0] > 400
    assert not serious_faults(page)
