"""The 13 steps on a file, without Django."""

import json
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import yaml

from pipeline.context.context import Context
from pipeline.core.files import MemoryFiles
from pipeline.core.limits import Limits
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import Schema
from pipeline.engine.intake import FileRows
from pipeline.engine.runner import LoadFailed, Runner
from pipeline.engine.stages import PARSE
from pipeline.results.issue_list import IssueList
from pipeline.results.writer import ResultWriter
from pipeline.steps.normalize import NORMALIZATION

SCHEMA = Schema.parse(yaml.safe_load((Path(__file__).parents[3] / "cases/setup.yaml").read_text()))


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
    context = context_for(**settings)
    runner = Runner(context, ResultWriter(MemoryFiles(), "results"))
    with tempfile.TemporaryDirectory() as folder, suppress(LoadFailed):
        path = Path(folder, filename)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        runner.bring_rows(PARSE, FileRows(path, filename, context))
        for stage in NORMALIZATION:
            runner.run_stage(stage)
    rows = [row for table in runner.results.tables(runner.last_step) for row in table.records()]
    return Normalized(rows, IssueList(runner.results)[0:1000])


def answers(header, cells, **settings):
    """What each cell of one column becomes."""
    return dict(zip(cells, normalize({header: list(cells)}, **settings)[header], strict=True))
