"""One supplier and two on the same products, and making statements of what an earlier release stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.harness import Run, Site, Workload, median
from benchmarks.loads import MILLION, ROWS

_BEFORE_STATEMENTS = "0013"


def two_suppliers(workload: Workload) -> Iterator[tuple[str, str]]:
    """The second supplier's file has other values in nearly every cell."""
    variants: dict[str, dict[str, Any]] = {
        "the same ids": {},
        "its own ids, matched on the barcode": {"matchOn": ["ean"]},
    }
    for title, settings in variants.items():
        theirs = _second_feed(workload, ROWS, own_ids=bool(settings))
        rounds = []
        for _ in range(3):
            site = _site(workload, settings)
            rounds.append([site.load(workload.feed(ROWS)), _load_second(site, theirs), _load_second(site, theirs)])
        first, second, again = (median(list(runs)) for runs in zip(*rounds, strict=True))
        yield "100,000 new rows of a first supplier", first.describe(ROWS)
        yield f"A second, with {title}", f"{second.describe(ROWS)}; {second.seconds / first.seconds:.2f} times as long"
        yield "Its file again", again.describe(ROWS)
    yield "Converting a unit on them", site.run("convert", "item", "width", "--unit", "m", "--json").describe(ROWS)


def migration(workload: Workload) -> Iterator[tuple[str, str]]:
    """The database is taken back to before it had statements, and the next command migrates it."""
    site = _site(workload, {})
    site.load(workload.feed(MILLION))
    yield "Migrating 1,000,000 products of one supplier", _migrate(site).describe(MILLION)
    _load_second(site, _second_feed(workload, MILLION, own_ids=False))
    yield "Migrating 1,000,000 products that two suppliers have written", _migrate(site).describe(MILLION)


def _site(workload: Workload, settings: dict[str, Any]) -> Site:
    setup = workload.setup()
    (first,) = setup["loaderConfigs"]
    setup["loaderConfigs"].append(first | {"name": "second"} | settings)
    return workload.site(setup)


def _second_feed(workload: Workload, rows: int, *, own_ids: bool) -> Path:
    first, second = (pl.scan_csv(workload.feed(rows, seed), infer_schema=False) for seed in (1, 2))
    # Another name under the same id would be held as another product.
    same = first.select("Style Name", "EAN", SKU=("X" if own_ids else "") + pl.col("SKU"))
    path = workload.scratch / "second.csv"
    pl.concat([same, second.drop("SKU", "Style Name", "EAN")], how="horizontal").sink_csv(path)
    return path


def _load_second(site: Site, feed: Path) -> Run:
    return site.run("load", "second", feed, "--json")


def _migrate(site: Site) -> Run:
    site.run("migrate", "loader_admin", _BEFORE_STATEMENTS)
    return site.run("dump")
