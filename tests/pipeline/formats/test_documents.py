import pytest

from pipeline.core.table import Kind

JSON = """[{"sku": 31.10, " name ": " Jar ", "cost": {"net": 2.5E-3}, "on": true, "tags": ["a", 1, null], "x": null},
 {}, {"sku": "B", "tags": [], "images": [{"url": "u"}, {"url": "v"}]}]"""
XML = """<?xml version="1.0"?><feed><title>Spring</title><items>
  <item sku="A"><name>Salt &amp; Pepper</name><price currency="EUR">4.50</price><tag>a</tag><tag>b</tag></item>
  <item sku="B"><name><![CDATA[Mug <tall>]]></name><tag/><size> <w>3</w> </size><info>A <b>big</b> one</info></item>
</items></feed>"""


def test_json_values(read):
    result = read(JSON)
    assert result.rows == {
        1: {"sku": "31.10", "name": "Jar", "cost.net": "0.0025", "on": True, "tags": ["a", "1"], "x": None},
        3: {"sku": "B", "tags": None, "images.url": ["u", "v"]},
    }
    assert (result.kinds[1]["sku"], result.kinds[3]["sku"]) == (Kind.TYPED, Kind.RAW)


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ('\ufeff{"sku": "A"}\r\n\r\n{"sku": "B"}', []),
        ('{"page": {"tags": [1]}, "data": {"items": [{"sku": "A"}, {"sku": "B"}]}}', [(None, "nested-records")]),
    ],
)
def test_json_lines_and_wrapped_arrays(read, text, codes):
    result = read(text)
    assert (result.rows, result.codes) == ({1: {"sku": "A"}, 2: {"sku": "B"}}, codes)


@pytest.mark.parametrize("known", [("sku",), ("other",), ()])
def test_one_json_line_is_a_row(read, known):
    assert read('{"tags": ["a"], "sku": "A"}', known=known).records == [{"tags": ["a"], "sku": "A"}]


def test_one_json_line_with_a_list_of_objects_is_a_row(read):
    assert read('{"sku": "A", "parts": [{"sku": "B"}]}').records == [{"sku": "A", "parts.sku": ["B"]}]


def test_a_repeated_json_name_loses_nothing(read):
    result = read('[{"a.b": 1, "a": {"b": 2}, "c": 3, "c": 4}]')
    assert result.records == [{"a.b": "1", "a.b (2)": "2", "c": "3", "c (2)": "4"}]
    assert result.codes == [(None, "repeated-header")] * 2


@pytest.mark.parametrize(
    ("text", "row", "words"),
    [
        ('[{"sku": "A", "name": ', 1, "ends too early"),
        ('[{"sku": "A"}', None, "ends too early"),
        ('[{"sku": "A"},\n{sku: 1}]', 2, "line 2"),
        ('[{"sku": "A"}, 5]', 2, "not an object"),
        ('[{"sku": "A"}, {"sku": "\\ud800"}]', 2, "half a character"),
        ('[{"\\ud800": 1}]', 1, "half a character"),
        ("[" + '{"a":' * 5000, 1, "64 levels"),
        ("[]", None, "no data"),
        ('{"products": []}', None, "no data"),
        ("", None, "no data"),
    ],
)
def test_json_faults(refusal, text, row, words):
    stop = refusal(text, "feed.json")
    assert stop.row == row
    assert words in stop.message


def test_xml_values(read):
    assert read(XML).rows == {
        1: {"sku": "A", "name": "Salt & Pepper", "price.currency": "EUR", "price": "4.50", "tag": ["a", "b"]},
        2: {"sku": "B", "name": "Mug <tall>", "tag": None, "size.w": "3", "info": "A big one"},
    }


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("<f><item><id>A</id><x>1</x></item></f>", 1),
        ("<f><items><item><id>A</id><t>1</t><t>2</t></item></items></f>", 1),
        ("<f><item><sku>A</sku><name>J</name><i u='1'/><i u='2'/></item></f>", 1),
        ("<f><item><sku>A</sku><i u='1'/><i u='2'/></item></f>", 1),
        ("<f><head><name>Shop</name></head><item id='A'/><item id='B'/></f>", 2),
        ("<f><c id='1'/><c id='2'/><c id='3'/><item sku='A'/><item sku='B'/></f>", 2),
        ("<f><g><item sku='A' name='J'/></g><g><item sku='B'/><item sku='C'/></g></f>", 3),
        ("<f><item sku='A' name='J'><v sku='1' name='S' price='2'/><v/></item><item sku='B'/></f>", 2),
    ],
)
def test_the_row_element(read, text, count):
    result = read(text, known=["sku", "name", "price", "i.u"])
    assert (result.used["element"], len(result.rows)) == ("item", count)


def test_a_prefix_stays_only_where_it_is_needed_or_known(read):
    text = "<f xmlns:g='g'><i id='1'><g:sku>A</g:sku><g:x>1</g:x><g:l>2</g:l><l>3</l><id>4</id></i></f>"
    assert read(text, known=["g:x"]).columns == ["@id", "sku", "g:x", "g:l", "l", "id"]


@pytest.mark.parametrize(("declared", "real"), [("ISO-8859-1", "cp1252"), ("utf-16", "utf-8"), ("UTF-16", "utf-16")])
def test_xml_encodings(read, declared, real):
    result = read(f"\n<?xml version='1.0' encoding='{declared}'?><f><i name='é €'/></f>".encode(real))
    assert (result.records, result.issues) == ([{"name": "é €"}], [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<!DOCTYPE f [<!ENTITY e 'x'>]><f><i a='&e;'/></f>", "entities"),
        ("<!DOCTYPE f SYSTEM 'f.dtd'><f><i><a>&e;</a></i></f>", "entities"),
        ("<!DOCTYPE f [<!ATTLIST i a CDATA 'x'>]><f><i b='1'/></f>", "defaults"),
        ("<f>\n<i>a & b</i></f>", "line 2"),
        ("<f><i a='1'/>", "broken"),
        ("<f><title>Spring</title><items/></f>", "no data"),
        ("", "no data"),
    ],
)
def test_xml_faults(refusal, text, words):
    assert words in refusal(text, "feed.xml").message


@pytest.mark.parametrize("text", ['[{"a": {"b": "four"}, "c": 1}]', "<f><i c='1'><b>four</b></i></f>"])
@pytest.mark.parametrize(("limit", "most"), [("document_depth", 3), ("columns", 2), ("cell_bytes", 4)])
def test_limits_are_exact(read, refusal, text, limit, most):
    assert len(read(text, limits={limit: most}).rows) == 1
    assert refusal(text, limits={limit: most - 1}).kind.code == "file-over-limit"


def test_an_endless_xml_tag_is_refused_before_its_end(read, refusal):
    limits = {"chunk_bytes": 30, "record_bytes": 200}
    assert len(read("<f>" + "<i sku='A'/>" * 99 + "</f>", limits=limits).rows) == 99
    assert "A record is larger" in refusal("<f><i sku='" + "x" * 999, limits=limits).message


def test_a_dtd_that_only_describes_is_passed_over(read):
    dtd = "<!DOCTYPE f [<!ELEMENT i EMPTY><!ATTLIST i sku CDATA #REQUIRED name CDATA #IMPLIED>]>"
    assert read(dtd + "<f><i sku='A'/></f>").records == [{"sku": "A"}]


def test_peek_puts_the_names_in_row_zero(look):
    assert look('[{"a": 1}, {"b": [2, 3]}]').grid == [(0, ["a", "b"]), (1, ["1", ""]), (2, ["", "2, 3"])]
