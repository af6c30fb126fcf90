from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import Schema
from pipeline.steps.operands.readings import task_for

CONFIG = LoaderDefinition.parse({"name": "case", "loadType": ["ITEM"]})


def task(table, report=None):
    """For a loader without source settings, whose columns are no properties."""
    return task_for(table, "out", Context(CONFIG, Schema()), Report() if report is None else report)
