"""with_dlt.py FEED FOLDER: merges the feed by its first column into FOLDER/products.db."""

import csv
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
os.environ["RUNTIME__LOG_LEVEL"] = "ERROR"
feed, folder = map(Path, sys.argv[1:])
os.environ["DLT_DATA_DIR"] = str(folder)

import dlt  # noqa: E402


def pages(reader: csv.DictReader) -> Iterator[list[dict[str, str]]]:
    while page := list(islice(reader, 10_000)):
        yield page


with feed.open(newline="", encoding="utf-8") as file:
    rows = csv.DictReader(file)
    destination = dlt.destinations.sqlalchemy(f"sqlite:///{folder / 'products.db'}")
    pipeline = dlt.pipeline("products", destination=destination, dataset_name="main")
    pipeline.run(pages(rows), table_name="products", write_disposition="merge", primary_key=(rows.fieldnames or [])[0])
