"""Pages of a running console."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Workload, milliseconds
from benchmarks.loads import ROWS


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
