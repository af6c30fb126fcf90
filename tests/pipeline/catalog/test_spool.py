import random

import polars as pl
import pytest

from pipeline.catalog.drafts import DRAFT_SCHEMA
from pipeline.catalog.spool import Spool
from pipeline.core.limits import Limits


@pytest.fixture
def file(tmp_path):
    with (tmp_path / "spool").open("w+b") as file:
        yield file


@pytest.mark.parametrize("seed", range(20))
def test_drafts_come_back_in_order_and_those_of_an_id_together(seed, file):
    dice = random.Random(seed)
    chunk_rows, chunks = dice.randint(1, 40), dice.choice([1, 2, 5, 40])
    ids = [f"{dice.choice('aZé')}{dice.randrange(dice.choice([3, 500]))}" for _ in range(chunk_rows * chunks)]
    given = pl.DataFrame({"id": sorted(ids) if seed % 3 else ids, "scope": "item", "role": "flat", "patch": "{}"})
    drafts = pl.concat([DRAFT_SCHEMA.to_frame(), given.with_row_index("row")], how="diagonal")
    spool = Spool(file, Limits(chunk_rows=chunk_rows), chunks)
    for chunk in (*drafts.iter_slices(chunk_rows), drafts.clear()):
        spool.add(spool.sort(chunk))

    buckets = [bucket for _, bucket in spool.buckets()]
    assert pl.concat(buckets).equals(drafts.sort("id", "row"))
    assert sum(bucket["id"].n_unique() for bucket in buckets) == len(set(ids))
    assert spool.subjects(drafts["row"].head(1))["id"].to_list() == [drafts["id"][0]]
    assert spool.index(drafts["row"].head(1)).height == len(ids) - 1
