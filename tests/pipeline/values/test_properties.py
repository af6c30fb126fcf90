import random
from collections import Counter

import pytest

from pipeline.core.issues import Report
from pipeline.core.table import Kind
from pipeline.values import cells, evidence
from pipeline.values.dates import DateParser
from pipeline.values.measurements import MeasurementParser
from pipeline.values.numbers import NumberParser
from tests.pipeline.values.support import column_of, prop, read, reader_with

TYPED = [
    prop("number"),
    prop("number", precision=0),
    prop("number", precision=2),
    prop("measurement", unit="mm"),
    prop("measurement", unit="km"),
    prop("measurement", unit="in"),
    prop("measurement", unit="m", precision=3),
    prop("date"),
]
OTHERS = [prop(type) for type in ("boolean", "url", "list", "single_select", "multi_select")]
SOURCES = [{}, {"decimalSeparator": ",", "dateOrder": "MDY"}, {"decimalSeparator": ".", "currency": "EUR"}]


def sample(rng, typed, count=200):
    """Cells of one column, in a notation of its own."""

    def digits(*lengths):
        return "".join(rng.choices("0012459", k=rng.choice(lengths)))

    if typed.type == "date":
        shapes = ["{0:02}{3}{1:02}{3}{2}", "{1}{3}{0}{3}{2} 10:30", "{2}-{1:02}-{0:02}", "{2}-{1:02}-{0:02}T10:30:00"]
        shapes, last = rng.sample(shapes, 3), rng.choice([12, 32])
        return [
            rng.choice(shapes).format(
                rng.randint(0, last), rng.randint(0, 12), rng.randint(2023, 2024), rng.choice("./-")
            )
            for _ in range(count)
        ]
    marks, lengths = rng.choice([".", ",", ".,"]), rng.choice([(3,), (1, 2, 3, 4, 12, 13)])
    wholes = rng.choice([(1, 2), (1, 3, 12, 13)])
    ends = (
        ["", " mm", "cm", " m", " km", " in", " kg", " x"]
        if typed.unit
        else rng.choice([[""], ["", "€", " EUR"], ["", " EUR", "$"]])
    )
    return [
        rng.choice(["", "-"])
        + digits(*wholes)
        + rng.choice(["", rng.choice(marks) + digits(*lengths)])
        + rng.choice(ends)
        for _ in range(count)
    ]


def outcome(parsed):
    return parsed.column.text.to_list(), parsed.column.kind.to_list(), parsed.faults.to_list()


@pytest.mark.parametrize("typed", TYPED)
def test_the_short_cuts_agree_with_the_parsers(typed, monkeypatch):
    rng = random.Random(1)
    cases = [(sample(rng, typed), kind, source) for source in SOURCES for kind in [Kind.RAW] * 4 + [Kind.CANONICAL]]
    quick = [outcome(read(texts, typed, kind, **source)) for texts, kind, source in cases]
    monkeypatch.setattr(evidence, "_shapes", lambda text: list(Counter(text).items()))
    for parser in (NumberParser, MeasurementParser, DateParser):
        monkeypatch.setattr(parser, "parse_plain", cells.Parser.parse_plain)
        monkeypatch.setattr(parser, "settled", property(lambda _: None, lambda *_: None))
    assert quick == [outcome(read(texts, typed, kind, **source)) for texts, kind, source in cases]


@pytest.mark.parametrize("typed", TYPED)
@pytest.mark.parametrize("source", SOURCES)
def test_reading_again_in_chunks_or_after_extraction_changes_nothing(typed, source):
    texts = sample(random.Random(str((typed.unit, typed.precision, source))), typed)
    whole = read(texts, typed, **source)
    reader = reader_with(**source)
    for start in reversed(range(0, len(texts), 25)):
        reader.survey("value", column_of(texts[start : start + 25]), typed)
    extracted = reader.extract_units("value", column_of(texts), typed, Report()).column
    for column in (column_of(texts), whole.column, extracted):
        assert outcome(reader.read("value", column, typed, Report())) == outcome(whole)


@pytest.mark.parametrize("typed", TYPED + OTHERS)
def test_any_text_is_read_or_left_as_typed(typed):
    rng = random.Random(2)
    pieces = [*"0159.,-+/ '\"eE$€%:T|;\n½²٣", "000", "EUR", "mm", "in", "Mar", "2026", "e9999", "9" * 290]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 7))).strip() or None for _ in range(2000)]
    texts += ["1" * 2**20, "1 " * 2**19 + "x", "1," * 199 + "x", "1 EUR," * 66 + "x"]
    parsed = read(texts, typed)
    for text, result, problem in zip(texts, parsed.column.text, parsed.faults, strict=True):
        assert problem is None or (result == text and len(problem) < 500)
        assert result != ""
