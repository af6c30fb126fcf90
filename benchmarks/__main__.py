"""Prints the figures for docs/running/performance.md: python -m benchmarks [NAME ...]"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import console, formats, grid, loads, pages, peers, preprocessor, review, suppliers, weekly, workers
from benchmarks.harness import Workload

ON_BOTH = (
    weekly.next_week,
    workers.beside_a_large_load,
    suppliers.two_suppliers,
    loads.ten_million,
    console.large_export,
    grid.grid,
)
ON_SQLITE = (
    peers.peers,
    *ON_BOTH,
    weekly.disk,
    formats.formats,
    formats.ten_times_the_rows,
    formats.largest_workbook,
    loads.six_steps,
    loads.awkward_feeds,
    pages.million,
    suppliers.migration,
    console.small_upload,
    console.first_load,
    console.preview_and_trace,
    pages.feed_page,
    review.review_and_undo,
    review.review_of_a_million,
    preprocessor.echo_service,
)
ON_POSTGRESQL = (*ON_BOTH, workers.three_workers)
NAMES = list(dict.fromkeys(run.__name__ for run in (*ON_SQLITE, *ON_POSTGRESQL)))

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="With DATABASE_URL, it measures PostgreSQL.")
parser.add_argument("names", nargs="*", help=f"Some of {', '.join(NAMES)}. All of them by default.")
parser.add_argument("--feeds", type=Path, help="A folder in which the made-up files are kept for the next run.")
options = parser.parse_args()
if unknown := set(options.names) - set(NAMES):
    parser.error(f"There is no benchmark called {', '.join(unknown)}.")

database, benchmarks = ("PostgreSQL", ON_POSTGRESQL) if os.environ.get("DATABASE_URL") else ("SQLite", ON_SQLITE)
print(f"| Measure | {database} |\n|---|---|")
with tempfile.TemporaryDirectory(prefix="loader-admin-feeds-") as feeds:
    for run in (run for run in benchmarks if run.__name__ in (options.names or NAMES)):
        with Workload(options.feeds or Path(feeds)) as workload:
            for measure, result in run(workload):
                print(f"| {measure} | {result} |", flush=True)
