"""Loads that are uploaded to a server: a small one beside a large one, and a large one on several workers."""

import statistics
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import Workload
from benchmarks.weekly import LARGE

_SMALL = 100
_WHOLE_FILE_STEPS = ("Parse", "Compare", "Upsert")


def beside_a_large_load(workload: Workload) -> Iterator[tuple[str, str]]:
    """Another supplier's small files, one after the other, for as long as a load that changes every row lasts."""
    setup = workload.unguarded_setup()
    setup["loaderConfigs"].append(setup["loaderConfigs"][0] | {"name": "small", "idPrefix": "small-"})
    small_feeds = [workload.feed(_SMALL, seed) for seed in (1, 2)]
    changed = workload.feed(LARGE, seed=3)
    site = workload.site(setup, with_redis=True)
    site.load(workload.feed(LARGE))
    with site.console() as client:
        site.time_to_index()
        alone = [_timed(client, "small", feed) for feed in small_feeds * 3]
        large, beside = _upload(client, "bench", changed), list[float]()
        while not (process := _finished(client, large)):
            beside.append(_timed(client, "small", small_feeds[len(beside) % 2]))
            time.sleep(1)
    yield f"{_SMALL} rows alone, from the upload to the end", f"{statistics.median(alone):.2f} s"
    yield (
        f"{len(beside)} such loads beside a large one",
        f"median {statistics.median(beside):.2f} s, longest {max(beside):.2f} s",
    )
    yield "That large load", f"{_seconds(process):.2f} s, of which Upsert {process['steps'][-1]['seconds']:.2f} s"


def three_workers(workload: Workload) -> Iterator[tuple[str, str]]:
    """In turns. Each worker is held to one thread."""
    processes: dict[int, list[dict[str, Any]]] = {1: [], 3: []}
    for workers in [*processes] * 3:
        with workload.site(with_redis=True) as site:
            site.environment["POLARS_MAX_THREADS"] = "1"
            with site.console("--workers", str(workers)) as client:
                _timed(client, "bench", workload.feed(_SMALL))  # by whose end the workers have started
                processes[workers].append(_awaited(client, _upload(client, "bench", workload.feed(LARGE))))
    for workers, runs in processes.items():
        process = sorted(runs, key=_seconds)[len(runs) // 2]
        spread = sum(step["seconds"] for step in process["steps"] if step["name"] not in _WHOLE_FILE_STEPS)
        yield (
            f"{LARGE:,} new rows on {workers}",
            f"{_seconds(process):.2f} s, of which the chunks' steps {spread:.2f} s",
        )


def _upload(client: httpx.Client, loader: str, feed: Path) -> int:
    with feed.open("rb") as file:
        reply = client.post("api/v1/loader-processes/", data={"config": loader}, files={"file": file})
    return reply.raise_for_status().json()["id"]


def _finished(client: httpx.Client, number: int) -> dict[str, Any] | None:
    process = client.get(f"api/v1/loader-processes/{number}/").json()
    if process["status"] not in ("PENDING", "RUNNING", "COMPLETED"):
        raise RuntimeError(f"A load ended as {process}")
    return process if process["status"] == "COMPLETED" else None


def _awaited(client: httpx.Client, number: int, pause: float = 0.5) -> dict[str, Any]:
    while not (process := _finished(client, number)):
        time.sleep(pause)
    return process


def _timed(client: httpx.Client, loader: str, feed: Path) -> float:
    started = time.perf_counter()
    _awaited(client, _upload(client, loader, feed), pause=0.1)
    return time.perf_counter() - started


def _seconds(process: dict[str, Any]) -> float:
    return (
        datetime.fromisoformat(process["finishedAt"]) - datetime.fromisoformat(process["createdAt"])
    ).total_seconds()
