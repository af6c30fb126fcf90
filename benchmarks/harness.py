"""Runs the product as users do, and measures whole processes."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import httpx
import psutil
import yaml

COMMAND = [sys.executable, "-m", "loader_admin"]
_STOPWATCH = [sys.executable, "-S", str(Path(__file__).with_name("stopwatch.py"))]
_WORKLOAD = Path(__file__).with_name("workload")
_SAMPLE_SECONDS = 0.2
_BLOCKS_BEHIND = "from loader_admin.models import RecordBlock as B; print(B.objects.exclude(due_at=None).count())"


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

    def phases(self) -> str:
        seconds = {step["name"]: step["seconds"] for step in self.process["steps"]}
        whole_file = {name: seconds.pop(name) for name in ("Parse", "Compare", "Upsert")}
        return ", ".join(
            f"{name} {time:.1f}" for name, time in (whole_file | {"other steps": sum(seconds.values())}).items()
        )


def measure(command: list[str], environment: dict[str, str] | None = None, status: int = 0) -> Run:
    """Wall time from start to exit, and the peak resident memory of the process and its children together."""
    peak = 0
    with subprocess.Popen([*_STOPWATCH, *command], env=environment, stdout=subprocess.PIPE, text=True) as done:
        stopwatch = psutil.Process(done.pid)
        while True:
            with suppress(subprocess.TimeoutExpired):
                printed, _ = done.communicate(timeout=_SAMPLE_SECONDS)
                break
            with suppress(psutil.Error):
                peak = max(peak, sum(child.memory_info().rss for child in stopwatch.children(recursive=True)))
    output, _, figures = printed.rpartition("\n")
    if done.returncode != status:
        raise RuntimeError(f"{' '.join(command)} failed: {output[-1000:]}")
    seconds, kibibytes = map(float, figures.split())
    return Run(seconds, max(peak, kibibytes * 1024) / 1e6, output)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def milliseconds(request: Callable[[], httpx.Response], times: int = 5) -> str:
    seconds = [request().raise_for_status().elapsed.total_seconds() for _ in range(times)]
    return f"{statistics.median(seconds) * 1000:,.0f} ms"


def _on_server(statement: str) -> None:
    import psycopg

    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as connection:
        connection.execute(statement.encode())


class Site(ExitStack):
    """A new installation until it is closed: on SQLite or, with DATABASE_URL, in a new database on that server."""

    def __init__(self, setup: dict[str, Any], with_redis: bool) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(TemporaryDirectory(prefix="loader-admin-benchmark-")))
        self.environment = os.environ | {"LOADER_DATA_DIR": str(self.folder), "PYTHONDONTWRITEBYTECODE": ""}
        if not with_redis:
            self.environment.pop("CELERY_BROKER_URL", None)
        if server := os.environ.get("DATABASE_URL"):
            name = f"benchmark_{uuid.uuid4().hex}"
            _on_server(f"CREATE DATABASE {name}")
            self.callback(_on_server, f"DROP DATABASE {name} WITH (FORCE)")
            self.environment["DATABASE_URL"] = urlsplit(server)._replace(path=f"/{name}").geturl()
        (self.folder / "setup.json").write_text(json.dumps(setup))
        self.run("apply", self.folder / "setup.json")

    def run(self, *arguments: object, status: int = 0) -> Run:
        return measure([*COMMAND, *map(str, arguments)], self.environment, status)

    def load(self, feed: Path, *options: str, status: int = 0) -> Run:
        return self.run("load", "bench", feed, "--json", *options, status=status)

    def time_to_index(self) -> float:
        """Wait for the workers to index what has been loaded."""
        started = time.monotonic()
        while self.run("shell", "--no-imports", "--command", _BLOCKS_BEHIND).output.strip() != "0":
            time.sleep(5)
        return time.monotonic() - started

    @contextmanager
    def console(self, *options: str) -> Iterator[httpx.Client]:
        """A client that is signed in to `serve`."""
        command = [*COMMAND, "serve", "--port", "0", *options]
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


class Workload(ExitStack):
    """The feeds and the loader `bench` of the folder `workload`. Closing it removes its sites and `scratch`."""

    def __init__(self, feeds: Path) -> None:
        super().__init__()
        self.feeds = feeds
        self.scratch = Path(self.enter_context(TemporaryDirectory(prefix="loader-admin-benchmark-")))

    def setup(self) -> dict[str, Any]:
        return yaml.safe_load((_WORKLOAD / "setup.yaml").read_bytes())

    def unguarded_setup(self) -> dict[str, Any]:
        """One whose guards look at a feed of another seed, in which every name changes, and do not hold it."""
        setup = self.setup()
        setup["loaderConfigs"][0]["guards"] = {"maxRenamePercent": 100, "maxShiftPercent": 100}
        return setup

    def site(self, setup: dict[str, Any] | None = None, *, with_redis: bool = False) -> Site:
        """It uses the Redis of CELERY_BROKER_URL, if there is one, only `with_redis`."""
        return self.enter_context(Site(setup or self.setup(), with_redis))

    def unguarded_site(self) -> Site:
        return self.site(self.unguarded_setup())

    def feed(self, rows: int, seed: int = 1) -> Path:
        command = [sys.executable, str(_WORKLOAD / "make_feed.py"), str(rows)]
        return self.kept(f"feed-{rows}-{seed}.csv", lambda path: subprocess.check_call([*command, path, str(seed)]))

    def kept(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file among the `feeds`, which is written unless it is there."""
        path = self.feeds / name
        if not path.exists():
            self.feeds.mkdir(parents=True, exist_ok=True)
            write(draft := path.with_name(f"unfinished-{name}"))
            draft.rename(path)
        return path
