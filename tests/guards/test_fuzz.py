"""Damaged input is refused or read, and never raises anything else.

Each test tries the same few inputs every time. FUZZ_SECONDS=60 gives each a minute of new ones,
and FUZZ_SEED repeats a run.
"""

import json
import os
import time
import traceback
from contextlib import suppress
from itertools import count
from random import Random

import pytest
import yaml
from django.db import transaction

from loader_admin.infra.errors import Refused
from loader_admin.management import demo
from loader_admin.services.rules.setup import apply_setup
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.core.table import Kind
from pipeline.definitions.base import Invalid
from pipeline.definitions.setup import Setup
from pipeline.definitions.source import Source
from pipeline.definitions.yaml_text import read_yaml
from pipeline.expressions import check_syntax
from pipeline.formats.files import peek, read_file
from tests.guards import samples
from tests.guards.mutation import mutate, mutate_archive, mutate_in_place, mutate_text, mutate_tree
from tests.loading import CASES, apply, configure, load
from tests.pipeline.values import support as values

SECONDS = float(os.environ.get("FUZZ_SECONDS", 0))
SEED = os.environ.get("FUZZ_SEED") or (str(time.time_ns()) if SECONDS else "0")
SLOW_SECONDS = 5
KNOWN = ("sku", "name", "price")
TEXTS = {"csv": samples.CSV, "json": samples.JSON, "xml": samples.XML}


def fuzz(make, check, tries):
    """Fails with the shortest input for each place that raised."""
    deadline = time.monotonic() + SECONDS
    findings = {}
    for number in count():
        if number >= tries and time.monotonic() > deadline:
            break
        given = make(Random(f"{SEED}/{number}"))
        start = time.process_time()
        try:
            check(*given)
            assert not SECONDS or time.process_time() - start < SLOW_SECONDS, "slow"
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in Rust is not an Exception
            place = "".join(traceback.format_tb(error.__traceback__)[-3:])
            findings.setdefault(place, []).append(f"try {number}: {error!r:.300}\n{given!r}")
    print(f"{number:,} inputs, FUZZ_SEED={SEED}")
    if findings:
        pytest.fail("\n\n".join(f"{place}{min(found, key=len):.2000}" for place, found in findings.items()), False)


def damaged_text(random, suffix):
    seeds = [text.encode() for text in TEXTS[suffix]]
    data = mutate(random, random.choice(seeds), samples.TEXT_WORDS, seeds)
    return data.decode(errors="replace").encode("utf-16") if random.random() < 0.05 else data


@pytest.fixture
def read(tmp_path):
    def read(data, filename, source, limits):
        (path := tmp_path / "upload").write_bytes(data)
        with suppress(StopLoad, Invalid):
            for table, report in read_file(path, filename, Source.parse(source), KNOWN, limits).chunks():
                json.dumps([list(table.records()), report.frame().to_dicts()], ensure_ascii=False).encode()
            json.dumps(peek(path, filename, Source.parse(source), KNOWN, limits).grid, ensure_ascii=False).encode()

    return read


@pytest.mark.parametrize("suffix", TEXTS)
def test_text_files(read, suffix):
    def make(random):
        data = damaged_text(random, suffix)
        limits = random.choice([Limits(), Limits(chunk_bytes=max(16, len(data) // 10))])
        return data, f"feed.{suffix}", random.choice(samples.SOURCES), limits

    fuzz(make, read, tries=100)


def test_spreadsheets(read):
    def make(random):
        data = random.choice([*samples.PACKED, samples.XLS])
        if data is samples.XLS or random.random() < 0.2:
            return mutate_in_place(random, data), "feed.xls", {}, Limits()
        return mutate_archive(random, data, samples.SHEET_WORDS), "feed.xlsx", {}, Limits()

    fuzz(make, read, tries=10)


def test_values():
    props = [
        *map(values.prop, ["number", "date", "boolean", "url", "list", "single_select", "multi_select"]),
        values.prop("number", precision=2),
        *(values.prop("measurement", unit=unit) for unit in ("mm", "in", "lb", "l")),
    ]
    sources = [{}, {}, {"decimalSeparator": ",", "dateOrder": "MDY"}, {"currency": "EUR", "emptyValues": ["-"]}]

    def make(random):
        cells = [mutate_text(random, samples.VALUES, samples.VALUE_WORDS) or None for _ in range(30)]
        return cells, random.choice(props), random.choice([Kind.RAW, Kind.RAW, Kind.CANONICAL]), random.choice(sources)

    def check(cells, prop, kind, source):
        parsed = values.read(cells, prop, kind, **source)
        if prop.type == "number":
            assert all(
                abs(float(text)) < float("inf") for text in parsed.column.text.filter(parsed.faults.is_null()) if text
            )

    fuzz(make, check, tries=100)


def test_placeholders():
    def check(source):
        try:
            check_syntax(source)
        except ValueError as refusal:
            assert type(refusal) is ValueError

    fuzz(lambda random: [mutate_text(random, samples.EXPRESSIONS, samples.EXPRESSION_WORDS)], check, tries=300)


def test_set_up_files(db):
    texts = [(folder / "setup.yaml").read_bytes() for folder in (CASES, demo.FOLDER)]
    trees = [yaml.safe_load(text) for text in texts]

    def make(random):
        if random.random() < 0.5:
            return [mutate(random, random.choice(texts), samples.YAML_WORDS, texts)]
        return [json.dumps(mutate_tree(random, trees[-1], samples.ODD_VALUES)).encode()]

    def check(data):
        with suppress(Invalid, Refused), transaction.atomic():
            apply_setup(Setup.parse(read_yaml(data, Limits())))
            transaction.set_rollback(True)

    fuzz(make, check, tries=40)


def test_whole_loads(products):
    apply(adapters=[{"name": "acme", "typePath": "item:product"}])
    configure("plain", onRowError="skip")
    configure("adapted", adapter="acme", onRowError="skip")

    def make(random):
        suffix = random.choice(["csv", *TEXTS])
        return damaged_text(random, suffix), random.choice(["plain", "adapted"]), f"feed.{suffix}"

    fuzz(make, load, tries=15)
