"""A load's issues across its steps: counted from the manifest, and read only for the page in view."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import polars as pl

from pipeline.core.codes import CATALOGUE, ROUTINE_NOTICES
from pipeline.core.issues import ERROR, ISSUE_SCHEMA, REMEDY_SCHEMA, WARNING, IssueKind, Remedy
from pipeline.formats.writing import write_table
from pipeline.results.manifest import IssueFile
from pipeline.results.reader import Results, page_parts

_CSV_FIELDS = ("severity", "row", "column", "value", "message", "step", "code")


@dataclass(frozen=True)
class IssueList:
    """The issues that pass some filters, for a paginator: errors first, then by step and row.

    A cell that a step left as typed is mended or reported by a later step, so it is listed only by its step or code.
    """

    results: Results
    severity: str | None = None
    code: str | None = None
    column: str | None = None  # "" is no column
    step: int | None = None

    def __len__(self) -> int:
        return sum(count for *_, count in self._sources())

    def __getitem__(self, window: slice) -> list[dict]:
        """Each issue's fields, the position of its `step`, and its `sheet` if the table has several."""
        sources = list(self._sources())
        found: list[dict] = []
        for position, offset, length in page_parts(window, (count for *_, count in sources)):
            severity, step, file, _ = sources[position]
            found += self._read(severity, step, file).slice(offset, length).to_dicts()
        return found

    def frames(self) -> Iterator[pl.DataFrame]:
        return (self._read(severity, step, file) for severity, step, file, _ in self._sources())

    def _sources(self) -> Iterator[tuple[str, int, IssueFile, int]]:
        """Each severity, step and file that has such issues, with their number."""
        severities = [self.severity] if self.severity else [ERROR, WARNING]
        steps = [step for step in range(len(self.results.steps)) if self.step in (None, step)]
        for severity, step in product(severities, steps):
            for file in self.results.steps[step].issue_files():
                if count := self._count(file, severity):
                    yield severity, step, file, count

    def _count(self, file: IssueFile, severity: str) -> int:
        codes = [code for code in file.counts if self._lists(code, file) and CATALOGUE[code].severity == severity]
        return sum(count for code in codes for name, count in file.counts[code].items() if self.column in (None, name))

    def _lists(self, code: str, file: IssueFile) -> bool:
        if self.code is None:
            return self.step is not None or code not in file.interim
        return code == self.code

    def _read(self, severity: str, step: int, file: IssueFile) -> pl.DataFrame:
        wanted = {"severity": severity, "code": self.code, "column": self.column}
        conditions = [pl.col(key).fill_null("") == value for key, value in wanted.items() if value is not None]
        conditions.append(pl.col("code").is_in([code for code in file.counts if self._lists(code, file)]))
        issues = self.results.issues(file).filter(*conditions).with_columns(step=pl.lit(step, pl.Int32))
        return self.results.sheets.named(issues)


@dataclass
class IssueGroup:
    """The issues that share a cause: one kind in one column, or one kind of general issue."""

    kind: IssueKind
    step: int
    column: str | None
    general: bool
    count: int = 0

    def issues(self, results: Results) -> IssueList:
        return IssueList(results, code=self.kind.code, column=self.column, step=self.step)

    def remedies(self, results: Results) -> set[Remedy]:
        """The settings that would mend some of these issues."""
        frames = (frame.select(*REMEDY_SCHEMA).drop_nulls("setting") for frame in self.issues(results).frames())
        return {Remedy(*fields) for frame in frames for fields in frame.unique().iter_rows()}


def issue_groups(results: Results) -> list[IssueGroup]:
    """A load's issues by cause: errors first and routine notices last, and otherwise the most frequent first."""
    groups: dict[tuple[int, str, str | None], IssueGroup] = {}
    for step, entry in enumerate(results.steps):
        for file in entry.issue_files():
            general = file is entry.general
            for code in (code for code in file.counts if code not in file.interim):
                for column, count in file.counts[code].items():
                    key = (step, code, None if general else column)
                    groups.setdefault(key, IssueGroup(CATALOGUE[code], step, key[2], general)).count += count
    return sorted(
        groups.values(),
        key=lambda group: (group.kind.severity != ERROR, group.kind in ROUTINE_NOTICES, -group.count, group.step),
    )


def chunk_errors(results: Results, step: int, chunk: int) -> pl.DataFrame:
    """The errors that a chunk's rows have met, up to and including a step."""
    entries = results.steps[results.steps[step].origin : step + 1]
    files = [entry.chunks[chunk].issues for entry in entries if chunk < len(entry.chunks)]
    frames = [results.issues(file).filter(severity=ERROR) for file in files if file and file.errors]
    return pl.concat([ISSUE_SCHEMA.to_frame(), *frames])


def error_rows(results: Results, first_step: int, end_step: int) -> pl.Series:
    """The rows to which the steps in a range gave an error."""
    frames = (frame for step in range(first_step, end_step) for frame in IssueList(results, ERROR, step=step).frames())
    return pl.concat([ISSUE_SCHEMA.to_frame()["row"], *(frame["row"] for frame in frames)]).drop_nulls().unique()


def issues_csv(issues: IssueList) -> Iterator[bytes]:
    names = {position: step.name for position, step in enumerate(issues.results.steps)}
    labelled = map(issues.results.sheets.for_download, issues.frames())
    frames = (frame.with_columns(pl.col("step").replace_strict(names)).select(_CSV_FIELDS) for frame in labelled)
    return write_table("csv", [field.title() for field in _CSV_FIELDS], frames)
