"""A real Chromium against a real `serve`. A JavaScript error or a request to another host fails the test."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import PATIENCE_SECONDS

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture
def browser():
    """Not shared between tests: while Playwright runs its event loop, Django refuses database calls."""
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 3)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def serve_options():
    return []


@pytest.fixture
def page(browser, installation, serve_options):
    """Signed in as the administrator that the first start made."""
    installation.serve("--workers", "1", *serve_options)
    page = browser.new_page(base_url=installation.url)
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith(installation.url) or faults.append(request.url))
    page.on("response", lambda response: response.status >= 500 and faults.append(response.url))
    page.goto("/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(installation.password)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{installation.url}/")
    yield page
    assert faults == []
