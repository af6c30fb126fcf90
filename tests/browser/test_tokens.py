from playwright.sync_api import expect


def test_a_token_is_made_with_a_double_click_used_and_revoked(page, installation):
    page.goto("/admin/")
    page.get_by_role("link", name="API tokens").click()
    page.get_by_role("link", name="New token").click()
    page.get_by_label("User", exact=True).select_option(label="admin")
    page.get_by_label("Name", exact=True).fill("Shop")
    page.get_by_role("button", name="Make the token").dblclick()
    headers = {"Authorization": f"Token {page.get_by_label('Token', exact=True).input_value()}"}
    assert installation.api.get("projects/", headers=headers).status_code == 200

    page.get_by_role("link", name="All API tokens").click()
    expect(page.get_by_role("row", name="Shop").get_by_role("cell").nth(2)).to_contain_text(",")
    page.get_by_role("button", name="Revoke Shop").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("The token is revoked")).to_be_visible()
    assert installation.api.get("projects/", headers=headers).status_code == 401
