"""Runs the product as users do, and measures whole processes."""

import json
import os
import re
import statistics
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from urllib.parse import urlsplit

import httpx
import yaml

COMMAND = [sys.executable, "-m", "loader_admin"]
_STOPWATCH = [sys.executable, "-S", str(Path(__file__).with_name("stopwatch.py"))]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str

    @property
    def process(self) -> dict[str, Any]:
        return json.loads(self.output)

    def describe(self, rows: int) -> str:
        return f"{self.seconds:.2f} s, {rows / self.seconds:,.0f} rows/s, {self.megabytes:,.0f} MB"


def measure(command: list[str], environment: dict[str, str] | None = None, status: int = 0) -> Run:
    """Wall time from start to exit, and peak resident memory."""
    done = subprocess.run([*_STOPWATCH, *command], env=environment, stdout=subprocess.PIPE, text=True)
    output, _, figures = done.stdout.rpartition("\n")
    if done.returncode != status:
        raise RuntimeError(f"{' '.join(command)} failed: {output[-1000:]}")
    seconds, kibibytes = map(float, figures.split())
    return Run(seconds, kibibytes * 1024 / 1e6, output)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def milliseconds(request: Callable[[], httpx.Response], times: int = 5) -> str:
    seconds = [request().raise_for_status().elapsed.total_seconds() for _ in range(times)]
    return f"{statistics.median(seconds) * 1000:,.0f} ms"


def _new_database() -> str:
    server = os.environ.get("DATABASE_URL")
    if not server:
        return ""
    import psycopg

    name = f"benchmark_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return urlsplit(server)._replace(path=f"/{name}").geturl()


class Site:
    """A new installation: on SQLite or, with DATABASE_URL, in a new database on that PostgreSQL server."""

    def __init__(self, scratch: Path, setup: dict[str, Any]) -> None:
        self.folder = Path(mkdtemp(dir=scratch))
        self.environment = os.environ | {
            "LOADER_DATA_DIR": str(self.folder),
            "DATABASE_URL": _new_database(),
            "PYTHONDONTWRITEBYTECODE": "",
        }
        (self.folder / "setup.json").write_text(json.dumps(setup))
        self.run("apply", self.folder / "setup.json")

    def run(self, *arguments: object, status: int = 0) -> Run:
        return measure([*COMMAND, *map(str, arguments)], self.environment, status)

    def load(self, feed: Path, *options: str, status: int = 0) -> Run:
        return self.run("load", "bench", feed, "--json", *options, status=status)

    @contextmanager
    def console(self) -> Iterator[httpx.Client]:
        """A client that is signed in to `serve`."""
        command = [*COMMAND, "serve", "--port", "0"]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                printed = "".join(server.stdout.readline() for _ in range(4))
                password, url = re.findall(r"(?:Password:|is at) (\S+)", printed)
                with httpx.Client(base_url=url, timeout=600, trust_env=False, follow_redirects=True) as client:
                    client.headers["X-CSRFToken"] = client.get("login/").cookies["csrftoken"]
                    client.post("login/", data={"username": "admin", "password": password})
                    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
                    yield client
            finally:
                server.terminate()


class Workload:
    """A folder with `make_feed.py ROWS FILE`, and a `setup.yaml` whose loader is called `bench`."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder = folder
        self.scratch = scratch

    def setup(self) -> dict[str, Any]:
        return yaml.safe_load((self.folder / "setup.yaml").read_bytes())

    def site(self, setup: dict[str, Any] | None = None) -> Site:
        return Site(self.scratch, setup or self.setup())

    def unguarded_site(self) -> Site:
        """One that does not hold a feed of another seed, in which every name changes."""
        setup = self.setup()
        setup["loaderConfigs"][0]["guards"] = {"maxRenamePercent": 100, "maxShiftPercent": 100}
        return self.site(setup)

    def feed(self, rows: int, seed: int = 1) -> Path:
        path = self.scratch / f"feed-{rows}-{seed}.csv"
        if not path.exists():
            measure([sys.executable, str(self.folder / "make_feed.py"), str(rows), str(path), str(seed)])
        return path
