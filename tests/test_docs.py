"""The manual covers what the product has. `python -m tests.test_docs` rewrites the page of issue codes."""

import pkgutil
import re
from pathlib import Path

import pytest

from pipeline.core.codes import CATALOGUE
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.notice import NoticeDefinition
from pipeline.definitions.remote import FetchDefinition
from pipeline.definitions.rules import TransformRule
from pipeline.definitions.source import Source

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
CONTENTS = DOCS / "README.md"
ISSUE_CODES = DOCS / "reference/issue-codes.md"
MANUAL = sorted(DOCS.rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]


def links(page):
    """Each relative link on the page, as its file and its anchor."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def issue_codes_page():
    kinds = sorted(CATALOGUE.values(), key=lambda kind: kind.code)
    return "\n".join(
        [
            "# Issue codes",
            "",
            "An issue's `code` says what kind it is, and never changes.",
            "",
            "## Errors",
            "",
            "An error fails the load in its area, unless [`onRowError`](loaders.md#rows-with-errors) skips its row.",
            "",
            "| Code | Area | Means | What to do |",
            "|---|---|---|---|",
            *(f"| `{kind.code}` | `{kind.area}` | {kind.title} | {kind.advice} |" for kind in kinds if kind.area),
            "",
            "## Warnings",
            "",
            "| Code | Means | What to do |",
            "|---|---|---|",
            *(f"| `{kind.code}` | {kind.title} | {kind.advice} |" for kind in kinds if not kind.area),
            "",
        ]
    )


def test_the_issue_codes_are_those_of_the_catalogue():
    assert ISSUE_CODES.read_text() == issue_codes_page()


def test_every_command_is_described():
    commands = {module.name for module in pkgutil.iter_modules([str(ROOT / "loader_admin/management/commands")])}
    assert set(re.findall(r"^\| `([\w-]+)", (DOCS / "reference/commands.md").read_text(), re.M)) == commands


@pytest.mark.parametrize(
    "definition",
    [LoaderDefinition, Source, AdapterDefinition, TransformRule, ExportDefinition, NoticeDefinition, FetchDefinition],
)
def test_every_key_is_described(definition):
    manual = "".join(page.read_text() for page in MANUAL)
    assert [field.alias for field in definition.model_fields.values() if f"`{field.alias}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        if anchor:
            assert anchors(target).count(anchor) == 1, f"{target.name}#{anchor}"


@pytest.mark.parametrize("listing", [CONTENTS, ROOT / "README.md"], ids=["manual", "readme"])
def test_every_page_is_listed(listing):
    listed = {target for target, _ in links(listing)}
    assert set(MANUAL) - listed - {listing} == set()


if __name__ == "__main__":
    ISSUE_CODES.write_text(issue_codes_page())
