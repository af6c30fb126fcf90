import csv
import io
import json
import unicodedata
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.formats.clean import SPACES
from pipeline.formats.csv.records import Records
from pipeline.formats.xml.uniform import UniformRun
from tests.pipeline.formats.test_documents import JSON, XML
from tests.pipeline.formats.workbooks import xlsx

NAMES = ["sku", "name", "price"]
CSV = 'Prices\nsku;name;price\r\nA;"Jar; ""tall""\n";3,50\n\nB;3/4" pipe;\n'

# Each example overwrites the one file that the fixtures make.
quick = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

cells = st.text(st.sampled_from(' \t\n,;|"\\<&>=e\u0301\xa0') | st.characters(categories=["L", "N", "S"]), max_size=6)
tables = st.lists(st.tuples(st.sampled_from(["A", "007", "NA"]), cells, cells), min_size=1, max_size=5)
small_chunks = st.fixed_dictionaries({"chunk_rows": st.integers(1, 3), "chunk_bytes": st.integers(1, 40)})
marks = st.text("{}[]\",;:<>/&\\'=!?#e1-. é\r\n\t\0\ufeff", max_size=3).map(str.encode) | st.binary(max_size=2)
edits = st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 4), marks), min_size=1, max_size=3)


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([NAMES, *rows])
    return text.getvalue()


def as_json(rows):
    return json.dumps([dict(zip(NAMES, row, strict=True)) for row in rows])


def as_xml(rows):
    feed = ElementTree.Element("feed")
    for sku, name, price in rows:
        ElementTree.SubElement(ElementTree.SubElement(feed, "item", sku=sku, price=price), "name").text = name
    return ElementTree.tostring(feed)


def trimmed(rows):
    return [
        {name: unicodedata.normalize("NFC", cell.strip(SPACES)) or None for name, cell in zip(NAMES, row, strict=True)}
        for row in rows
    ]


def damaged(content, edits):
    for at, length, added in edits:
        at %= len(content)
        content = content[:at] + added + content[at + length :]
    return content


def outcome(call, *args, **options):
    try:
        return call(*args, **options)
    except StopLoad as stop:
        assert stop.kind.area == "PARSING_CSV"
        return None


@quick
@given(rows=tables, delimiter=st.sampled_from(",;\t|"), limits=small_chunks)
def test_a_written_csv_is_read_back(read, rows, delimiter, limits):
    result = read(as_csv(rows, delimiter), limits=limits, encoding="utf-8")
    assert (result.records, result.issues) == (trimmed(rows), [])


@pytest.mark.parametrize("write", [as_json, as_xml])
@quick
@given(rows=tables, limits=small_chunks)
def test_a_written_document_is_read_back(read, write, rows, limits):
    result = read(write(rows), limits=limits, encoding="utf-8")
    assert (result.records, result.issues) == (trimmed(rows), [])


@settings(quick, max_examples=10)
@given(rows=tables)
def test_a_written_workbook_is_read_back(read, rows):
    rows = [[f" {cell}" for cell in row] for row in rows]  # so that none is written as a formula
    assert read(xlsx([NAMES, *rows])).records == trimmed(rows)


@pytest.mark.parametrize(
    ("text", "filename"), [(CSV, "feed.csv"), (JSON, "feed.json"), (XML, "feed.xml")], ids=["csv", "json", "xml"]
)
@quick
@given(edits=edits, limits=small_chunks)
def test_damage_gives_a_result_or_a_message_whatever_the_chunk_size(read, look, text, filename, edits, limits):
    content = damaged(text.encode(), edits)
    result = outcome(read, content, filename)
    assert outcome(read, content, filename, limits=limits) == result
    assert outcome(look, content, filename) or not result


@settings(quick, max_examples=10)
@given(edits=edits)
def test_a_damaged_workbook_is_read_right_or_refused(read, edits):
    rows = [["A", "Jar", "4"]]
    result = outcome(read, damaged(xlsx([NAMES, *rows]), edits), "feed.xlsx")
    assert result is None or result.records == trimmed(rows)


@quick
@given(
    lines=st.lists(
        st.lists(
            st.sampled_from(["", "a", "b ", '""', '"x,y"', '"q""r"', '"l\nm"', '"\r\n"', "#", '3"', '"t"u', "\r", '"']),
            min_size=2,
            max_size=3,
        ).map(",".join),
        max_size=6,
    ),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_polars_splits_what_it_takes_as_the_csv_module_would(lines, line_end):
    text = line_end.join(["sku,name", *lines, ""])
    records = Records(iter([text]), ",", Limits())
    records.fill()
    rows = [[cell or "" for cell in row] for row in records.plain(["x", "y"], 2).rows()]
    taken = io.StringIO(text.removesuffix(records.text), newline="")
    assert rows == [row[:2] if not any(row[2:]) else row for row in csv.reader(taken)]


written_texts = st.lists(
    st.sampled_from(
        ["a", " ", "é", "\r\n", "\r", "\t", ">", "'", "&lt;", "&amp;", "&#38;", "&#x80;", "&#013;", "amp;"]
    ),
    max_size=4,
).map("".join)
oddities = st.sampled_from(
    [
        "<!-- </item><item id='x'><sku>x</sku></item> -->",
        '<item id="x"><sku><![CDATA[</item><item id="y"><sku>y</sku><size><w u="y">y</w></size></item>]]></sku></item>',
        '<item id="x"><sku>1</sku><sku>2</sku></item>',
        '<item id="x"><sku/><size><w u=""/></size></item>',
        '<item id="x"><sku>1</sku><size>a<w u="m">2</w></size></item>',
        '<item id="x"><sku>&nbsp;</sku><size><w u="m">2</w></size></item>',
        '<item id="x"><sku>\x01</sku><size><w u="m">2</w></size></item>',
        "</items><items>",
    ]
)
uniform_items = st.tuples(*[written_texts] * 4).map(
    lambda texts: '\n<item id="{}"><sku>{}</sku> <size><w u="{}">{}</w></size></item>'.format(*texts)
)


@settings(quick, max_examples=150)
@given(
    items=st.lists(st.one_of(*[uniform_items.map(lambda item: item * 3)] * 5, oddities), min_size=3, max_size=9),
    size=st.integers(60, 500),
)
def test_runs_of_uniform_xml_give_what_the_parser_gives(read, items, size):
    def result(**options):
        try:
            return read(f"<feed><items>{''.join(items)}</items></feed>", "feed.xml", encoding="utf-8", **options)
        except StopLoad as stop:
            return stop.message

    # No run is taken from a file's first piece.
    assert result(limits={"chunk_bytes": size}) == result()


def test_most_of_a_uniform_xml_is_read_in_runs(read, monkeypatch):
    in_runs = []
    monkeypatch.setattr(UniformRun, "values", lambda run: in_runs.append(len(run)) or [])
    single = read(as_xml([("A", "Jar", "4")] * 1000), "feed.xml", limits={"chunk_bytes": 5000}).records
    assert len(single) + sum(in_runs) == 1000
    assert len(single) < 300
