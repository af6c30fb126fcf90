"""Two other importers, loading the same feed as plain text into SQLite. They are installed only for this."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.harness import Run, Workload, measure, median
from benchmarks.loads import ROWS

_HERE = Path(__file__).parent
_PEERS = {
    "django-import-export, default": ["with_import_export.py"],
    "django-import-export, bulk": ["with_import_export.py", "--bulk"],
    "dlt, merge": ["with_dlt.py"],
}


def peers(workload: Workload) -> Iterator[tuple[str, str]]:
    """In turns with Loader Admin, so that a slow spell of the machine falls on all of them."""
    environment = workload.scratch / "peers"
    python = str(environment / "bin" / "python")
    measure([sys.executable, "-m", "venv", str(environment)])
    measure([python, "-m", "pip", "install", "--quiet", "--requirement", str(_HERE / "requirements.txt")])
    own, again, others = [], [], {name: list[Run]() for name in _PEERS}
    for _ in range(3):
        site = workload.site()
        own.append(site.load(workload.feed(ROWS)))
        again.append(site.load(workload.feed(ROWS)))
        for name, (script, *options) in _PEERS.items():
            folder = Path(mkdtemp(dir=workload.scratch))
            others[name].append(measure([python, str(_HERE / script), str(workload.feed(ROWS)), str(folder), *options]))
            _check_loaded(folder / "products.db")
    yield "100,000 new rows: Loader Admin, all 19 steps", median(own).describe(ROWS)
    for name, runs in others.items():
        ratio = median(runs).seconds / median(own).seconds
        yield f"100,000 new rows: {name}", f"{median(runs).describe(ROWS)} ({ratio:.1f} times as long)"
    yield "The same file again: Loader Admin", median(again).describe(ROWS)


def _check_loaded(database: Path) -> None:
    with closing(sqlite3.connect(database)) as connection:
        (count,) = connection.execute("SELECT count(*) FROM products").fetchone()
    if count != ROWS:
        raise RuntimeError(f"A peer loaded {count:,} rows instead of {ROWS:,}.")
