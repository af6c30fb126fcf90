import gc
import gzip
import io
import tarfile
import tempfile
import zipfile

import pytest

from pipeline.core.issues import StopLoad
from pipeline.core.limits import MIB, Limits
from pipeline.definitions.source import Source
from pipeline.formats.archives.members import data_files
from pipeline.formats.files import check_size, has_doubtful_encoding, is_document
from tests.pipeline.formats.archives import with_field, zipped
from tests.pipeline.formats.workbooks import xlsx
from tests.pipeline.loads import codes_of, rules, run

CSV = b"sku,name\nA,Jar\n"
FILES = {
    "feed.csv": CSV,
    "feed.json": b'[{"sku": "A", "name": "Jar"}]',
    "content.xml": b'<f><i sku="A" name="Jar"/></f>',
    "feed.xlsx": xlsx([["sku", "name"], ["A", "Jar"]]),
}
EXTRAS = {
    "__MACOSX/._feed.csv": b"\0\5",
    ".DS_Store": b"\0",
    "pictures/": b"",
    "pictures/A.JPG": b"\xff\xd8\xff",
    "README.txt": "sku;the id\nname;the name\n",
    "Hinweise.txt": "Guten Tag,\nanbei die Preise, netto.\nGruss, Eisenwald\n",
    "feed.xsd": "<schema/>",
}
SEVERAL = zipped({"2026/Prices 10.csv": CSV, "stock.txt": "sku;stock\nB;1\n", "2026/prices [9].csv": "sku\nC\n"})


@pytest.fixture(autouse=True)
def no_file_is_left(tmp_path, monkeypatch):
    """Without the collector's help, which a busy worker may not get for long."""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    gc.disable()
    yield scratch
    gc.enable()
    gc.collect(0)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("pack", ["zip", "gz"])
def test_every_format(read, look, name, pack, no_file_is_left):
    content = gzip.compress(FILES[name]) if pack == "gz" else zipped({name: FILES[name], **EXTRAS})
    result = read(content, "upload")
    assert result.records == [{"sku": "A", "name": "Jar"}]
    assert result.used.get("member") == (name if pack == "zip" else None)
    assert look(content).grid[-1][1] == ["A", "Jar"]
    assert list(no_file_is_left.iterdir()) == []


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CSV[:5]) + gzip.compress(CSV[5:]) + bytes(100),
        gzip.compress(gzip.compress(CSV)),
        zipped({"feed.csv.gz": gzip.compress(CSV)}),
        zipped({"../../feed": CSV}, zipfile.ZIP_STORED),
        zipped({"/VAREFIL.DAT": CSV, "info.txt": "Hello"}),
    ],
    ids=["parts", "twice", "gzip in zip", "climbing", "absolute"],
)
def test_other_ways_to_pack(read, content):
    assert read(content).records == [{"sku": "A", "name": "Jar"}]


@pytest.mark.parametrize(
    ("member", "sku"),
    [("stock.txt", "B"), ("prices 1*.CSV", "A"), ("prices [9].csv", "C"), ("2026\\Prices 10.csv", "A")],
)
def test_member_picks(read, member, sku):
    assert read(SEVERAL, member=member).records[0]["sku"] == sku


def test_member_means_nothing_to_a_plain_file(read):
    assert read(CSV, member="other.csv").records == [{"sku": "A", "name": "Jar"}]


def test_the_data_files_are_listed(save):
    assert sorted(data_files(save(SEVERAL), "a.zip")) == ["2026/Prices 10.csv", "2026/prices [9].csv", "stock.txt"]
    assert data_files(save(FILES["feed.xlsx"]), "a.zip") == data_files(save(CSV), "a.csv") == []


def tar():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("feed.csv"))
    return content.getvalue()


ONE = zipped({"feed.csv": CSV * 50})
FAULTS = {
    "several": (SEVERAL, None, "several-members", '"2026/Prices 10.csv", "2026/prices [9].csv" and "stock.txt"'),
    "several fit": (SEVERAL, "*.csv", "several-members", "2 data files that fit"),
    "missing": (ONE, "prices.csv", "missing-member", 'only "feed.csv"'),
    "no data": (zipped({"a.jpg": "", "readme.txt": ""}), None, "no-data", '"a.jpg" and "readme.txt"'),
    "password": (with_field(ONE, 8, b"\1\0"), None, "protected-file", "password"),
    "cut zip": (ONE[:-30], None, "broken-file", "cut off"),
    "cut gzip": (gzip.compress(CSV)[:-4], None, "broken-file", "cut off"),
    "wrong checksum": (gzip.compress(CSV)[:-8] + bytes(8), None, "broken-file", "damaged"),
    "understated size": (with_field(ONE, 24, b"\x0f\0\0\0"), None, "broken-file", "damaged"),
    "overstated size": (with_field(ONE, 24, b"\0\0\0\x7f"), None, "file-over-limit", "1 GiB for CSV"),
    "bzip2": (zipped({"feed.csv": CSV}, zipfile.ZIP_BZIP2), None, "unsupported-file", "Deflate"),
    "tar": (tar(), None, "unsupported-file", "another archive"),
    "zip in zip": (zipped({"feed.zip": ONE}), None, "unsupported-file", "another archive"),
    "a PDF": (gzip.compress(b"%PDF-1.7"), None, "unsupported-file", "PDF"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_faults(refusal, fault, no_file_is_left):
    content, member, code, words = FAULTS[fault]
    stop = refusal(content, "feed.zip", member=member, limits={"csv_bytes": 1024 * MIB})
    assert (stop.kind.code, words in stop.message) == (code, True), stop.message
    assert list(no_file_is_left.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "limit"), [("feed.csv", "csv_bytes"), ("feed.json", "document_bytes"), ("feed.xlsx", "spreadsheet_bytes")]
)
def test_the_limit_is_that_of_the_format_inside(read, refusal, name, limit):
    size = len(FILES[name])
    for content in (gzip.compress(FILES[name]), zipped({"data": FILES[name]})):
        assert read(content, limits={limit: size}).rows
        assert "Unpacked" in refusal(content, limits={limit: size - 1}).message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("feed.csv", "sku,price\nA,4\nB,5\nTotal,9\nTotal cost,9\n"),
        ("feed.csv", 'sku,name\nA,"Jar\n'),
        ("feed.json", '[{"sku": "A"}, {"sku": '),
        ("feed.xml", "<f><i sku='A'/><i sku='B'/></f>"),
        ("feed.xml", "<f><i sku='A'/><i"),
        ("feed.xlsx", FILES["feed.xlsx"]),
    ],
    ids=range(6),
)
def test_a_load_leaves_no_copy(name, content, no_file_is_left):
    codes_of(run(zipped({name: content}), rules(), filename="feed.zip"))
    assert list(no_file_is_left.iterdir()) == []


def test_what_is_asked_of_a_file_is_asked_of_the_feed(save):
    path = save(zipped({"a.json": FILES["feed.json"], "b.csv": "sku,name\nA,Ø\n".encode("cp1252")}))
    assert [is_document(path, "a.zip", Source(member=name)) for name in ("a.json", "b.csv", "c")] == [
        True,
        False,
        False,
    ]
    assert [has_doubtful_encoding(path, "a.zip", Source(member=name)) for name in ("a.json", "b.csv")] == [False, True]


def test_an_upload_is_held_to_the_largest_limit():
    check_size(300 * MIB, "feed.xml.GZ", Limits())
    with pytest.raises(StopLoad, match="4 GiB for an archive"):
        check_size(4097 * MIB, "feed.zip", Limits())
