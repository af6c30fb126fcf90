"""A table of several sheets in the console, the API and the downloads, and the settings of a layout in the forms."""

import json

import pytest
from django.urls import reverse

from loader_admin.services.processes.stored import changes_of, results_of
from loader_admin.web.editors.forms import DefinitionForm
from pipeline.catalog.review import difference_csv
from pipeline.definitions.base import Invalid
from pipeline.definitions.source import Source
from pipeline.results.issue_list import IssueList, issues_csv
from pipeline.results.step_file import step_file
from tests.loading import apply, configure, load, workbook

SHEETS = {
    "Kitchen": [["sku", "name", "weight"], [None, None, "g"], ["A", "Jar", 750]],
    "Garden": [["sku", "name", "price"], ["B", "Hoe", "ask"], ["C", None, 5], ["D", "Rake", 6]],
}


@pytest.fixture
def process(products):
    apply(adapters=[{"name": "acme", "typePath": "item:product"}])
    configure(onRowError="skip", adapter="acme", source={"sheet": "*", "fillDown": ["name"]})
    return load(workbook(SHEETS), filename="feed.xlsx")


def test_pages_name_the_sheet_and_its_own_row(process, admin_client):
    def page(name, *args, **query):
        return admin_client.get(reverse(name, args=args), query).content.decode()

    assert '?row=2&amp;sheet=Garden">Row 2 of &quot;Garden&quot;' in page("process-detail", process.pk)
    step = page("step-detail", process.pk, 1, row=3, sheet="Garden")
    assert ("3<small>Garden</small>" in step, "Jar" in step) == (True, False)
    # The live feed knows the row of units, though it reads only a page of the file.
    assert "0.75 kg" in page("feed-detail", process.feed_id)


@pytest.mark.parametrize(
    ("sheet", "column", "reason"),
    [("Garden", "name", "filled down from a row above"), ("Kitchen", "weight", "the row of units says g")],
)
def test_a_trace_names_the_sheet_and_what_was_taken_from_above(process, admin_client, sheet, column, reason):
    url = reverse("cell-trace", args=[process.pk, len(process.steps) - 2])
    page = admin_client.get(url, {"row": process.sheets.row(sheet, 3), "column": column}).content.decode()
    assert (f"row 3 of &quot;{sheet}&quot;" in page, reason in page) == (True, True)


def test_downloads_name_the_sheet(process):
    results = results_of(process)
    (error,) = json.loads(b"".join(step_file(results, IssueList(results, "error")[0:1][0]["step"])))["errors"]
    assert (error["rowNumber"], error["sheet"]) == (2, "Garden")
    assert b'"2 of ""Garden"""' in b"".join(issues_csv(IssueList(results)))
    assert b'"4 of ""Garden"""' in b"".join(difference_csv(changes_of(process), process.sheets))


class SourceForm(DefinitionForm):
    model = Source


def fields_of(node):
    own = {node.name: node.text} if node.text else {}
    return own | {name: text for child in node.children.values() for name, text in fields_of(child).items()}


@pytest.mark.parametrize("sheet", ["*", "2", "Prices, 2027", ["Kitchen"], ["2", "Pots, pans"]])
def test_the_form_gives_back_what_it_was_given(sheet):
    stored = {"member": "a*.csv", "headerRow": 0, "sheet": sheet, "headings": "Group", "fillDown": ["Style", "7"]}
    assert SourceForm(stored, fields_of(SourceForm(stored).root)).parse().dump() == stored


@pytest.mark.parametrize("sheet", [["*", "Garden"], ["Garden", " "], {"a": 1}])
def test_a_wrong_sheet_is_one_problem(sheet):
    with pytest.raises(Invalid) as refusal:
        Source.parse({"sheet": sheet})
    assert [problem.path[0] for problem in refusal.value.problems] == ["sheet"]
