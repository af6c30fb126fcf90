"""A load's issues as a file."""

from collections.abc import Iterator

import polars as pl

from pipeline.formats.writing import write_table
from pipeline.results.issue_list import IssueList

_FIELDS = ("severity", "row", "column", "value", "message", "step", "code")


def issues_csv(issues: IssueList) -> Iterator[bytes]:
    names = {position: step.name for position, step in enumerate(issues.results.steps)}
    frames = (frame.with_columns(pl.col("step").replace_strict(names)).select(_FIELDS) for frame in issues.frames())
    return write_table("csv", [field.title() for field in _FIELDS], frames)
