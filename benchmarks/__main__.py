"""Prints the figures for docs/running/performance.md: python -m benchmarks WORKLOAD [NAME ...]"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import console, formats, grid, loads, pages, peers, preprocessor, review, suppliers
from benchmarks.harness import Workload

BENCHMARKS = {
    run.__name__: run
    for run in (
        peers.peers,
        loads.six_steps,
        pages.million,
        grid.grid,
        loads.awkward_feeds,
        formats.formats,
        suppliers.two_suppliers,
        suppliers.migration,
        console.small_upload,
        console.first_load,
        console.preview_and_trace,
        pages.feed_page,
        review.review_and_undo,
        review.review_of_a_million,
        preprocessor.echo_service,
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("workload", type=Path, help=Workload.__doc__)
parser.add_argument("names", nargs="*", help=f"Some of {', '.join(BENCHMARKS)}. All of them by default.")
options = parser.parse_args()
if unknown := set(options.names) - set(BENCHMARKS):
    parser.error(f"There is no benchmark called {', '.join(unknown)}.")

print("| Measure | Result |\n|---|---|")
for name in options.names or BENCHMARKS:
    with tempfile.TemporaryDirectory(prefix="loader-admin-benchmark-") as scratch:
        for measure, result in BENCHMARKS[name](Workload(options.workload, Path(scratch))):
            print(f"| {measure} | {result} |", flush=True)
