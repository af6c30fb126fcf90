"""A step's result as one JSON document, written a piece at a time."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from pipeline.core.issues import ERROR, WARNING
from pipeline.results.reader import Results

_ROWS_PER_PIECE = 2_000


def step_filename(step_name: str) -> str:
    return f"loader-process-step-{step_name}.json"


def step_file(results: Results, step: int) -> Iterator[bytes]:
    sections = {
        "rows": _rows(results, step),
        "errors": _row_issues(results, step, ERROR),
        "warnings": _row_issues(results, step, WARNING),
        "generalErrors": _general_issues(results, step, ERROR),
        "generalWarnings": _general_issues(results, step, WARNING),
    }
    opening = "{"
    for key, batches in sections.items():
        yield f'{opening}"{key}":['.encode()
        separator = ""
        for batch in filter(None, batches):
            items = json.dumps(batch, ensure_ascii=False)[1:-1]
            yield f"{separator}{items}".encode()
            separator = ","
        yield b"]"
        opening = ","
    yield b"}\n"


def _rows(results: Results, step: int) -> Iterable[list[Any]]:
    for table in results.tables(step):
        for offset in range(0, table.height, _ROWS_PER_PIECE):
            yield table.slice(offset, _ROWS_PER_PIECE).records()


def _row_issues(results: Results, step: int, severity: str) -> Iterable[list[Any]]:
    sheets = results.sheets
    for file in results.steps[step].issue_files():
        issues = results.issues(file).filter(severity=severity).drop_nulls("row")
        described = pl.struct(columnName="column", message="message", issueType="code")
        by_row = issues.group_by("row", maintain_order=True).agg(described).iter_rows()
        yield [sheets.place(row, "rowNumber") | {"columnIssues": of_row} for row, of_row in by_row]


def _general_issues(results: Results, step: int, severity: str) -> Iterable[list[Any]]:
    general = results.issues(results.steps[step].general).filter(pl.col("row").is_null(), severity=severity)
    yield general.select("message", issueType="code").to_dicts()
