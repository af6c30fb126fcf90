"""One row of a load, at any of its steps."""

from collections.abc import Collection
from functools import cache

import polars as pl

from pipeline.core.issues import ERROR
from pipeline.core.table import Column, Table
from pipeline.results.grid import Note
from pipeline.results.reader import Results


class _OneRow(Results):
    """Results whose chunk is cut down to one row. Steps share their files, so each is read once."""

    def __init__(self, results: Results, index: int) -> None:
        super().__init__(results.files, results.steps, results.evidence)
        self._line = cache(lambda file: pl.scan_parquet(results.files.read(file)).slice(index, 1).collect())

    def _height_of(self, step: int, chunk: int) -> int:
        return 1

    def _frame(self, file: str, fields: list[str]) -> pl.DataFrame:
        return self._line(file)


class StoredRow:
    """The cells and issues of the row of this number."""

    def __init__(self, results: Results, number: int) -> None:
        self.results = results
        self.number = number
        self._by_origin: dict[int, tuple[Results, int]] = {}
        for origin in {entry.origin for entry in results.steps}:
            if found := results.locate(origin, number):
                chunk, index = found
                self._by_origin[origin] = _OneRow(results, index), chunk
        self._issues: dict[int, list[dict]] = {}

    def reached(self, step: int) -> bool:
        """Whether the load took the row through a step."""
        if not 0 <= step < len(self.results.steps):
            return False
        entry = self.results.steps[step]
        return entry.origin in self._by_origin and self._by_origin[entry.origin][1] < len(entry.chunks)

    def bases(self, step: int) -> dict[str, str | None]:
        """Each of a step's columns, with the one that it was made from."""
        return {column.name: column.base for column in self.results.steps[step].columns}

    def table(self, step: int, names: Collection[str] | None = None) -> Table:
        results, chunk = self._by_origin[self.results.steps[step].origin]
        return results.table(step, chunk, names)

    def cell(self, step: int, name: str) -> Column:
        return self.table(step, [name])[name]

    def issues(self, step: int) -> list[dict]:
        """A step's issues with the row, and with the whole file."""
        if step not in self._issues:
            found = self.results.issues_between(step, self.number, self.number)
            self._issues[step] = found.sort("row", nulls_last=True, maintain_order=True).to_dicts()
        return self._issues[step]

    def notes(self, step: int, name: str, header: str | None) -> list[Note]:
        """The issues of a cell, and the warnings about its row as a whole."""

        def concerns(issue: dict) -> bool:
            if issue["column"] is None:
                return issue["row"] is not None and issue["severity"] != ERROR
            if issue["name"] != issue["column"] and issue["name"] in self.bases(step):
                return issue["name"] == name
            return issue["column"] in (name, header)

        return [Note(issue["severity"], issue["message"]) for issue in self.issues(step) if concerns(issue)]

    def errors(self) -> list[dict]:
        """The errors for which the row is not loaded."""
        steps = filter(self.reached, range(len(self.results.steps)))
        return [issue for step in steps for issue in self.issues(step) if issue["severity"] == ERROR and issue["row"]]
