"""Each default limit, just past it, in a real process whose memory and time are capped."""

import gzip
import json
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path

import pytest

from loader_admin.infra.environment import read_limits
from pipeline.core.limits import MIB, Limits
from tests.guards.capped import refusal
from tests.loading import BASE_SETUP, apply, configure, issues, load
from tests.pipeline.formats.archives import with_field, zipped
from tests.pipeline.formats.workbooks import xlsx
from tests.serving import CASE_CONFIG, Installation

DEFAULT = Limits()


def sized(size):
    """Takes no room on the disk."""

    def write(path):
        with path.open("wb") as file:
            file.truncate(size)

    return write


def text(make):
    return lambda path: path.write_text(make())


def inflating(path):
    path.write_bytes(xlsx([["sku"], ["A"]]))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book, book.open("xl/more", "w") as part:
        for _ in range(DEFAULT.spreadsheet_unpacked_bytes // MIB):
            part.write(bytes(MIB))


def far_cell(row, column):
    return lambda path: path.write_bytes(xlsx([["sku"], ["A"]], edit=lambda sheets: sheets[0].write(row, column, "x")))


def packed(make):
    return lambda path: path.write_bytes(make())


def understated_zip():
    """Says that it holds 1 MiB, and holds 10 GiB."""
    packer = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    block = packer.compress(b"A\n" * MIB) + packer.flush(zlib.Z_FULL_FLUSH)
    stored = zipped({"feed.csv": block * 5_000 + packer.flush()}, zipfile.ZIP_STORED)
    return with_field(with_field(stored, 10, b"\x08\0"), 24, MIB.to_bytes(4, "little"))


def under_one_name():
    return json.dumps([{"a" * MIB: dict.fromkeys(map(str, range(1_999)), 1)}])


def laughs():
    levels = (f"<!ENTITY e{level + 1} '{f'&e{level};' * 10}'>" for level in range(9))
    return f"<!DOCTYPE f [<!ENTITY e0 'ha'>{''.join(levels)}]><f><i sku='&e9;'/></f>"


FILES = {
    "large.csv": (sized(DEFAULT.csv_bytes + 1), "limit of 4 GiB for CSV"),
    "long.csv": (text(lambda: "sku\n" + "A\n" * (DEFAULT.rows + 1)), "limit of 10,000,000 rows"),
    "wide.csv": (text(lambda: ("sku" + ",a" * DEFAULT.columns + "\n") * 2), "limit of 2,000 columns"),
    "cell.csv": (text(lambda: "sku,name\nA," + "a" * (DEFAULT.cell_bytes + 1)), "limit of 1 MiB"),
    "large.xlsx": (sized(DEFAULT.spreadsheet_bytes + 1), "limit of 100 MiB for a spreadsheet"),
    "inflating.xlsx": (inflating, "Unpacked, the spreadsheet is larger than the limit of 1 GiB"),
    "sparse.xlsx": (far_cell(10_000, 1_999), "limit of 20,000,000 cells"),
    "large.json": (sized(DEFAULT.document_bytes + 1), "limit of 256 MiB for JSON"),
    "deep.json": (text(lambda: '{"a":' * 65 + "1" + "}" * 65), "limit of 64 levels"),
    "name.json": (text(under_one_name), "limit of 2,000 characters"),
    "large.xml": (sized(DEFAULT.document_bytes + 1), "limit of 256 MiB for XML"),
    "deep.xml": (text(lambda: "<a>" * 65 + "1" + "</a>" * 65), "limit of 64 levels"),
    "laughs.xml": (text(laughs), "DTD entities"),
    "bomb.gz": (
        packed(lambda: gzip.compress(b"A\n" * MIB) * 20_000),
        "Unpacked, the file is larger than the limit of 4 GiB",
    ),
    "bomb.zip": (packed(understated_zip), "damaged"),
    "names.zip": (packed(lambda: zipped({f"{n:060000}": "" for n in range(150)})), "list of files is longer"),
}
EXPRESSIONS = {
    "memory": ("{sku}.repeat(129 * 2 ** 20).split('').length", "memory limit of 128 MiB"),
    "time": ("(() => { while ({sku}) { } })()", "time limit of 5 s"),
}


def computing(expression):
    return {"conditionalColumns": [{"toProperty": "brand", "default": expression}]}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One installation serves all, since a refusal stores nothing."""
    installation = Installation(tmp_path_factory.mktemp("limits"))
    configs = [CASE_CONFIG | {"name": name} | computing(source) for name, (source, _) in EXPRESSIONS.items()]
    installation.apply(**BASE_SETUP, loaderConfigs=[CASE_CONFIG, *configs])
    return installation


@pytest.mark.parametrize("name", FILES)
def test_a_file(shared, tmp_path, name):
    write, words = FILES[name]
    write(tmp_path / name)
    assert words in refusal(shared, "load", "case", tmp_path / name)


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_an_expression(shared, name):
    assert EXPRESSIONS[name][1] in refusal(shared, "load", name, shared.write("feed.csv", "sku,name\nA,Jar\n"))


@pytest.mark.parametrize(
    "write",
    [
        sized(1024 * MIB),
        text(lambda: "".join(f"a{n + 1}: &a{n + 1} [{(f'*a{n}, ' if n else 'ha, ') * 10}]\n" for n in range(12))),
    ],
    ids=["large", "aliases"],
)
def test_a_set_up_file(shared, tmp_path, write):
    write(tmp_path / "setup.yaml")
    assert "limit of 10 MiB for a set-up file" in refusal(shared, "apply", tmp_path / "setup.yaml")


@pytest.mark.parametrize(
    ("limit", "value", "filename", "content", "words"),
    [
        ("CSV_BYTES", 9, "feed.json", "sku,name\nA,Jar", "9 bytes for CSV"),
        ("ROWS", 2, "feed.csv", "sku\nA\nB\nC", "2 rows"),
        ("COLUMNS", 2, "feed.csv", "sku,a,b\nA,1,2", "2 columns"),
        ("CELL_BYTES", 3, "feed.csv", "sku\néé", "3 bytes"),
        ("SPREADSHEET_BYTES", 99, "feed.csv", xlsx([["sku"], ["A"]]), "99 bytes for a spreadsheet"),
        ("SPREADSHEET_UNPACKED_BYTES", 99, "feed.xlsx", xlsx([["sku"], ["A"]]), "99 bytes"),
        ("SPREADSHEET_CELLS", 2, "feed.xlsx", xlsx([["sku"], ["A"], ["B"]]), "2 cells"),
        ("DOCUMENT_BYTES", 9, "feed.csv", '[{"sku": "A"}]', "9 bytes for JSON"),
        ("DOCUMENT_DEPTH", 2, "feed.xml", "<f><i><sku>A</sku></i></f>", "2 levels"),
        ("RECORD_BYTES", 9, "feed.json", '[{"sku": "A", "name": "Jar', "9 bytes"),
        ("NESTED_NAME_LENGTH", 3, "feed.json", '[{"sku": "A", "cost": {"net": 1}}]', "3 characters"),
        ("NESTED_NAME_LENGTH", 3, "feed.xml", "<f><i sku='A'><cost net='1'/></i><i/></f>", "3 characters"),
    ],
    ids=lambda value: str(value)[:26] if not isinstance(value, bytes) else "",
)
def test_the_environment_sets_a_limit(products, settings, monkeypatch, limit, value, filename, content, words):
    monkeypatch.setenv(f"LOADER_LIMIT_{limit}", str(value))
    settings.LIMITS = read_limits()
    assert f"limit of {words}" in issues(load(content, filename=filename), "error")[0]["message"]


@pytest.mark.parametrize(("pattern", "stops"), [(".*x|y", True), ("y", False)])
def test_a_pattern_that_is_slow_on_a_long_cell_is_stopped(products, settings, pattern, stops):
    settings.LIMITS = Limits(expression_seconds=1)
    rule = {"op": "regex_replace", "field": "description", "find": pattern, "replace": "z"}
    apply(adapters=[{"name": "acme", "typePath": "item:product", "transformRules": [rule]}])
    configure(adapter="acme")
    errors = issues(load("sku,name,description\nA,Jar," + "y" * MIB), "error")
    assert ["time limit of 1 s" in error["message"] for error in errors] == [True] * stops


def test_the_manual_lists_every_limit():
    page = (Path(__file__).parents[2] / "docs/running/deployment.md").read_text()
    names = {f"LOADER_LIMIT_{limit.name.upper()}" for limit in fields(Limits)} - {"LOADER_LIMIT_MATERIALIZE_BYTES"}
    assert [name for name in names if f"`{name}`" not in page] == []
