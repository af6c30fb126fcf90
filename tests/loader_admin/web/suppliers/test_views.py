import html
import io
import re
import zipfile

import pytest
from django.utils import timezone
from python_calamine import CalamineWorkbook

from loader_admin.models import Notice
from loader_admin.services.processes.pruning import prune
from pipeline.core.codes import CATALOGUE
from pipeline.definitions.base import Invalid
from pipeline.inspect.defects.wording import WORDINGS
from tests.loader_admin.transfers import listen, work
from tests.loading import apply, configure, load

FIRST = "Art,Title,Net,Colour,Origin\nA,Jar,10,Red,DE\nB,Mug,20,Pink,DE\nC,Pot,30,Red,DE\nD,Pan,40,Red,DE\n"
SECOND = "Art,Title,Net,Colour,Origin\nA,Jar,11,Rot,DE\nB,=Mug(),19,Pink,\nC,Pot,-3,Red,DE\nE,Lid,5,Red,DE\n"


@pytest.fixture
def loads(products, client, viewer):
    properties = [
        {"slug": "price", "type": "number", "min": 0},
        {"slug": "color", "type": "single_select", "optionSet": "color", "recommended": True},
    ]
    adapter = {
        "name": "Kiln",
        "typePath": "item:product",
        "columnMappings": {"Title": "name", "Net": "price", "Colour": "color"},
        "valueMappings": {"color": {"Rot": "red"}},
        "transformRules": [{"op": "math", "field": "price", "operation": "multiply", "value": 777}],
        "defaults": {"origin": "CN"},
    }
    apply(entityTypes=[{"path": "item:product", "properties": properties}], adapters=[adapter])
    configure(adapter="Kiln", federatedMappings={"federatedId": "Art"}, idPrefix="K-", onRowError="skip")
    listen("completed", "failed", "held", name="Kiln", loaders=["case"], report=True)
    client.force_login(viewer)
    both = load(FIRST, filename="week 1.csv"), load(SECOND, filename="week 2.csv")
    assert [one.status for one in both] == ["COMPLETED"] * 2
    return both


def sheets_of(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return [book.get_sheet_by_name(name).to_python() for name in ("Summary", "Rows")]


def test_a_suppliers_figures_outlast_pruning(client, loads):
    def shown():
        (supplier,) = client.get("/loaders/").context["suppliers"]
        charts = client.get(f"/loaders/{supplier.config.pk}/overview/").context["charts"]
        figures = (
            supplier.state[0],
            supplier.completeness.products,
            supplier.figures.clean_percent,
            supplier.completeness.percent,
        )
        return figures, [[tuple(bar.counts) for bar in chart.bars] for chart in charts]

    expected = ("Loaded", 5, 50, 80), [[(3, 1, 0), (2, 1, 1)], [(0,), (1,)], [(4, 0), (1, 1)], [(0, 0), (1, 1)]]
    assert shown() == expected
    prune(timezone.now(), feeds=True, change_sets=True)
    assert shown() == expected
    assert "There is no report" in client.get(f"/processes/{loads[1].pk}/report/").text


def test_the_workbook_has_each_kind_and_then_the_suppliers_own_rows(client, loads):
    content = client.get(f"/processes/{loads[1].pk}/report.xlsx").getvalue()
    summary, rows = sheets_of(content)
    assert [(row[0], row[1], row[3], row[6]) for row in summary[1:]] == [
        ("Colour", "The value is not on our list", "Pink", "No"),
        ("Net", "The value cannot be used", "-3", "Yes"),
        ("Origin", "The cell is empty, so we filled it in", "", "Yes"),
        ("Colour", "We had to correct the value", "Rot", "Yes"),
    ]
    assert "Black, Red, Green and Navy Blue" in summary[1][5]
    assert rows[0] == ["Row", "Id", "Loaded", "What to mend", "Art", "Title", "Net", "Colour", "Origin"]
    assert [(*row[:3], *row[5:8]) for row in rows[1:]] == [
        (2, "A", "Yes", "Jar", "11", "Rot"),
        (3, "B", "Yes", "=Mug()", "19", "Pink"),
        (4, "C", "No", "Pot", "-3", "Red"),
    ]
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet2.xml").decode()
    assert re.findall(r'<c r="([E-I][2-4])" s=', sheet) == ["H2", "H3", "I3", "G4"]
    # The selling price that a rule made of -3, and our prefix.
    for text in (str([summary, rows]), client.get(f"/processes/{loads[1].pk}/report/").text):
        assert ("2331" in text, "K-C" in text, "We had to correct" in text) == (False, False, True)


def test_a_defect_is_new_only_against_the_file_just_before(client, loads):
    third = load(SECOND)
    assert {novelty for _, novelty in client.get(f"/processes/{third.pk}/report/").context["kinds"]} == {"No"}


def test_a_file_that_cannot_be_loaded_is_reported_too(client, loads):
    failed = load("Title,Net\nJar,1\n")
    page = client.get(f"/processes/{failed.pk}/report/")
    assert "Nothing of it was loaded" in page.text
    assert page.context["kinds"]
    assert client.get("/loaders/").context["suppliers"][0].state == ("Failed", "bad")


def test_the_wording_names_none_of_our_settings():
    assert set(WORDINGS) - set(CATALOGUE) == {"mended", "filled-in"}
    assert not re.findall(r"[a-z][A-Z]|loader|adapter|setting", str([*map(tuple, WORDINGS.values())]))


def test_a_notice_sends_the_report_and_nothing_else(loads, mail):
    load("Art,Title,Net,Colour,Origin\nA,Jar,11,Red,DE\nB,Mug,19,Red,DE\nC,Pot,30,Red,DE\nE,Lid,5,Red,DE\n")
    work(Notice)
    assert [message["Subject"] for message in mail.messages] == [
        f"Report on your file week {week}.csv" for week in (1, 2)
    ]
    text, workbook = mail.messages[1].get_payload()
    assert (workbook.get_filename(), len(sheets_of(workbook.get_payload(decode=True))[1])) == ("week 2-report.xlsx", 4)
    assert b"http" not in text.get_payload(decode=True)
    with pytest.raises(Invalid, match="every supplier's reports"):
        listen("completed", report=True)


def test_the_report_has_none_of_our_limits_names_and_faults(client, loads):
    def kinds(content):
        found = client.get(f"/processes/{load(content).pk}/report/").context["kinds"]
        return [(defect.column, defect.wanted) for defect, _ in found if defect.code != "column-gone"]

    properties = [{"slug": "price", "type": "number", "min": 20, "max": 500}]
    apply(entityTypes=[{"path": "item:product", "properties": properties}])
    assert kinds("Art,Title,Net\nA,Jar,200\nB,Mug,ask\n") == [("Net", "A number such as 1234.50.")]
    secret = [{"toProperty": "stock", "default": "{secretMarkup}"}]
    configure(adapter="Kiln", federatedMappings={"federatedId": "Art"}, conditionalColumns=secret)
    assert [column for column, _ in kinds("Art,Title\nA,Jar\n")] == [""]


def test_a_suppliers_links_list_as_many_products_as_they_count(client, products, viewer):
    price = {"slug": "price", "type": "number", "recommended": True}
    apply(entityTypes=[{"path": "item:product", "properties": [price]}])
    configure(whenMissing="delete")
    configure("other")
    for loader, skus in (("case", "AB"), ("other", "AB"), ("case", "A")):
        load("sku,name\n" + "".join(f"{sku},Jar\n" for sku in skus), loader)
    client.force_login(viewer)
    page = client.get(f"/loaders/{products.pk}/overview/").text
    links = re.findall(r'href="(/catalog/[^"]+)">(\d+) (?:without|in the)', page)
    assert [count for _, count in links] == ["1", "1"]
    for address, _ in links:
        found = client.get("/api/v1/entities/?" + html.unescape(address).partition("?")[2]).json()["results"]
        assert [entity["federatedId"] for entity in found] == ["A"]
