import polars as pl

from pipeline.catalog.change_set import batches
from pipeline.core.limits import Limits

TWO_AT_ONCE = Limits(chunk_rows=10)


def ids(keys):
    return ["".join(batch["id"]) for batch in batches(pl.DataFrame({"scope": "item", **keys}), TWO_AT_ONCE)]


def test_keys_come_a_few_at_a_time_in_order():
    assert ids({"id": list("EBDAC")}) == ["AB", "CD", "E"]


def test_a_group_is_not_parted():
    assert ids({"id": list("ABCDEF"), "group": list("xxyxzz")}) == ["ABD", "C", "EF"]
