"""axe-core on the fullest page of each route that links reach in the demo, light and dark."""

from playwright.sync_api import expect

from tests.browser.axe import serious_faults
from tests.crawling import crawl

MAIN_PAGES = {"home", "config-edit", "adapter-edit", "process-detail", "step-detail", "process-review", "entity-list"}


def fullest_pages(page):
    def markup(url):
        response = page.request.get(url)
        assert response.ok, url
        return response.text() if "text/html" in response.headers["content-type"] else ""

    return {name: url for name, url, text in sorted(crawl(markup), key=lambda found: len(found[2])) if text}


def test_no_page_has_a_serious_fault(page, installation):
    installation.run("shell", "--command", "from loader_admin.management.demo import install_demo; install_demo()")
    pages, faults = fullest_pages(page), []
    assert set(pages) >= MAIN_PAGES
    for url in pages.values():
        page.goto(url)
        expect(page.locator(".htmx-request")).to_have_count(0)
        faults += serious_faults(page)
    assert not faults, "\n".join(faults)
