"""Excel 2003 XML, HTML tables, links in each format, and workbooks with a password."""

import io
import struct
import zipfile

import pytest

from pipeline.core.limits import Limits
from pipeline.core.table import Kind
from pipeline.definitions.source import Source
from pipeline.formats.files import read_file
from pipeline.formats.spreadsheet.sheet_worker.links import link_formula
from tests.pipeline.formats.workbooks import excel_xml, ods, ods_cell, respelled, xls, xlsx, xml_row

TABLE = "<table><tr><th>sku<th>name<th>price<tr><td>A<td>{}<td>4</table>"
JAR = [{"sku": "A", "name": "Jar", "price": "4"}]


@pytest.fixture
def links(save):
    def links(content):
        ((table, _),) = read_file(save(content), "feed.xls", Source(), ["sku"], Limits()).chunks()
        return table["link"].addresses().text.to_list()

    return links


def test_a_table_inside_those_that_lay_out_the_page(read):
    letterhead = "<table><tr><td>Acme<td>Main Street<tr><td>Phone<td>123</table>"
    page = f"<!-- saved --><meta charset=utf-8><table><tr><td>{letterhead}<tr><td>Menu<td>{TABLE.format('Jar')}</table>"
    assert read(page, "feed.xls").records == JAR
    assert read(page, "feed.xls", known=()).records == JAR


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<b>Tall\n  <i>jar</b>&nbsp;<br>\nwith lid", "Tall jar\xa0\nwith lid"),
        ("<script>a = '<td>'</script>Jar<!-- old --><button>Buy</button>", "Jar"),
        ("<table><tr><td>Size<td>L</table>", "Size L"),
        ("<img src='https://example.com/a.jpg'>", "https://example.com/a.jpg"),
    ],
)
def test_a_cell_reads_as_a_browser_shows_it(read, cell, text):
    assert read(TABLE.format(cell), "feed.xls").records == [JAR[0] | {"name": text}]


def test_spans_make_groups_and_merged_cells(read):
    page = """<table><thead><tr><th rowspan=2>sku<th rowspan=9>name<th colspan=2>Price<tr><th>Net<th>Gross
        <tbody><tr><td>A<td rowspan=2>Jar<td>4<td>5<tr><td>B<td>6<td>7</table>"""
    assert read(page, "feed.xls").rows == {
        3: {"sku": "A", "name": "Jar", "Price Net": "4", "Price Gross": "5"},
        4: {"sku": "B", "name": "Jar", "Price Net": "6", "Price Gross": "7"},
    }


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("<meta http-equiv=Content-Type content='text/html; charset=koi8-r'>", "koi8-r"),
        ("", "utf-16"),
        ("", "utf-8-sig"),
    ],
)
def test_a_page_is_read_in_its_charset(read, declared, encoding):
    result = read(f"<html>{declared}{TABLE.format('Ваза')}".encode(encoding), "feed.xls")
    assert (result.records[0]["name"], result.codes) == ("Ваза", [])


@pytest.mark.parametrize(
    "page",
    [
        "<html><body><h1>502 Bad Gateway</h1>",
        "<html><form><table><tr><td>User<td><input><tr><td>Password<td><input type=password></table></form>",
        "<html><table><tr><td>Home<td>About<tr><td>Help<td>Imprint</table><input type=PASSWORD>",
    ],
)
def test_a_page_without_data_is_refused_as_one(refusal, page):
    assert "web page" in refusal(page, "feed.xls").message


def test_a_page_that_ends_inside_a_row_is_cut_off(refusal):
    assert refusal("<table><tr><td>sku<td>price</tr><tr><td>A<td>4", "feed.xls").kind.code == "cut-off"


def test_xml_whose_root_is_called_table_stays_xml(read):
    assert read("<table><row><sku>A</sku></row><row><sku>B</sku></row></table>", "feed.xml").used["format"] == "xml"


def test_spans_count_towards_the_limit(refusal):
    page = "<table><tr><td>sku<td>name<tr>" + "<td colspan=1000 rowspan=0>a" * 50 + "</table>"
    assert refusal(page, "feed.xls", limits={"spreadsheet_cells": 10_000}).kind.code == "file-over-limit"


def test_excel_xml_has_types_formats_merges_and_places(read):
    styles = '<Styles><Style ss:ID="z"><NumberFormat ss:Format="00000"/></Style></Styles>'
    first = (
        '<Row ss:Index="4"><Cell ss:StyleID="z"><Data ss:Type="Number">420</Data></Cell>'
        '<Cell ss:MergeDown="1"><ss:Data ss:Type="String"><B>Tall</B> jar</ss:Data>'
        "<Comment><Data>old</Data></Comment></Cell>"
        '<Cell><Data ss:Type="DateTime">2026-03-04T00:00:00.000</Data></Cell></Row>'
    )
    second = '<Row><Cell><Data ss:Type="String">B</Data></Cell><Cell ss:Index="3" ss:Formula="=1+1"/></Row>'
    result = read("\n" + excel_xml(xml_row("sku", "name", "launch"), first, second, styles=styles), "feed.xls")
    assert result.rows == {
        4: {"sku": "00420", "name": "Tall jar", "launch": "2026-03-04"},
        5: {"sku": "B", "name": "Tall jar", "launch": "#UNCALCULATED!"},
    }
    assert result.kinds[4]["launch"] == Kind.TYPED


def test_excel_xml_is_read_in_its_declared_encoding(read):
    book = excel_xml(xml_row("sku", "name"), xml_row("A", "Łódź")).replace('"1.0"', '"1.0" encoding="ISO-8859-2"')
    assert read(book.encode("iso8859-2"), "feed.xls").records == [{"sku": "A", "name": "Łódź"}]


def test_excel_xml_that_is_cut_short_or_declares_entities_is_refused(refusal):
    book = excel_xml(xml_row("sku", "name"), xml_row("A", "&e;"))
    assert refusal(book.replace("&e;", "Jar")[:-30], "feed.xls").kind.code == "broken-file"
    assert refusal(book.replace("<Workbook", '<!DOCTYPE w [<!ENTITY e "x">]><Workbook'), "feed.xls")


def test_links_of_each_format(links):
    address = "https://example.com/A"
    page = (
        f"<table><tr><th>sku<th>link<tr><td>A<td><a href='{address}'>Photo</a><tr><td>B<td><a href=#top>Up</a></table>"
    )
    assert links(page) == [address, "Up"]
    cell = '<Row><Cell><Data ss:Type="String">A</Data></Cell><Cell {}><Data ss:Type="String">Photo</Data></Cell></Row>'
    linked = [f'ss:HRef="{address}"', 'ss:Formula=\'=HYPERLINK("https://example.com/"&amp;RC[-1],"Photo")\'']
    assert links(excel_xml(xml_row("sku", "link"), *map(cell.format, linked))) == [address] * 2
    formula = "table:formula='of:=HYPERLINK(\"https://example.com/\"&amp;[.A3];\"Photo\")' office:value-type='string'"
    cells = [ods_cell(f'<text:a xlink:href="{address}">Photo</text:a>'), ods_cell("Photo", formula)]
    assert links(ods(ods_cell("sku") + ods_cell("link"), *(ods_cell("A") + cell for cell in cells))) == [address] * 2


def test_a_link_in_an_xls(links):
    cells = [(0, 0, "sku"), (0, 1, "link"), (1, 0, "A"), (1, 1, "Photo")]
    labels = [(0x204, struct.pack("<4HB", row, place, 0, len(text), 0) + text.encode()) for row, place, text in cells]
    address = "https://example.com/A\0".encode("utf-16-le")
    link_class, url_class = (bytes.fromhex(f"{first}c9ea79f9bace118c8200aa004ba90b") for first in ("d0", "e0"))
    link = struct.pack("<4H16sii16si", 1, 1, 1, 1, link_class, 2, 3, url_class, len(address)) + address
    assert links(xls(*labels, (0x1B8, link))) == ["https://example.com/A"]


def test_a_shared_formula_gives_each_row_its_own_address(links):
    book = xlsx([["sku", "link"], ["A", '=HYPERLINK("https://example.com/"&A2,"Photo")'], ["B", "=7"]])
    shared = [("<f>HYPERLINK", '<f t="shared" ref="B2:B3" si="0">HYPERLINK'), ("<f>7</f>", '<f t="shared" si="0"/>')]
    assert links(respelled(book, "sheet1", *shared)) == ["https://example.com/A", "https://example.com/B"]


@pytest.mark.parametrize(
    ("formula", "address"),
    [
        ('=hyperlink( "a""b" )', ['a"b']),
        ('HYPERLINK(CONCATENATE($B$1,"x",A5),"t")', [(1, 1), "x", (5, 0)]),
        ('HYPERLINK("a"&LOWER(A5),"t")', None),
        ('HYPERLINK(Other!A5,"t")', None),
        ('HYPERLINK("a"&A5+1,"t")', None),
        ('IF(A5="","",HYPERLINK("a"))', None),
    ],
)
def test_only_joined_texts_and_cells_make_an_address(formula, address):
    found = link_formula(formula, (5, 2))
    assert (found and found.address) == address


def encrypted_ods(part):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        entry = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"
        archive.writestr("META-INF/manifest.xml", f"<manifest:manifest>{entry}</manifest:manifest>")
        archive.writestr(part, bytes(range(256)))
    return content.getvalue()


def encrypted_xlsx():
    """A compound file whose stream has the name that Office gives an encrypted package."""
    old, new = (name.encode("utf-16-le").ljust(64, b"\0") for name in ("Workbook", "EncryptedPackage"))
    return xls().replace(old + struct.pack("<H", 18), new + struct.pack("<H", 34))


@pytest.mark.parametrize(
    "content",
    [
        encrypted_xlsx(),
        xls(book_records=[(0x2F, b"\0\0" + bytes(4))]),
        xls(book_records=[(0x2F, b"\1\0\1\0\1\0" + bytes(48))]),
        encrypted_ods("content.xml"),
        encrypted_ods("encrypted-package"),
    ],
    ids=["xlsx", "xls 95", "xls", "ods", "ods as a whole"],
)
def test_a_workbook_with_a_password_is_called_that(refusal, content):
    assert refusal(content, "feed.xlsx").kind.code == "protected-file"


def test_advice_about_quotes_is_for_csv_alone(read):
    (of_sheet,) = read(xlsx([["sku", "name"], ["A", "Jar", "tall"]])).issues
    (of_csv,) = read("sku,name\nA,Jar,tall\n").issues
    assert ("quotes" in of_sheet["message"], "quotes" in of_csv["message"]) == (False, True)
