from axe_playwright_python.sync_playwright import Axe

# Axe sends its whole script with each run, unless it is told that there is none.
LOADED = Axe(axe_script="")


def serious_faults(page):
    faults = []
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    page.emulate_media(reduced_motion="reduce")
    # Only colours differ in the dark.
    for scheme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_selector(f"html[data-bs-theme={scheme}]")
        faults += [
            f"{page.url}, {scheme}: {violation['id']} at {node['html'][:200]}"
            for violation in LOADED.run(page, options={"resultTypes": ["violations"], **rules}).response["violations"]
            for node in violation["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
    return faults
