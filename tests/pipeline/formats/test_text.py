import polars as pl
import pytest

from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import MIB, Limits
from pipeline.formats import text
from pipeline.formats.clean import clean_headers, clean_text
from pipeline.formats.files import check_size, format_of


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["Kübel", "Acme® jar, 90°", "木製の椅子", "Стол"])
def test_unicode_needs_no_setting(read, encoding, name):
    result = read(f"sku\tname\r\nA\t{name}\r\n".encode(encoding))
    assert (result.records, result.issues) == ([{"sku": "A", "name": name}], [])


@pytest.mark.parametrize("name", ["Crème brûlée 5 €", "Café", "Größe", "Größer", "24” TV", "Blåbær", "São João"])
def test_other_bytes_are_windows_1252(read, name):
    result = read(f"sku;n\nA;{name}\n\n".encode("cp1252"))
    assert result.records == [{"sku": "A", "n": name}]
    assert "Windows-1252" in result.issues[0]["message"]
    assert "encoding" in result.issues[0]["message"]


@pytest.mark.parametrize(("stated", "real"), [("cp1251", "cp1251"), ("utf-16", "utf-16"), ("utf-8", "utf-8-sig")])
def test_a_stated_encoding_is_used_without_a_warning(read, stated, real):
    result = read("sku;name\nA;Стол\n".encode(real), encoding=stated)
    assert (result.records, result.issues) == ([{"sku": "A", "name": "Стол"}], [])


@pytest.mark.parametrize("data", [b"a,b\nx,\x81\n", b"a,b\nx,\x81"])
def test_bytes_that_fit_no_encoding_name_the_setting(refusal, data):
    assert "set encoding" in refusal(data).message.lower()


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Стол обеденный раздвижной", "Стул деревянный с мягким сиденьем"]),
        ("cp1250", ["Krzesło dębowe z miękkim siedziskiem", "Łóżko drewniane podwójne", "Stół rozkładany biały"] * 3),
        ("cp1253", ["Καρέκλα ξύλινη με μαξιλάρι", "Τραπέζι κουζίνας από δρυ"]),
        ("cp1254", ["Ahşap sandalye kırmızı döşemeli", "Açılır yemek masası", "Çalışma koltuğu ışıklı"] * 3),
        ("gb18030", ["实木餐桌可以折叠", "带有软垫的木制椅子", "办公室使用的电脑桌"]),
        ("cp932", ["木製の椅子", "折りたたみ式のテーブル"]),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 20_000])
def test_other_code_pages_need_no_setting(read, encoding, names, plain_rows):
    rows = "A;Jar\n" * plain_rows + "".join(f"A;{name}\n" for name in names)
    records = read((f"sku;name\n{rows}" + "A;Jar\n" * plain_rows).encode(encoding)).records
    assert [row["name"] for row in records if row["name"] != "Jar"] == names


@pytest.mark.parametrize("name", ["Stół", "Kőműves"])
def test_an_unsure_guess_shows_its_words(read, name):
    result = read(f"sku;name\nA;{name}\n".encode("cp1250"))
    (issue,) = result.issues
    assert (issue["code"], issue["value"]) == ("doubtful-encoding", result.used["encoding"])
    assert any(f'"{word}"' in issue["message"] for word in result.records[0]["name"].split())


@pytest.mark.parametrize("stated", ["cp1252", "cp1251", "latin-1", "cp932"])
def test_valid_utf_8_wins_over_a_stated_code_page(read, stated):
    assert read("sku,name\nA,Acme™ Стол\n", encoding=stated).records[0]["name"] == "Acme™ Стол"


def test_one_broken_byte_does_not_turn_utf_8_into_a_code_page(refusal):
    assert "line 5 cannot be read as UTF-8" in refusal(("sku,name\n" + "A,Acme™\n" * 3).encode() + b"B,\xe9\n").message


def test_a_byte_that_does_not_fit_the_stated_encoding_names_its_line(refusal):
    assert "0xE9 on line 2 cannot be read as UTF-8. Set encoding" in refusal(b"a,b\nx,\xe9\n", encoding="utf-8").message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("size", range(60, 72))
def test_the_sample_never_ends_inside_a_character(read, monkeypatch, encoding, size):
    monkeypatch.setattr(text, "SAMPLE_BYTES", size)
    result = read(("sku,name\n" + "A,Kübel é\n" * 9).encode(encoding))
    assert (result.used["encoding"], result.records) == (encoding, [{"sku": "A", "name": "Kübel é"}] * 9)


def test_ascii_in_the_sample_may_be_followed_by_utf_8(read, monkeypatch):
    monkeypatch.setattr(text, "SAMPLE_BYTES", 16)
    assert read("sku,name\nA,Jar\nB,Kübel\n").records[1]["name"] == "Kübel"


def test_half_a_character_does_not_decode(refusal):
    assert refusal(b"a,b\nx,+2AA-\n", encoding="utf-7").kind.code == "undecodable-text"


def test_a_bad_byte_after_the_sample_fails_the_load(refusal, monkeypatch):
    monkeypatch.setattr(text, "SAMPLE_BYTES", 16)
    assert "line 4 cannot be read as UTF-8" in refusal("sku,name\nA,Öl\nB,Mug\n".encode() + b"C,\xe9\n").message


@pytest.mark.parametrize(
    ("content", "filename", "expected"),
    [
        ("sku\tname\n", "feed.xls", "csv"),
        ("[id],name\n", "feed", "csv"),
        ("<id>,name\n", "feed", "csv"),
        ('[\n {"sku": 1}]', "feed.csv", "json"),
        ('// exported today\n[{"sku": 1}]', "feed.json", "json"),
        ("[1]", "feed.JSON", "json"),
        ('{"sku": 1}'.encode("utf-16"), "feed", "json"),
        ("<feed><item/></feed>", "feed.txt", "xml"),
    ],
)
def test_content_decides_the_format(save, content, filename, expected):
    assert format_of(save(content), filename).format == expected


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (b"%PDF-1.7\n", "PDF"),
        (b"\x89PNG\r\n", "image"),
        (b"\x1f\x8b\x08", "archive"),
        (b"PK\x05\x06" + bytes(18), "ZIP"),
        (b"PK\x03\x04cut short", "damaged"),
        (b"<html><body>", "web page"),
        (bytes(range(256)) * 4, "binary"),
    ],
)
def test_other_files_are_named(refusal, content, word):
    assert word in refusal(content).message


def test_an_upload_is_held_to_the_limit_of_its_format():
    check_size(101 * MIB, "feed.csv", Limits())
    with pytest.raises(StopLoad, match="100 MiB"):
        check_size(101 * MIB, "feed.XLSX", Limits())


def test_cleaning():
    assert clean_text(pl.Series([" e\0\u0301\xa0", "\0 ", None])).to_list() == ["é", None, None]
    assert clean_headers([" a\n b", "a b", ""], Report()) == ["a b", "a b (2)", "Column 3"]
