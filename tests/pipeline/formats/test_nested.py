"""Rows and selectors against a plain statement of the rules, on random records in both formats."""

import json
from random import Random
from xml.etree import ElementTree

import pytest

from pipeline.formats.nested.shape import Shape, ShapingNames

SELECTORS = ("p[n=a].v", "p[2].v", "c.s.p[n=b].v", "c[1].name")
KNOWN = ShapingNames.of(["c.s.sku", "title", *SELECTORS], ["c.s.sku"], Shape(SELECTORS))


def product(random, number):
    def pairs():
        return [{"n": name, "v": f"v{random.random()}"} for name in random.sample("abc", random.randint(0, 3))]

    def sizes():
        return [{"sku": f"s{random.random()}", "p": pairs()} for _ in range(random.randint(0, 3))]

    colors = [{"name": f"c{random.random()}", "s": sizes()} for _ in range(random.randint(0, 3))]
    return {"title": f"t{number}", "p": pairs(), "c": colors}


def expected_rows(record):
    def named(pairs, name):
        return next((pair["v"] for pair in pairs if pair["n"] == name), None)

    second = record["p"][1]["v"] if len(record["p"]) > 1 else None
    first_color = record["c"][0]["name"] if record["c"] else None
    for color in record["c"] or [{}]:
        for size in color.get("s") or [{}]:
            picked = [named(record["p"], "a"), second, named(size.get("p", []), "b"), first_color]
            yield [record["title"], color.get("name"), size.get("sku"), *picked]


def element(tag, value):
    made = ElementTree.Element(tag)
    if isinstance(value, str):
        made.text = value
    else:
        for key, inner in value.items():
            made.extend(element(key, one) for one in (inner if isinstance(inner, list) else [inner]))
    return made


@pytest.mark.parametrize("seed", range(12))
def test_rows_and_selectors(read, seed):
    random = Random(seed)
    records = [product(random, number) for number in range(random.choice([1, 2, 9]))]
    expected = [row for record in records for row in expected_rows(record)]
    for text in (json.dumps(records), ElementTree.tostring(element("feed", {"product": records}))):
        result = read(text, known=KNOWN, limits={"chunk_rows": random.choice([1, 4, 1000])})
        names = ("title", "c.name", "c.s.sku", *SELECTORS)
        assert [[row.get(name) for name in names] for row in result.records] == expected
        assert list(result.rows) == list(range(1, len(expected) + 1))
        assert set(SELECTORS) <= set(result.columns)


def test_a_record_that_stands_for_a_huge_table_is_refused_at_its_first_row(refusal):
    record = {"title": "x" * 500_000, "c": [{"s": [{"sku": "A"}] * 10_000}]}
    stop = refusal(json.dumps([record]), known=KNOWN)
    assert (stop.kind.code, stop.row) == ("file-over-limit", 1)


@pytest.mark.parametrize("text", ['[{"title": "t", "p": [{}, {}, {}]}]', "<f><item title='t'><c/><p/><p/></item></f>"])
def test_the_entries_of_a_record_are_limited(read, refusal, text):
    assert read(text, known=KNOWN, limits={"record_bytes": 3 * 64}).rows
    assert "2 entries" in refusal(text, known=KNOWN, limits={"record_bytes": 2 * 64}).message


@pytest.mark.parametrize("chunk_bytes", [1, 7, 1000])
def test_a_doctype_keeps_the_line_numbers(refusal, chunk_bytes):
    text = "<?xml version='1.0'?>\n<!DOCTYPE f [\n<!ENTITY e 'x'>\n]>\n<f>\n<i sku='&e;'/></f>"
    assert "Line 6 uses" in refusal(text, limits={"chunk_bytes": chunk_bytes}).message


def test_an_entity_that_names_a_file_is_not_read(refusal, tmp_path):
    (other := tmp_path / "other.txt").write_text("A")
    text = f"<!DOCTYPE f [<!ENTITY e SYSTEM '{other.as_uri()}'>]><f><i><sku>&e;</sku></i></f>"
    assert "never expanded" in refusal(text).message
