"""One supplier and two on the same products, and making statements of what an earlier release stored."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from benchmarks.harness import Run, Site, Workload, median
from benchmarks.loads import MILLION, ROWS

_BEFORE_STATEMENTS = "0013"
_COMMERCIAL = ["Price", "Cost"]
_OPTIONAL = ["Description", "Brand", "Width", "Height", "Eco", "Launch"]


class Second(NamedTuple):
    """A second supplier: the columns in which its file differs or has gaps, and its loader's settings."""

    differing: list[str] | None = None
    gaps: Sequence[str] = ()
    settings: Mapping[str, Any] = {}


_VARIANTS = {
    "other values in nearly every cell": Second(),
    "its own prices and ids, matched on the barcode": Second([*_COMMERCIAL, "SKU"], settings={"matchOn": ["ean"]}),
    "its own prices, and a tenth of six columns empty": Second(_COMMERCIAL, _OPTIONAL),
    "its own prices": Second(_COMMERCIAL),
}


def two_suppliers(workload: Workload) -> Iterator[tuple[str, str]]:
    for title, second in _VARIANTS.items():
        theirs = _second_feed(workload, ROWS, second)
        rounds = []
        for _ in range(5):
            # Closed at once, so that its database's upkeep does not slow the next round.
            with _site(workload, second.settings) as site:
                rounds.append([site.load(workload.feed(ROWS)), _load_second(site, theirs)])
        first, then = (median(list(runs)) for runs in zip(*rounds, strict=True))
        yield "100,000 new rows of a first supplier", first.describe(ROWS)
        yield f"A second, with {title}", f"{then.describe(ROWS)}; {then.seconds / first.seconds:.2f} times as long"
    site, theirs = _site(workload, {}), _second_feed(workload, ROWS, Second(_COMMERCIAL))
    in_turns = [run for _ in range(4) for run in (site.load(workload.feed(ROWS)), _load_second(site, theirs))]
    yield "Their files again, in turns", median(in_turns[2:]).describe(ROWS)
    yield "Converting a unit on them", site.run("convert", "item", "width", "--unit", "m", "--json").describe(ROWS)


def migration(workload: Workload) -> Iterator[tuple[str, str]]:
    """The database is taken back to before it had statements, and the next command migrates it."""
    site = _site(workload, {})
    site.load(workload.feed(MILLION))
    yield "Migrating 1,000,000 products of one supplier", _migrate(site).describe(MILLION)
    _load_second(site, _second_feed(workload, MILLION, Second()))
    yield "Migrating 1,000,000 products that two suppliers have written", _migrate(site).describe(MILLION)


def _site(workload: Workload, settings: Mapping[str, Any]) -> Site:
    setup = workload.setup()
    (first,) = setup["loaderConfigs"]
    setup["loaderConfigs"].append({**first, "name": "second", **settings})
    return workload.site(setup)


def _second_feed(workload: Workload, rows: int, second: Second) -> Path:
    """The first supplier's products, with other values in some columns or in all that do not identify them."""
    first, other = (pl.scan_csv(workload.feed(rows, seed), infer_schema=False) for seed in (1, 2))
    # Another name under the same id would be held as another product.
    differing = second.differing or other.drop("SKU", "Style Name", "EAN").collect_schema().names()
    own = other.with_columns(SKU="X" + pl.col("SKU")).select(differing)
    path = workload.scratch / "second.csv"
    gaps = (pl.when(pl.col("SKU").hash(seed) % 10 > 0).then(name) for seed, name in enumerate(second.gaps))
    pl.concat([first.drop(differing), own], how="horizontal").with_columns(gaps).sink_csv(path)
    return path


def _load_second(site: Site, feed: Path) -> Run:
    return site.run("load", "second", feed, "--json")


def _migrate(site: Site) -> Run:
    site.run("migrate", "loader_admin", _BEFORE_STATEMENTS)
    return site.run("dump")
