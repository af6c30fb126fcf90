import csv
import io
import json
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from loader_admin.services.processes.mending import file_to_mend
from loader_admin.services.processes.stored import results_of
from pipeline.core.parts import REASONS
from tests.loading import configure, issues, load, stored, workbook
from tests.pipeline.formats.workbooks import respelled, xlsx

pytestmark = pytest.mark.usefixtures("products", "any_chunk_size")


def errors_of(process):
    extension, pieces = file_to_mend(process, results_of(process))
    return extension, b"".join(pieces)


def lines(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_holds_only_the_rows_with_errors_and_every_reason():
    configure(onRowError="skip")
    _, content = errors_of(load("sku,name,price,stock\nA,Jar,1,1\nB,=1+1,ask,few\nC,Pot,-3,1\n"))
    header, row = lines(content)
    assert header == [REASONS, "sku", "name", "price", "stock"]
    assert row[1:] == ["B", "'=1+1", "ask", "few"]
    assert 'Row 3, "price"' in row[0]
    assert 'Row 3, "stock"' in row[0]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_a_mended_csv_loads_under_the_same_settings(encoding):
    source = {"delimiter": "|", "encoding": encoding, "headerRow": 3, "decimalSeparator": ","}
    configure(onRowError="skip", source=source)
    text = 'Prices\n\nsku|name|price|stock\nA|Jar|1|1\nB|"=Café | ""bar"""|1.250|many\n'
    _, content = errors_of(load(text.encode(encoding)))
    assert load(content.decode(encoding).replace("|many", "|7").encode(encoding)).counts["created"] == 1
    assert stored()["B"].items() >= {"name": '=Café | "bar"', "price": 1250, "stock": 7}.items()


@pytest.mark.parametrize(
    ("clear", "doubtful", "meant"),
    [("7,5", "1.250", 1250), ("7,5", "2,400", 2.4), ("7.5", "2,400", 2400), ("7.5", "€1.250", 1.25)],
)
def test_what_other_rows_made_clear_stays_clear(clear, doubtful, meant):
    configure(onRowError="skip")
    text = f"sku;name;price;launch;stock\nA;Jar;{clear};03/30/2026;1\nB;Mug;{doubtful};04.05.2026;many\n"
    _, content = errors_of(load(text + "C;Pot;1;04/05/2026;many\n"))
    load(content.replace(b";many", b";7"))
    assert stored()["B"].items() >= {"price": meant, "launch": "2026-05-04"}.items()
    assert stored()["C"]["launch"] == "2026-04-05"


def test_cells_beyond_the_header_stay_an_error_until_mended():
    configure(onRowError="skip")
    _, content = errors_of(load("sku,name,price\nA,Jar,1\nB,Mug, large,4\n"))
    again = load(content)
    assert [issue["code"] for issue in issues(again, "error")] == ["extra-cells"]
    assert lines(errors_of(again)[1])[0] == lines(content)[0]
    load(content.replace(b"Mug,large", b"Large mug"))
    assert stored()["B"].items() >= {"name": "Large mug", "price": 4}.items()


def book(rows):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy"}) as workbook:
        sheet = workbook.add_worksheet("Prices")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def test_a_spreadsheet_keeps_its_sheet_and_typed_cells():
    configure(onRowError="skip", source={"sheet": "Prices", "headerRow": 2, "decimalSeparator": ","})
    header = ["sku", "name", "price", "weight", "launch", "active", "stock"]
    rows = [["Spring"], header, ["007", "Mug", 1.125, "1.250 kg", date(2026, 4, 5), True, "many"]]
    extension, content = errors_of(load(book(rows), filename="feed.xlsx"))
    cells = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_name("Prices").to_python(False)
    cells[2][-1] = 7
    assert extension == "xlsx"
    load(book(cells), filename="mended.xlsx")
    meant = {"price": 1.125, "weight": {"value": 1250, "unit": "kg"}, "launch": "2026-04-05", "active": True}
    assert stored()["007"].items() >= meant.items()


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_spreadsheet_reads_back_cell_for_cell(from_1904):
    configure(onRowError="skip", source={"decimalSeparator": ","})
    cells = [
        *[(420, "00000"), (1.2, "00.000"), (1456, "000-000"), (0.01125, "0%"), (1.125, '0 "g"'), (1.125, '0\\"')],
        *[(-1.125, "0.00 [$USD]"), (12000, "0.00E+00"), 1234567890123450000, 0.300000000000001, 1.125e-9, 44649],
        *[date(2026, 4, 5), datetime(2026, 4, 5, 10, 30), "=1+1", "#N/A", "''030236", "1.125"],
    ]
    rows = [["sku", "stock", "note"], *([f"S{place}", "many", cell] for place, cell in enumerate(cells))]
    first = load(xlsx(rows, date_1904=from_1904), filename="feed.xlsx")
    second = load(errors_of(first)[1], filename="errors.xlsx")
    assert len(parsed(first, "note")) == len(cells)
    assert parsed(second, "note") == parsed(first, "note")


def test_a_day_count_from_1904_stays_the_same_date():
    configure(onRowError="skip")
    rows = [["sku", "name", "launch", "stock"], ["A", "Jar", 44649, 1], ["B", "Mug", 44649, "many"]]
    _, content = errors_of(load(xlsx(rows, date_1904=True), filename="feed.xlsx"))
    load(respelled(content, "sheet1", (">many<", ">7<")), filename="mended.xlsx")
    assert [entity["launch"] for entity in stored().values()] == ["2026-03-30", "2026-03-30"]


def parsed(process, name):
    results = results_of(process)
    columns = [results.table(0, chunk)[name] for chunk in range(len(results.spans(0)))]
    return [cell for column in columns for cell in zip(column.text, column.kind, column.marks, strict=True)]


def test_json_keeps_the_apostrophe_of_a_code():
    configure(onRowError="skip")
    _, content = errors_of(load(json.dumps([{"sku": "A", "name": "''030", "stock": "many"}]), filename="feed.json"))
    load(content.replace(b': "many"', b": 7"), filename="mended.json")
    assert stored()["A"]["name"] == "'030"


def test_json_keeps_numbers_lists_and_absent_cells():
    configure(onRowError="skip", source={"decimalSeparator": ","})
    load("sku,name,brand\nB,Mug,Kiln\n")
    records = [
        {"sku": "A", "name": "Jar", "brand": "Oak", "stock": "many"},
        {"sku": "B", "name": "Mug", "price": 1.125, "materials": ["Oak, oiled", "Steel"], "stock": "many"},
    ]
    _, content = errors_of(load(json.dumps(records), filename="feed.json"))
    load(content.replace(b': "many"', b": 7"), filename="mended.json")
    assert stored()["B"].items() >= {"brand": "Kiln", "price": 1.125, "materials": ["oiled", "steel"]}.items()


def mended(content, old, new):
    """The workbook with one text typed over in each of its sheets."""
    book = openpyxl.load_workbook(io.BytesIO(content))
    for cell in (cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value == old):
        cell.value = new
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("sheet", ["*", ["3", "Men", "Kids"]])
def test_mended_rows_keep_their_sheets_units_links_headings_and_parents(sheet):
    source = {"sheet": sheet, "headings": "segment", "fillDown": ["brand"]}
    configure(
        onRowError="skip", source=source, federatedMappings={"origin": "Sheet", "price": "Price Net", "name": "sku"}
    )
    load("sku,Price Net,stock,brand,Sheet\nT-2,1,5,Loom,Men\n")
    photo = {"value": "Photo", "link": "https://example.com/t"}
    men = [
        ["sku", "brand", "Price", None, "weight", "link"],
        [None, None, "Net", "Gross"],
        [None, None, None, None, "g"],
        ["Tops"],
        ["T-1", "Loom", 4, 5, 100],
        ["T-2", None, "ask", 5, 200, photo],
        ["Hats"],
        ["H-1", None, "ask", 5, 300],
    ]
    women = [["sku", "stock", "Price Net", "weight"], [None, None, None, "kg"], ["W-1", 1, "ask", 2]]
    process = load(workbook({"Men": men, "Kids": [["sku", "stock"], ["K-1", 1]], "Women": women}), filename="a.xlsx")
    again = load(mended(errors_of(process)[1], "ask", 9), filename="errors.xlsx")
    assert (again.status, issues(again, "error")) == ("COMPLETED", [])
    found = stored()
    wanted = {"price": 9, "stock": 5, "brand": "Loom", "segment": "Tops", "origin": "Men", "link": photo["link"]}
    assert found["T-2"].items() >= wanted.items()
    assert ("brand" in found["H-1"], found["H-1"]["segment"], found["W-1"]["origin"]) == (False, "Hats", "Women")
    assert [found[sku]["weight"]["value"] for sku in ("T-2", "W-1")] == [0.2, 2]


def test_the_mended_rows_of_a_file_without_a_header_load():
    mappings = {"federatedId": "Column 1", "price": "Column 2", "name": "Column 1"}
    configure(onRowError="skip", source={"headerRow": 0}, federatedMappings=mappings)
    _, content = errors_of(load("A,1\nB,ask\n"))
    assert load(content.replace(b",ask", b",2")).counts["created"] == 1
    assert list(stored()) == ["A", "B"]


def test_a_mended_csv_keeps_its_row_of_units():
    configure(onRowError="skip")
    _, content = errors_of(load("sku,name,weight,price\n,,g,\nA,Jar,1,1\nB,Mug,500,ask\n"))
    load(content.replace(b",ask", b",2"))
    assert stored()["B"]["weight"]["value"] == 0.5
