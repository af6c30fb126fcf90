"""What a person waits for in the console: proposals, previews, traces, a small upload and a large export."""

import io
import json
import re
import statistics
import time
from collections.abc import Iterator
from functools import partial

from python_calamine import CalamineWorkbook

from benchmarks.harness import Workload, milliseconds
from benchmarks.loads import ROWS
from benchmarks.weekly import LARGE

_CONDITIONAL = {"toProperty": "name", "conditions": [{"conditional": "asNumber({price}) > 100", "value": "Dear"}]}


def first_load(workload: Workload) -> Iterator[tuple[str, str]]:
    with workload.site({}).console() as client, workload.feed(ROWS).open("rb") as file:
        checked = client.post("first-load/", files={"file": file}).raise_for_status()
        yield "First load of 100,000 rows: the file's page, which reads it", milliseconds(lambda: checked, times=1)
        columns = partial(client.get, f"{checked.url}columns/", params={"supplier": "New"})
        yield "Its columns' page, with the proposals", milliseconds(columns, times=1)


def preview_and_trace(workload: Workload) -> Iterator[tuple[str, str]]:
    site, setup = workload.site(), workload.setup()
    process = site.load(workload.feed(ROWS)).process
    (adapter,), (config,) = setup["adapters"], setup["loaderConfigs"]
    adapter["transformRules"].append({"op": "uppercase", "field": "name"})
    config["conditionalColumns"].append(_CONDITIONAL)
    with site.console() as client:
        yield (
            "Preview on 100,000 rows, first after the start",
            milliseconds(lambda: client.get("loaders/1/preview/"), 1),
        )
        for noun, url, edited in (
            ("a loader", "loaders/1/preview/", config),
            ("an adapter", "adapters/1/preview/", adapter),
        ):
            preview = partial(client.post, url, data={"yaml": json.dumps(edited)})
            assert "is-changed" in preview().text
            yield f"Preview of an edit to {noun}", milliseconds(preview)
        impact = partial(client.post, "loaders/1/preview/", data={"yaml": json.dumps(config), "show": "impact"})
        yield "Impact of the loader's edit on the whole feed", milliseconds(impact, times=1)
        cell = partial(client.get, f"processes/{process['id']}/steps/1/trace/", params={"row": ROWS, "column": "Price"})
        yield "Trace of a cell in the last row", milliseconds(cell)
        entity = client.get("api/v1/entities/", params={"pageSize": 1}).json()["results"][0]["federatedId"]
        value = partial(client.get, "catalog/trace/", params={"id": entity, "property": "price"})
        yield "Trace of a stored value", milliseconds(value)


def small_upload(workload: Workload) -> Iterator[tuple[str, str]]:
    """The load's page is asked for as often as a browser asks."""
    seconds = []
    with workload.site().console() as client:
        for seed in range(6):
            content, started = workload.feed(100, seed).read_bytes(), time.perf_counter()
            page = client.post("processes/start/", data={"config": 1}, files={"file": ("feed.csv", content)})
            while "/review/" not in page.raise_for_status().url.path:
                time.sleep(0.5)
                page = client.get(f"{page.url}review/")
            seconds.append(time.perf_counter() - started)
    yield "A 100-row upload, from the click to its review", f"{statistics.median(seconds[1:]):.2f} s"
    yield "The same, right after the start", f"{seconds[0]:.2f} s"


def large_export(workload: Workload) -> Iterator[tuple[str, str]]:
    site = workload.site()
    site.load(workload.feed(LARGE))
    with site.console() as client:
        site.time_to_index()
        started = time.perf_counter()
        page = client.post("catalog/export/?format=xlsx").raise_for_status()
        while 'id="poll"' in page.text:
            time.sleep(0.5)
            page = client.get(page.url)
        (address,) = re.findall(r'href="(/catalog/downloads/\d+/)"', page.text)
        content = client.get(address).raise_for_status().content
        seconds = time.perf_counter() - started
    rows = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).height - 1
    yield (
        f"An xlsx of {rows:,} products, from the click to the last byte",
        f"{seconds:.1f} s, {len(content) / 1e6:.0f} MB",
    )
