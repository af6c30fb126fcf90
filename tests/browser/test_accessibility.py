"""axe-core on the fullest page of each route that links reach in the demo, light and dark."""

import html
import re
from collections import Counter
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import resolve

# Django's admin and Swagger UI are not our markup.
NOT_OURS = ("admin", "api")
TRIES_FOR_A_ROUTE = 8
MAIN_PAGES = {"home", "config-edit", "adapter-edit", "process-detail", "step-detail", "process-review", "entity-list"}


@pytest.fixture
def serve_options():
    return ["--demo"]


def fullest_pages(page):
    urls, tries, fullest = ["/"], Counter(), {}
    for url in urls:
        response = page.request.get(url)
        assert response.ok, url
        if "text/html" not in response.headers["content-type"]:
            continue
        name, markup = resolve(urlsplit(url).path).view_name, response.text()
        fullest[name] = max(fullest.get(name, (0, "")), (len(markup), url))
        for link in map(html.unescape, re.findall(r'<a [^>]*href="(/[^"#]*)', markup)):
            route = resolve(urlsplit(link).path)
            if route.namespace not in NOT_OURS and link not in urls and tries[route.view_name] < TRIES_FOR_A_ROUTE:
                tries[route.view_name] += 1
                urls.append(link)
    return {name: url for name, (_, url) in fullest.items()}


def serious_faults(page):
    faults = []
    page.emulate_media(reduced_motion="reduce")
    # Only colours differ in the dark.
    for scheme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_selector(f"html[data-bs-theme={scheme}]")
        faults += [
            f"{page.url}, {scheme}: {violation['id']} at {node['html'][:200]}"
            for violation in Axe().run(page, options={"resultTypes": ["violations"], **rules}).response["violations"]
            for node in violation["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
    return faults


def test_no_page_has_a_serious_fault(page):
    pages, faults = fullest_pages(page), []
    assert set(pages) >= MAIN_PAGES
    for url in pages.values():
        page.goto(url)
        faults += serious_faults(page)
    assert not faults, "\n".join(faults)
