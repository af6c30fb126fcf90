"""Damaged cells and headers are refused or read, and never raise anything else."""

from pipeline.core.currencies import currency_in_header
from pipeline.core.units import FAMILIES, UNITS, unit_in_header
from pipeline.values.parts import part_of
from tests.guards.mutation import mutate_text
from tests.guards.test_fuzz import fuzz
from tests.pipeline.values.support import prop, read

CELLS = [
    "($1,200.50)", "12,50- €", "SR 2,375", "1 200 руб.", "Montag, 12. Oktober 2026", "2026. gada 3. maijs",
    "5'-10 1/2\"", "1 Std. 5 Min. 30 Sek.", "-40 °F", "12 кв. м", "40 x 30 x 20 cm", "Вес, кг", "A > B, C & D, A > E",
]  # fmt: skip
WORDS = ["(", ")", "-", ",", ">", "x", "°", "1e999", "0", "½", "m2", "listopad", "\\,", " ", "9" * 300, *UNITS]


def test_values():
    def make(random):
        text = mutate_text(random, CELLS, WORDS).replace("\0", "").strip() or "0"
        return text, random.choice(list(UNITS)), random.choice(FAMILIES)

    def check(text, unit, family):
        for kind in (prop("number"), prop("date"), prop("measurement", unit=unit), prop("list")):
            read([text], kind)
            part_of(text, "x", 2, kind.type)
        unit_in_header(text, family)
        currency_in_header(text)

    fuzz(make, check, tries=30)
