"""Pages of a running console."""

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Site, Workload, milliseconds
from benchmarks.loads import MILLION, ROWS

_STEP = 5


def feed_page(workload: Workload) -> Iterator[tuple[str, str]]:
    site = workload.site()
    page = f"feeds/{site.load(workload.feed(ROWS)).process['feed']}/"
    with site.console() as client:
        yield "Live page of a 100,000-row feed, first after the start", milliseconds(lambda: client.get(page), times=1)
        yield "The same page again", milliseconds(lambda: client.get(page))
        yield "Its last page", milliseconds(lambda: client.get(page, params={"row": ROWS}))
        (adapter,) = client.get("api/v1/adapters/").json()["results"]
        edit = {"transformRules": [*adapter["transformRules"], {"op": "uppercase", "field": "name"}]}
        client.patch(f"api/v1/adapters/{adapter['id']}/", json=edit).raise_for_status()
        yield "Right after a rule is edited", milliseconds(lambda: client.get(page), times=1)
        with workload.feed(ROWS).open("rb") as file:
            stored = client.post("api/v1/feeds/", data={"config": "bench"}, files={"file": file}).json()["id"]
        for what in ("A feed that was never loaded, first opened", "That feed again"):
            yield what, milliseconds(lambda: client.get(f"feeds/{stored}/"), times=1)
        for format in ("csv", "jsonl"):
            export = partial(client.get, f"{page}export/", params={"format": format})
            yield f"Its export as {format}", milliseconds(export, times=1)


def million(workload: Workload) -> Iterator[tuple[str, str]]:
    site = workload.unguarded_site()
    for what in ("1,000,000 new rows", "The same million again"):
        yield what, site.load(workload.feed(MILLION)).describe(MILLION)
    yield from _catalog_pages(site)
    yield "A million rows that all change", site.load(workload.feed(MILLION, seed=2)).describe(MILLION)


def _catalog_pages(site: Site) -> Iterator[tuple[str, str]]:
    with site.console() as client:
        process = f"processes/{client.get('api/v1/loader-processes/').json()['results'][0]['id']}/"
        first = client.get("api/v1/entities/", params={"pageSize": 1}).json()
        entity, catalog = first["results"][0], f"Catalog of {first['count']:,} items"
        pages: dict[str, tuple[str, dict[str, str] | None]] = {
            f"{catalog}, first page": ("catalog/", None),
            f"{catalog}, last page": ("catalog/", {"before": f"item {chr(sys.maxunicode)}"}),
            "An item's page": ("catalog/entity/", {"id": entity["federatedId"]}),
            "The list of processes": ("processes/", None),
            "The load's page": (process, None),
            "A step's page": (f"{process}steps/{_STEP}/", None),
            "Its last page of changed rows": (f"{process}steps/{_STEP}/", {"show": "changed", "page": str(MILLION)}),
            "Its row of one id": (f"{process}steps/{_STEP}/", {"id": entity["federatedId"]}),
        }
        for what, (url, query) in pages.items():
            yield what, milliseconds(partial(client.get, url, params=query))
