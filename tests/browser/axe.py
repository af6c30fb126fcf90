from axe_playwright_python.sync_playwright import Axe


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
