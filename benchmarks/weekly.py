"""Next week's file against the first: how long it takes, and how much of the disk."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.harness import Workload, median

LARGE = 500_000
_USUAL = 20_000


def next_week(workload: Workload) -> Iterator[tuple[str, str]]:
    feeds = {
        "new": workload.feed(LARGE),
        "of which 5% change": _with_few_changes(workload, LARGE),
        "that all change": workload.feed(LARGE, seed=3),
    }
    rounds = []
    for _ in range(3):
        with workload.unguarded_site() as site:
            rounds.append([site.load(feed) for feed in feeds.values()])
    runs = [median(list(of_feed)) for of_feed in zip(*rounds, strict=True)]
    for what, run in zip(feeds, runs, strict=True):
        ratio = run.seconds / runs[0].seconds
        yield f"{LARGE:,} rows, {what}", f"{run.describe(LARGE)}; {ratio:.2f} times as long; {run.phases()}"


def disk(workload: Workload) -> Iterator[tuple[str, str]]:
    site = workload.site()
    site.load(workload.feed(_USUAL))
    files = site.folder / "files"
    before = set(files.rglob("*"))
    site.load(_with_few_changes(workload, _USUAL))
    sizes = {file: file.stat().st_size / 1e6 for file in set(files.rglob("*")) - before if file.is_file()}
    parts = {part: sum(sizes[file] for file in sizes if part in file.parts) for part in ("feeds", "results", "changes")}
    listed = ", ".join(f"{part} {size:.2f}" for part, size in parts.items())
    yield f"Files of a load of {_USUAL:,} rows of which 5% change", f"{sum(sizes.values()):.2f} MB: {listed}"


def _with_few_changes(workload: Workload, rows: int) -> Path:
    first, other = (pl.read_csv(workload.feed(rows, seed), infer_schema=False) for seed in (1, 2))
    changes = pl.int_range(pl.len()) % 20 == 0
    path = workload.scratch / "few-changes.csv"
    first.select(pl.when(changes).then(other[name]).otherwise(name).alias(name) for name in first.columns).write_csv(
        path
    )
    return path
