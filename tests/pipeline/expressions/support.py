from pipeline.config.loader import LoaderConfig
from pipeline.context import Context
from pipeline.expressions.readings import task_for
from pipeline.issues import Report
from pipeline.schema import Schema

CONFIG = LoaderConfig.parse({"name": "case", "loadType": ["ITEM"]})


def task(table, report=None):
    """For a loader without source settings, whose columns are no properties."""
    return task_for(table, "out", Context(CONFIG, Schema()), Report() if report is None else report)
