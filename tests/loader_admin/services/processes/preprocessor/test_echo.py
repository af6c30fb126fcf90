"""What a service returns as it was sent is loaded as if there were no service."""

import csv
import io
import json
import random
from datetime import date
from xml.sax.saxutils import escape

import pytest
from django.db import transaction

from loader_admin.services.processes import actions
from tests.loading import configure, finish, issues, load, stored, workbook

CELLS = {
    "name": ["Jar", 'Mug, "tall"', "a;b|c\td", "Two\nlines", "Café™", 1.125, "1.125", True, "''030236"],
    "ean": [None, "007", "'030236", 100.25, "100,25", {"value": 420, "format": "00000"}, 4006381333931],
    "price": [None, 1.125, 7.5, 1200, "1.125", "1,250", "3,50", "n/a", {"value": 0.125, "format": "0.0%"}],
    "weight": [None, 1.125, "1,5 kg", "1.250 kg", {"value": 750.125, "format": '0 "g"'}],
    "launch": [None, date(2026, 5, 4), "04/05/2026", "30/03/2026", 46000],
    "active": [None, True, False, "ja", 0],
}
SOURCES = {
    "decimalSeparator": [".", ","],
    "dateOrder": ["DMY", "MDY"],
    "emptyValues": [["n/a"]],
    "units": [{"weight": "kg"}],
}


def random_rows(rng):
    pools = {name: rng.sample(cells, 3) for name, cells in CELLS.items()}
    ids = rng.sample([100.25, "200,25", 1.125, "A", "B", "007", 12], 6)
    return [["sku", *pools], *([sku, *map(rng.choice, pools.values())] for sku in ids)]


def plain(cell):
    value = cell["value"] if isinstance(cell, dict) else cell
    return value.isoformat() if isinstance(value, date) else value


def as_csv(rows, rng):
    text = io.StringIO()
    ragged = [["Z", *range(len(rows[0]))]] * rng.randrange(2)
    lines = [list(map(plain, row)) for row in rows[:3] + ragged + rows[3:]]
    csv.writer(text, delimiter=rng.choice(",;\t")).writerows(lines)
    return text.getvalue().encode(rng.choice(["utf-8", "cp1252", "utf-16"]))


def as_json(rows, rng):
    return json.dumps([dict(zip(rows[0], map(plain, row), strict=True)) for row in rows[1:]])


def as_xml(rows, rng):
    encoding = rng.choice(["utf-8", "cp1252"])
    items = (
        "".join(f"<{name}>{escape(str(plain(cell) or ''))}</{name}>" for name, cell in zip(rows[0], row, strict=True))
        for row in rows[1:]
    )
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0" encoding="{encoding}"?><items>{body}</items>'.encode(encoding)


WRITERS = {"csv": as_csv, "xlsx": lambda rows, rng: workbook(rows), "json": as_json, "xml": as_xml}


def outcome(content, extension, **config):
    with transaction.atomic():
        configure(onRowError="skip", propertiesToRemove=["sku"], **config)
        process = load(content, filename=f"feed.{extension}")
        found = sorted((issue["row"] or 0, issue["code"], issue["message"]) for issue in issues(process))
        if process.status == "AWAITING_REVIEW":
            actions.approve(process, None)
            finish(process)
        result = process.status, process.hold_reasons, stored(), found
        transaction.set_rollback(True)
    return result


@pytest.mark.parametrize(
    ("extension", "seed"),
    [
        (extension, seed)
        for extension, seeds in {"csv": 5, "xlsx": 8, "json": 2, "xml": 2}.items()
        for seed in range(seeds)
    ],
)
def test_an_echo_changes_nothing(products, service, extension, seed):
    rng = random.Random(f"{extension} {seed}")
    content = WRITERS[extension](random_rows(rng), rng)
    source = {key: rng.choice(values) for key, values in SOURCES.items() if rng.random() < 0.5}
    echo = {
        "endpoint": service.url,
        "batchSize": rng.choice([0, 1, 4]),
        "delimiter": rng.choice([",", ";", "tab", " "]),
    }
    assert outcome(content, extension, source=source, preprocessor=echo) == outcome(content, extension, source=source)
    assert service.requests


def edited(edit):
    def answer(request):
        header, *rows = edit([request["data"]["header"], *csv.reader(request["data"]["rows"])])
        return {"data": {"header": header, "rows": [",".join(f'"{cell}"' for cell in row) for row in rows]}}

    return answer


EDITS = {
    "reversed": lambda rows: [rows[0], *rows[:0:-1]],
    "filtered": lambda rows: [rows[0], *rows[2:]],
    "column added": lambda rows: [["brand", *rows[0]], *(["Kiln", *row] for row in rows[1:])],
    "columns moved": lambda rows: [row[::-1] for row in rows],
    "column renamed": lambda rows: [["sku", "name", "Price"], *rows[1:]],
    "filtered and changed": lambda rows: [rows[0], *([sku, name.upper(), price] for sku, name, price in rows[2:])],
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_number_and_a_text_that_are_written_alike_stay_apart(use, service, edit):
    use()
    service.answer = edited(EDITS[edit])
    rows = [["sku", "name", "price"], ["A", "Jar", 1], ["B", "Mug", 1.125], ["C", "Pot", "1.125"], ["D", "Pan", "3,50"]]
    load(workbook(rows), filename="feed.xlsx")
    assert [stored()[sku]["price"] for sku in "BCD"] == [1.125, 1125, 3.5]


def test_numbers_stay_numbers_beside_an_added_row(use, service):
    use()
    service.answer = edited(lambda rows: [*rows, ["N", "New", "2,50"]])
    load(workbook([["sku", "name", "price"], ["A", "Jar", 1.125]]), filename="feed.xlsx")
    assert [item["price"] for item in stored().values()] == [1.125, 2.5]


def test_ids_and_texts_do_not_get_the_decimal_comma(use, service):
    use({"source": {"decimalSeparator": ","}}, delimiter=";")
    load(workbook([["sku", "name", "ean", "price"], [100.25, 1.5, 2.5, 9.5]]), filename="feed.xlsx")
    assert (service.requests[0]["data"]["rows"], list(stored())) == (["100.25;1.5;2.5;9,5"], ["100.25"])


@pytest.mark.parametrize(("delimiter", "record"), [(";", 'A;"Jar; tall";4,5'), ("tab", "A\tJar; tall\t4,5")])
def test_the_service_gets_and_returns_its_own_delimiter(use, service, delimiter, record):
    assert use(delimiter=delimiter).definition["preprocessor"]["delimiter"] == delimiter
    service.answer = lambda request: {"data": {"rows": [record.replace("4,5", "5,5")]}}
    load('sku,name,price\nA,Jar; tall,"4,5"\n')
    assert (service.requests[0]["data"]["rows"], stored()["A"]["price"]) == ([record], 5.5)


@pytest.mark.parametrize(
    ("error", "status"), [({}, "FAILED"), ([], "FAILED"), (None, "COMPLETED"), (False, "COMPLETED")], ids=repr
)
def test_an_empty_error_object_is_a_failure(use, service, error, status):
    use()
    service.answer = lambda request: request | {"error": error}
    assert load("sku,name\nA,Jar\n").status == status
