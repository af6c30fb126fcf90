"""A nightly fetch, a notice and a delivery, set up with the forms alone."""

import csv
import io
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.axe import serious_faults
from tests.browser.conftest import watched_page
from tests.conftest import installed
from tests.peers.files import PASSWORD
from tests.waiting import wait_for

FILES = Path(__file__).parents[2] / "examples/tutorial"


@pytest.fixture
def own_page(browser, migrated, tmp_path, mail_server):
    """Of an empty installation that may reach loopback and can send mail."""
    with installed(tmp_path, migrated) as site:
        site.environment |= {"LOADER_OUTBOUND_HOSTS": "127.0.0.1", "EMAIL_URL": mail_server.url}
        site.serve("--workers", "1")
        with watched_page(browser, site) as page:
            page.goto("/")
            page.get_by_label("Username").fill("admin")
            page.get_by_label("Password").fill(site.password)
            page.get_by_role("button", name="Sign in").click()
            page.wait_for_url(f"{site.url}/")
            yield page, site


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def look(page):
    expect(page.locator(".htmx-request")).to_have_count(0)
    assert serious_faults(page) == []


def test_a_file_comes_in_at_night_somebody_is_told_and_the_shop_has_it(own_page, start_server, mail_server):
    page, site = own_page
    supplier, shop = start_server("sftp"), start_server("ftp")
    page.locator("[type=file]").set_input_files(FILES / "lumen.csv")
    click(page, "Go on to the columns")
    page.get_by_role("group", name="Weight").get_by_label("Unit").select_option("kg")
    expect(page.get_by_role("group", name="Weight")).to_contain_text("5.5 kg")
    click(page, "Save and review")
    click(page, "Approve")
    expect(page.locator("#status")).to_have_text("Completed")

    supplier.put("lumen-2.csv", (FILES / "lumen.csv").read_bytes().replace(b"299", b"349"))
    page.goto("/loaders/1/fetches/")
    click(page, "Set up fetching", "link")
    page.get_by_label("Address of the file").fill(supplier.remote("lumen-*.csv")["url"])
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Test")
    expect(page.locator("#address-trial")).to_contain_text(supplier.fingerprint)
    page.get_by_label("How often").select_option("Every day")
    page.get_by_label("Time of day").fill("02:30")
    page.get_by_label("Time zone").fill("Asia/Tokyo")
    expect(page.locator("#times")).to_contain_text("02:30 JST")
    page.get_by_label("A new file is late after").fill("2d")
    look(page)
    click(page, "Save")
    expect(page.get_by_text("Saved as version")).to_be_visible()

    page.goto("/notices/")
    click(page, "Create a notice", "link")
    page.get_by_label("Name").fill("Buyers")
    page.get_by_label("Send to").fill("buyers@example.com")
    page.get_by_label("completes").check()
    click(page, "Test")
    expect(page.locator("#address-trial")).to_contain_text("It works")
    look(page)
    click(page, "Create notice")
    expect(page.get_by_role("heading", name="Buyers")).to_be_visible()

    page.goto("/exports/")
    click(page, "Create an export", "link")
    page.get_by_label("Name", exact=True).fill("Shop")
    page.get_by_label("Format").select_option("Shopify")
    expect(page.locator("#preview")).to_contain_text("Variant Price")
    page.get_by_label("Address of the file").fill(shop.remote("catalog.csv")["url"])
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("How often").select_option("Whenever the catalog changes")
    click(page, "Test")
    expect(page.locator("#address-trial")).to_contain_text("It works")
    look(page)
    click(page, "Create export")
    wait_for(shop.names, "the first delivery")

    site.sql("UPDATE loader_admin_schedule SET due_at = '2020-01-01 02:30:00'")  # night falls

    def price_in_the_shop():
        return next(csv.DictReader(io.StringIO(shop.read("catalog.csv").decode("utf-8-sig"))))["Variant Price"]

    wait_for(lambda: price_in_the_shop() == "1349.00", "the new price")
    wait_for(lambda: len(mail_server.messages) == 2, "the notice")
    assert mail_server.subjects()[1].endswith("the load of lumen-2.csv has completed")
    assert f"{site.url}/processes/2/" in mail_server.messages[1].get_content()
    for address, text in {
        "/loaders/1/fetches/": 'Fetched "lumen-2.csv"',
        "/notices/1/sent/": "Sent to mailto:buyers@example.com",
        "/exports/1/deliveries/": "Delivered 6 rows",
    }.items():
        page.goto(address)
        expect(page.get_by_text(text).first).to_be_visible()
        look(page)
