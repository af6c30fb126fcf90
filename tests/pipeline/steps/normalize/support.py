"""The 13 steps on a file, without Django."""

import json
from dataclasses import dataclass

from pipeline.context.context import Context
from pipeline.core.limits import Limits
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.steps.normalize import NORMALIZATION
from tests.pipeline.loads import SCHEMA, issues_of, rows_after, run


@dataclass
class Normalized:
    rows: list
    issues: list

    def __getitem__(self, name):
        return [row.get(name, "ABSENT") for row in self.rows]

    @property
    def codes(self):
        return [(issue["row"], issue["code"]) for issue in self.issues]


def context_for(config=None, feed_mappings=None, limits=None, **adapter):
    return Context(
        LoaderDefinition.parse({"name": "case", "loadType": ["ITEM"], "onRowError": "skip", **(config or {})}),
        SCHEMA,
        limits or Limits(),
        adapter=AdapterDefinition.parse({"name": "supplier", "typePath": "item:product", **adapter}),
        feed_mappings=feed_mappings or {},
    )


def normalize(content, filename="feed.csv", **settings):
    """`content` is a file's text or bytes, or columns by their headers."""
    if isinstance(content, dict):
        rows = [dict(zip(content, cells, strict=True)) for cells in zip(*content.values(), strict=True)]
        content, filename = json.dumps([{"sku": "A", **row} for row in rows]), "feed.json"
    results = run(content, context_for(**settings), NORMALIZATION, filename)
    return Normalized(rows_after(results), issues_of(results))


def answers(header, cells, **settings):
    """What each cell of one column becomes."""
    return dict(zip(cells, normalize({header: list(cells)}, **settings)[header], strict=True))
