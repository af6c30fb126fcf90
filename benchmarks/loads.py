"""Whole `loader-admin load` processes."""

from collections.abc import Iterator

from benchmarks.harness import Workload, median

ROWS = 100_000


def six_steps(workload: Workload) -> Iterator[tuple[str, str]]:
    setup = workload.setup()
    (adapter,), (config,) = setup.pop("adapters"), setup["loaderConfigs"]
    del config["adapter"]
    config["federatedMappings"] |= {slug: header for header, slug in adapter["columnMappings"].items()}
    runs = [workload.site(setup).load(workload.feed(ROWS)) for _ in range(3)]
    yield "100,000 new rows, no adapter (six steps)", median(runs).describe(ROWS)


def all_steps(workload: Workload) -> Iterator[tuple[str, str]]:
    sites = [workload.site() for _ in range(3)]
    for what in ("100,000 new rows, all 19 steps", "The same file again"):
        yield what, median([site.load(workload.feed(ROWS)) for site in sites]).describe(ROWS)
