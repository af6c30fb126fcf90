"""Whole `loader-admin load` processes."""

from collections.abc import Iterator
from itertools import cycle

import polars as pl

from benchmarks.harness import Workload, median

ROWS = 100_000
MILLION = 1_000_000
WIDE = 300


def ten_million(workload: Workload) -> Iterator[tuple[str, str]]:
    runs = {}
    for rows in (MILLION, 10 * MILLION):
        with workload.site() as site:
            run = runs[rows] = site.load(workload.feed(rows))
        ratio = run.seconds / runs[MILLION].seconds
        yield (
            f"{run.process['counts']['created']:,} new rows",
            f"{run.describe(rows)}; {ratio:.1f} times as long; {run.phases()}",
        )


def six_steps(workload: Workload) -> Iterator[tuple[str, str]]:
    setup = workload.setup()
    (adapter,), (config,) = setup.pop("adapters"), setup["loaderConfigs"]
    del config["adapter"]
    config["federatedMappings"] |= {slug: header for header, slug in adapter["columnMappings"].items()}
    runs = [workload.site(setup).load(workload.feed(ROWS)) for _ in range(3)]
    yield "100,000 new rows, no adapter (six steps)", median(runs).describe(ROWS)


def awkward_feeds(workload: Workload) -> Iterator[tuple[str, str]]:
    """Each has as many cells as the feed of 100,000 rows. The wide one repeats that feed's typed columns."""
    feed = pl.read_csv(workload.feed(ROWS), infer_schema=False)
    faulty = workload.scratch / "faulty.csv"
    feed.with_columns(Price="ask " + pl.col("Price")).write_csv(faulty)
    runs = [workload.site().load(faulty, status=1) for _ in range(3)]
    yield "100,000 rows, each with an error", median(runs).describe(ROWS)

    setup, wide = workload.setup(), workload.scratch / "wide.csv"
    properties = setup["entityTypes"][0]["properties"]
    slugs = setup["adapters"][0]["columnMappings"]
    by_slug = {prop["slug"]: prop for prop in properties}
    typed = {header: prop for header in feed.columns if (prop := by_slug.get(slugs.get(header, header.lower())))}
    height, copies = ROWS * feed.width // WIDE, {}
    for number, (header, prop) in zip(range(WIDE - feed.width), cycle(typed.items()), strict=False):
        slug = f"{prop['slug']}{number}"
        properties.append(prop | {"slug": slug, "label": slug})
        setup["adapters"][0]["valueMappings"][slug] = setup["adapters"][0]["valueMappings"].get(prop["slug"], {})
        copies[slug] = pl.col(header).shuffle(seed=number)
    feed.with_columns(**copies).head(height).write_csv(wide)
    runs = [workload.site(setup).load(wide) for _ in range(3)]
    yield f"{height:,} rows of {WIDE} columns", median(runs).describe(height)
