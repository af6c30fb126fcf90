"""A file taken through the real steps, without Django."""

import tempfile
from contextlib import suppress
from pathlib import Path

import yaml

from pipeline.context.context import Context
from pipeline.core.limits import Limits
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import Schema
from pipeline.engine.intake import PARSE, FileRows
from pipeline.engine.runner import LoadFailed, Runner
from pipeline.engine.stages import stages
from pipeline.results.issue_list import IssueList
from pipeline.results.writer import ResultWriter

SCHEMA = Schema.parse(yaml.safe_load((Path(__file__).parents[1] / "cases/setup.yaml").read_text()))


class MemoryFiles(dict):
    """A store of files that keeps nothing on disk."""

    def write(self, name, content):
        self[name] = content

    def read(self, name):
        return self[name]


def rules(adapter=None, **loader):
    """A loader of `item:product` with its ids in `sku`, which skips rows with errors."""
    mappings = {"federatedId": "sku", "typePath": "item:product", **loader.pop("federatedMappings", {})}
    loader = {"name": "case", "loadType": ["ITEM"], "onRowError": "skip", "federatedMappings": mappings, **loader}
    if adapter is not None:
        adapter = AdapterDefinition.parse({"name": "supplier", "typePath": "item:product", **adapter})
    return Context(LoaderDefinition.parse(loader), SCHEMA, Limits(), adapter=adapter)


def run(content, context, through=None, filename="feed.csv"):
    """The results of Parse and of the stages, which are all of a load's unless they are given."""
    runner = Runner(context, ResultWriter(MemoryFiles(), "results"))
    with tempfile.TemporaryDirectory() as folder, suppress(LoadFailed):
        path = Path(folder, filename)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        runner.bring_rows(PARSE, FileRows(path, filename, context))
        for stage in stages(context) if through is None else through:
            runner.run_stage(stage)
    return runner.results


def position(results, name):
    return [step.name for step in results.steps].index(name)


def rows_after(results, name=None):
    step = position(results, name or results.steps[-1].name)
    return [row for table in results.tables(step) for row in table.records()]


def issues_of(results, name=None):
    """Those of one step, or of all. A load's own list would leave out the cells that a step left as typed."""
    steps = [position(results, name)] if name else range(len(results.steps))
    issues = [issue for step in steps for issue in IssueList(results, step=step)[0:1000]]
    return sorted(issues, key=lambda issue: issue["severity"])


def codes_of(results, name=None):
    return [(issue["row"], issue["code"]) for issue in issues_of(results, name)]
