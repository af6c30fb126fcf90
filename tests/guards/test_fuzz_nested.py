"""Damaged selectors, nested feeds and archives are refused or read, and never raise anything else."""

import gzip
import json
from contextlib import suppress

import pytest

from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.core.names import fold
from pipeline.core.selectors import is_faulty_selector, outer_name, parse_selector
from pipeline.definitions.source import Source
from pipeline.formats.files import is_document, peek, read_file
from pipeline.formats.nested.shape import Shape, ShapingNames
from pipeline.suggest.nested import propose_nested
from tests.guards.mutation import mutate, mutate_in_place, mutate_text, mutate_tree, words
from tests.guards.test_fuzz import fuzz
from tests.pipeline.formats.archives import zipped
from tests.pipeline.suggest.test_nested import FEEDS

SELECTORS = [
    "images[1].src",
    "param[name=Вес]",
    'param[@name="Размер [EU]"][1]',
    "variants.option[name=Size]",
    "g:shipping[g:country='DE'].g:price",
    "ARTICLE_PRICE_DETAILS.ARTICLE_PRICE[price_type=net_list][PRICE_CURRENCY=EUR].PRICE_AMOUNT",
]
IDS = ["id", "variants.sku", "images.variant_ids.x", "ARTICLE_FEATURES.FEATURE.FNAME", "param.name", "offer.id"]
SELECTOR_WORDS = words('[ ] [1] [0] [a=b] = . @ " \' "" [[ ]] name variants')
XML_WORDS = [*words("<!DOCTYPE <!ENTITY <!ATTLIST <!-- --> <? ?> ]> &maker; %x; <b>x</b> <param/>"), ' unit="g"']
JSON_VALUES = [
    None,
    [],
    {},
    [None],
    [[{"sku": 1}]],
    "",
    "HALF",
    1.5,
    True,
    {"a.b": [{"sku": "A"}]},
    ["x", {"name": []}],
]
SEEDS = [path.read_bytes() for path in sorted(FEEDS.iterdir())]


def test_selectors():
    def check(name):
        is_faulty_selector(name)
        outer_name(name)
        if selector := parse_selector(name):
            assert selector.picks
            assert name.startswith(selector.entry)
            assert all(pick.position > 0 or pick.field for pick in selector.picks)
        fold(name)

    fuzz(lambda random: [mutate_text(random, SELECTORS, SELECTOR_WORDS)], check, tries=2000)


@pytest.fixture
def read(tmp_path):
    def read(data, known=(), limits=None):
        (path := tmp_path / "upload").write_bytes(data)
        arguments = (path, "feed", Source(), known, limits or Limits())
        is_document(path, "feed")
        with suppress(StopLoad):
            for table, report in read_file(*arguments).chunks():
                json.dumps([table.records(), report.frame().to_dicts()], ensure_ascii=False).encode()
            json.dumps(peek(*arguments).grid, ensure_ascii=False).encode()
        with suppress(StopLoad):
            if proposal := propose_nested(path, "feed", Source(), Limits()):
                json.dumps(
                    [proposal.selectors, list(map(proposal.label, proposal.columns))], ensure_ascii=False
                ).encode()

    return read


def test_nested_feeds(read):
    def make(random):
        data = random.choice(SEEDS)
        if data.startswith(b"{"):
            tree = json.loads(data)
            for _ in range(3):
                tree = mutate_tree(random, tree, JSON_VALUES)
            data = json.dumps(tree).encode().replace(b"HALF", rb"\ud800")
        elif random.random() < 0.7:
            data = mutate(random, data, XML_WORDS, SEEDS)
        selectors = (*SELECTORS, *filter(parse_selector, [mutate_text(random, SELECTORS, SELECTOR_WORDS)]))
        ids = random.sample([*IDS, *selectors], 3)
        shape = Shape(selectors, frozenset(map(fold, [*selectors, "variants.weight", "param"])))
        return data, ShapingNames.of([*ids, *selectors], ids, shape), Limits(chunk_bytes=random.choice([64, 1 << 20]))

    fuzz(make, read, tries=60)


def test_archives(read):
    text = b"sku,name\nA,Jar\n" * 3
    seeds = [
        gzip.compress(text, mtime=0),
        zipped({"a/é.csv": text, "info.txt": "Hello"}),
        zipped({"content.xml": text}, 0),
    ]

    def make(random):
        data = random.choice(seeds)
        return [mutate_in_place(random, data) if random.random() < 0.7 else mutate(random, data, ["PK"], seeds)]

    fuzz(make, read, tries=150)
