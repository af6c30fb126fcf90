"""Reviewing and undoing a load that changes every row."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Site, Workload, milliseconds
from benchmarks.loads import MILLION, ROWS

_VIEWS = {"first page": "", "last page": "?page=999999", "biggest moves": "?show=moves"}


def review_and_undo(workload: Workload) -> Iterator[tuple[str, str]]:
    site = workload.unguarded_site()
    yield from _review(workload, site, ROWS)
    load = site.load(workload.feed(ROWS, seed=2))
    yield f"Loading {load.process['counts']['updated']:,} updated rows", load.describe(ROWS)
    yield "Undoing them", site.run("undo", load.process["id"], "--json").describe(ROWS)


def review_of_a_million(workload: Workload) -> Iterator[tuple[str, str]]:
    return _review(workload, workload.site(), MILLION)


def _review(workload: Workload, site: Site, rows: int) -> Iterator[tuple[str, str]]:
    site.load(workload.feed(rows))
    process = site.load(workload.feed(rows, seed=2), "--dry-run").process
    with site.console() as client:
        for view, query in _VIEWS.items():
            request = partial(client.get, f"processes/{process['id']}/review/{query}")
            yield f"Review of {process['counts']['updated']:,} updated rows, {view}", milliseconds(request)
