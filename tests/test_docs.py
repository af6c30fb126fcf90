"""The manual covers what the product has. `python -m tests.test_docs` rewrites the page of issue codes."""

import pkgutil
import re
from pathlib import Path

import pytest

from pipeline.core.codes import catalogue
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.rules import TransformRule
from pipeline.definitions.source import Source

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def issue_codes_page():
    kinds = sorted(catalogue().values(), key=lambda kind: kind.code)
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
    assert (DOCS / "issue-codes.md").read_text() == issue_codes_page()


def test_every_command_is_described():
    commands = {module.name for module in pkgutil.iter_modules([str(ROOT / "loader_admin/management/commands")])}
    assert set(re.findall(r"^\| `(\w+)", (DOCS / "commands.md").read_text(), re.M)) == commands


@pytest.mark.parametrize("definition", [LoaderDefinition, Source, AdapterDefinition, TransformRule])
def test_every_key_is_described(definition):
    manual = "".join(page.read_text() for page in PAGES)
    assert [field.alias for field in definition.model_fields.values() if f"`{field.alias}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


if __name__ == "__main__":
    (DOCS / "issue-codes.md").write_text(issue_codes_page())
