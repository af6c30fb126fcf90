"""A real Chromium against a real `serve`. A JavaScript error or a request to another host fails the test.

The tests share both, always on SQLite. Each starts with an empty database and a browser context of its own.
"""

import os
import shutil
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import PATIENCE_SECONDS, Installation

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
# Playwright acts on an element as soon as it shows, which on a busy machine is before the page's scripts have run.
# Shrunk to nothing, the page still takes the focus that those scripts give.
HIDDEN_UNTIL_READY = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("html { scale: 0 }");
    document.adoptedStyleSheets = [sheet];
    window.addEventListener("DOMContentLoaded", () => (document.adoptedStyleSheets = []));
}"""


@pytest.fixture(scope="package")
def browser():
    """It ends with this folder's tests: while Playwright runs its event loop, Django refuses database calls."""
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000 / 3)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def server(browser, migrated, tmp_path_factory):
    server = Installation(tmp_path_factory.mktemp("browser"))
    if not migrated.is_on_postgres:
        shutil.copytree(migrated.data, server.data)
    server.serve("--workers", "1")
    yield server
    server.stop()


@pytest.fixture(scope="package")
def session(browser, server):
    """The cookies of the administrator that the first start made."""
    with watched_page(browser, server) as page:
        page.goto("/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(server.password)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{server.url}/")
        return page.context.storage_state()


@pytest.fixture
def installation(server, session):
    with server.restored():
        yield server
    server.check_log()


@pytest.fixture
def page(browser, installation, session):
    """At Home, signed in."""
    with watched_page(browser, installation, storage_state=session) as page:
        page.goto("/")
        yield page


@contextmanager
def watched_page(browser, server, **options):
    with closing(browser.new_page(base_url=server.url, **options)) as page:
        page.add_init_script(HIDDEN_UNTIL_READY)
        faults = []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.on("response", lambda response: response.status >= 500 and faults.append(response.url))
        unanswered = set()
        page.on("request", lambda request: unanswered.add(request))
        for ending in ("requestfinished", "requestfailed"):
            page.on(ending, lambda request: unanswered.discard(request))
        yield page
        # The database is put back next, which must not happen in the middle of a request.
        for _ in range(100):
            if not unanswered:
                break
            page.wait_for_timeout(20)
    assert faults == []
