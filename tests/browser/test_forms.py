import yaml
from playwright.sync_api import expect

from tests.loading import BASE_SETUP


def test_rules_are_added_reordered_removed_and_saved(page, installation):
    installation.apply(**BASE_SETUP, adapters=[{"name": "acme", "typePath": "item:product"}])
    page.goto("/adapters/")
    page.get_by_role("link", name="acme").click()
    page.get_by_role("heading", name="Transform rules").click()
    cards = page.locator("#transform-rules .row-cards > .rows > ol > li")
    for column, operation in [("name", "Shorten"), ("color", "Write in capitals"), ("price", "Calculate")]:
        page.get_by_role("button", name="Add a rule").click()
        cards.last.get_by_label("Property or column").fill(column)
        cards.last.get_by_label("What to do").select_option(label=operation)
    expect(cards.last.get_by_label("Most characters")).to_be_hidden()
    cards.last.get_by_label("Calculation").select_option(label="Multiply by")
    cards.last.get_by_label("Value", exact=True).fill("1.25")
    cards.nth(1).get_by_role("button", name="Remove this rule").click()
    cards.last.get_by_role("button", name="Move this rule up").click()
    page.get_by_role("button", name="Save").click()

    length = cards.last.get_by_label("Most characters")
    expect(length).to_be_focused()
    expect(length).to_have_accessible_description("This needs a value.")
    length.fill("40")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Nothing has changed.")).to_be_visible()

    page.get_by_role("link", name="YAML").click()
    assert yaml.safe_load(page.get_by_role("textbox").input_value())["transformRules"] == [
        {"op": "math", "field": "price", "value": 1.25, "operation": "multiply"},
        {"op": "truncate", "field": "name", "length": 40},
    ]


def test_a_long_list_is_searched_and_its_hidden_rows_are_kept(page, installation):
    words = {f"Farbe {number}": "navy" for number in range(30)}
    installation.apply(
        **BASE_SETUP, adapters=[{"name": "acme", "typePath": "item:product", "valueMappings": {"color": words}}]
    )
    page.goto("/adapters/")
    page.get_by_role("link", name="acme").click()
    page.get_by_role("searchbox").fill("farbe 17")
    expect(page.get_by_role("textbox", name="The supplier writes")).to_have_value("Farbe 17")
    page.get_by_role("button", name="Remove this value").click()
    page.get_by_role("button", name="Add a value").click()
    page.keyboard.type("Nachtblau")
    becomes = page.get_by_label("It becomes").last
    becomes.fill("navy")
    assert "navy" in becomes.evaluate("input => [...input.list.options].map((option) => option.value)")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()

    page.evaluate("location.hash = 'defaults'")
    expect(page.get_by_role("button", name="Add a default")).to_be_visible()
    page.get_by_role("link", name="YAML").click()
    del words["Farbe 17"]
    saved = yaml.safe_load(page.get_by_role("textbox").input_value())
    assert saved["valueMappings"] == {"color": words | {"Nachtblau": "navy"}}


def test_send_test_uses_what_is_typed(page, installation, service):
    page.goto("/loaders/new/#preprocessor")
    expect(page.get_by_text("listens only on its own machine")).to_be_visible()
    page.get_by_label("Address of the service").fill(service.url)
    page.get_by_label("API key").fill("s3cret")
    page.get_by_role("button", name="Send test").click()
    expect(page.locator("#trial")).to_contain_text("x-api-key: [hidden]")
    assert service.headers[0]["x-api-key"] == "s3cret"
