"""Damaged workbooks that are text, and tables laid out at random, are refused or read. See test_fuzz.py."""

from contextlib import suppress
from xml.parsers.expat import ExpatError

from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.definitions.source import Source
from pipeline.engine.intake import FileRows
from pipeline.formats.spreadsheet.sheet_worker.excel_xml import excel_xml_book
from pipeline.formats.spreadsheet.sheet_worker.html_tables import html_book
from pipeline.formats.spreadsheet.sheet_worker.links import link_formula, work_out_links
from pipeline.formats.spreadsheet.sheet_worker.notes import Fault
from pipeline.formats.spreadsheet.sheet_worker.rows import rows_of
from pipeline.suggest.layout import propose_layout
from tests.guards.mutation import mutate, mutate_text
from tests.guards.test_fuzz import fuzz
from tests.pipeline.formats.workbooks import excel_xml, xml_row
from tests.pipeline.loads import rules

PAGE = """<html><meta charset="cp1252"><table><tr><td><table><thead><tr><th rowspan=2>sku<th colspan=2>Price
<tr><th>Net<th>Gross<tbody><tr><td>A<td rowspan=2><a href="https://example.com">4</a><td>5<br>6<tr><td>B<td>7
</table></table>"""
BOOK = excel_xml(
    xml_row("sku", "name", "price"),
    '<Row ss:Index="3"><Cell ss:MergeAcross="1" ss:MergeDown="1"><Data ss:Type="Number">1</Data></Cell>'
    '<Cell ss:Index="4" ss:Formula="=HYPERLINK(&quot;https://example.com/&quot;&amp;RC[-3])"/></Row>',
)
MARKUP_WORDS = ["<table>", "</table>", "<tr>", "<td>", " rowspan=0", " colspan=99999", "</Row>", "-1", "9" * 12]
CELLS = ["", "", "", "sku", "name", "Price", "Net", "[g]", "kg", "A-1", "B", "Kitchen", "4", "4.5", "Total", "Column 1"]
SOURCES = [{}, {"headerRow": 0}, {"headerRow": 2}, {"headings": "name"}, {"headings": "x", "fillDown": ["name", "sku"]}]


def rows_read(path, source, limits):
    """The products, or the code of the fault that ends the load."""
    context = rules(source=source)
    context.limits = limits
    try:
        chunks = FileRows(path, "feed.xls", context, is_load=True).chunks()
        return [row for table, _ in chunks for row in zip(table.rows, table.records(), strict=True)]
    except StopLoad as stop:
        return stop.kind.code


def test_workbooks_that_are_text(tmp_path):
    seeds = [PAGE.encode(), BOOK.encode()]

    def check(data):
        (path := tmp_path / "upload").write_bytes(data)
        rows_read(path, {}, Limits())

    fuzz(lambda random: [mutate(random, random.choice(seeds), MARKUP_WORDS, seeds)], check, tries=6)


def test_their_parsers():
    """Without the child process, which would hide a fault as a damaged file."""

    def make(random):
        parse, seed = random.choice([(html_book, PAGE), (excel_xml_book, BOOK)])
        return parse, mutate(random, seed.encode(), MARKUP_WORDS, [seed.encode()]).decode(errors="replace") or " "

    def check(parse, text):
        with suppress(Fault, *((ExpatError, ValueError) if parse is excel_xml_book else ())):
            book = parse([text.replace("\0", " ")], 100_000)
            for name in book.names:
                work_out_links(book.sheet(name), book.notes(name))
                list(rows_of(book.sheet(name), book.notes(name)))

    fuzz(make, check, tries=300)


def test_link_formulas():
    seeds = ['=HYPERLINK("a"&$B2,"b")', 'of:=HYPERLINK(CONCATENATE("a";[.A1]))', "=HYPERLINK(R[-1]C2,RC)"]

    def make(random):
        return mutate_text(random, seeds, list('"&(),;[]$')), (3, 3), (2, 2), random.random() < 0.3

    fuzz(make, link_formula, tries=300)


def test_no_layout_depends_on_the_chunk_size(tmp_path):
    def make(random):
        width = random.randint(2, 5)
        rows = [[random.choice(CELLS) for _ in range(width)] for _ in range(random.randint(1, 8))]
        rows.insert(random.randint(0, 2), ["sku", "name", "Price", "", "weight"][:width])
        return "".join(",".join(cells) + "\n" for cells in rows), random.choice(SOURCES)

    def check(text, source):
        (path := tmp_path / "upload").write_text(text)
        whole, by_row = (rows_read(path, source, limits) for limits in (Limits(), Limits(chunk_rows=1)))
        assert whole == by_row or (isinstance(whole, str) and isinstance(by_row, str))
        propose_layout(path, "feed.csv", Source(), (), Limits())

    fuzz(make, check, tries=25)
