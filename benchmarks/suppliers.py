"""One supplier and two on the same products, and making statements of what an earlier release stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.harness import Run, Site, Workload, median
from benchmarks.loads import MILLION, ROWS

_BEFORE_STATEMENTS = "0013"
_COMMERCIAL = ["Price", "Cost"]


def two_suppliers(workload: Workload) -> Iterator[tuple[str, str]]:
    """Each variant has the columns in which the second supplier's file differs, and its loader's settings."""
    variants: dict[str, tuple[list[str] | None, dict[str, Any]]] = {
        "its own prices": (_COMMERCIAL, {}),
        "those and its own ids, matched on the barcode": ([*_COMMERCIAL, "SKU"], {"matchOn": ["ean"]}),
        "other values in nearly every cell": (None, {}),
    }
    for title, (differing, settings) in variants.items():
        theirs = _second_feed(workload, ROWS, differing)
        rounds = []
        for _ in range(5):
            site = _site(workload, settings)
            rounds.append([site.load(workload.feed(ROWS)), _load_second(site, theirs)])
        first, second = (median(list(runs)) for runs in zip(*rounds, strict=True))
        yield "100,000 new rows of a first supplier", first.describe(ROWS)
        yield f"A second, with {title}", f"{second.describe(ROWS)}; {second.seconds / first.seconds:.2f} times as long"
    yield "Its file again", _load_second(site, theirs).describe(ROWS)
    yield "Converting a unit on them", site.run("convert", "item", "width", "--unit", "m", "--json").describe(ROWS)


def migration(workload: Workload) -> Iterator[tuple[str, str]]:
    """The database is taken back to before it had statements, and the next command migrates it."""
    site = _site(workload, {})
    site.load(workload.feed(MILLION))
    yield "Migrating 1,000,000 products of one supplier", _migrate(site).describe(MILLION)
    _load_second(site, _second_feed(workload, MILLION, None))
    yield "Migrating 1,000,000 products that two suppliers have written", _migrate(site).describe(MILLION)


def _site(workload: Workload, settings: dict[str, Any]) -> Site:
    setup = workload.setup()
    (first,) = setup["loaderConfigs"]
    setup["loaderConfigs"].append(first | {"name": "second"} | settings)
    return workload.site(setup)


def _second_feed(workload: Workload, rows: int, differing: list[str] | None) -> Path:
    """The first supplier's products, with other values in these columns or in all that do not identify them."""
    first, other = (pl.scan_csv(workload.feed(rows, seed), infer_schema=False) for seed in (1, 2))
    # Another name under the same id would be held as another product.
    differing = differing or other.drop("SKU", "Style Name", "EAN").collect_schema().names()
    own = other.with_columns(SKU="X" + pl.col("SKU")).select(differing)
    path = workload.scratch / "second.csv"
    pl.concat([first.drop(differing), own], how="horizontal").sink_csv(path)
    return path


def _load_second(site: Site, feed: Path) -> Run:
    return site.run("load", "second", feed, "--json")


def _migrate(site: Site) -> Run:
    site.run("migrate", "loader_admin", _BEFORE_STATEMENTS)
    return site.run("dump")
