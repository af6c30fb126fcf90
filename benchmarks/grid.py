"""The catalog's grid with a million products."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Workload, milliseconds
from benchmarks.loads import MILLION


def grid(workload: Workload) -> Iterator[tuple[str, str]]:
    setup = workload.setup()
    for prop in setup["entityTypes"][0]["properties"]:
        prop["recommended"] = prop["slug"] in ("description", "brand", "price", "ean", "materials")
    site = workload.site(setup)
    yield "1,000,000 new rows", site.load(workload.feed(MILLION)).describe(MILLION)
    with site.console() as client:
        yield "Indexing them afterwards, in the background", f"{site.time_to_index():.0f} s"
        (entity,) = client.get("api/v1/entities/", params={"pageSize": 1}).json()["results"]
        queries: dict[str, dict[str, str | list[str]]] = {
            "The first page": {},
            "Sorted by a number": {"sort": "-price"},
            "Sorted by a measurement": {"sort": "width"},
            "Sorted by name": {"sort": "name"},
            "Sorted by a long text": {"sort": "description"},
            "Sorted by a list of options": {"sort": "materials"},
            "Sorted by completeness": {"sort": "@completeness"},
            "Sorted, from the 500,000th on": {"sort": "price", "start": "500000"},
            "A filter on a number": {"where": "price > 100"},
            "A filter on a part of a long text": {"where": "description contains woven round"},
            "Three filters, sorted": {
                "where": ["price > 100", "color = red|navy", "materials = oak"],
                "sort": "launch",
            },
            "A search for a barcode": {"search": entity["properties"]["ean"]},
            "A search for two common words": {"search": "nordic chair"},
            "A search with no match": {"search": "zebrawood"},
        }
        for what, query in queries.items():
            yield what, milliseconds(partial(client.get, "catalog/", params=query))
        yield "The counts beside options", milliseconds(partial(client.get, "catalog/filter/?on=materials"))
        yield "The list of suppliers", milliseconds(partial(client.get, "loaders/"))
        site.run("edit", entity["federatedId"], "price=1")
        yield "The first sort after a correction", milliseconds(partial(client.get, "catalog/?sort=price"), times=1)
