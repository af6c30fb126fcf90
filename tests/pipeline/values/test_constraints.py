import random

import polars as pl
from stdnum import ean

from pipeline.values.constraints import is_gtin


def test_gtins_are_those_that_the_standard_accepts():
    chance = random.Random(16)
    codes = ["".join(chance.choices("0123456789", k=chance.randint(7, 15))) for _ in range(3_000)]
    found = pl.select(
        is_gtin(pl.lit(pl.Series([*codes, "4006381333931 ", "４００６３８１３３３９３１", None])))
    ).to_series()
    assert found.to_list() == [*map(ean.is_valid, codes), False, False, False]
    assert found.sum() > 100
