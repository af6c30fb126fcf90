"""Errors and warnings, as a frame. The kinds of issue are listed in `pipeline.core.codes`."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import polars as pl

from pipeline.core.names import QUOTED_LENGTH, quote
from pipeline.core.sheets import in_sheet, shown_row
from pipeline.core.table import ROW_NUMBER, Table, is_one_of
from pipeline.core.trail import Trail

ERROR = "error"
WARNING = "warning"

# The fields of a `Remedy`. They are null where no setting would help, and in the results of earlier releases.
REMEDY_SCHEMA = pl.Schema({"setting": pl.String(), "setting_value": pl.String()})
# `column` is the header in the user's file, `name` what the step called it, and `value` the text at fault.
ISSUE_SCHEMA = pl.Schema(
    {
        "row": ROW_NUMBER(),
        "severity": pl.String(),
        "code": pl.String(),
        "column": pl.String(),
        "name": pl.String(),
        "value": pl.String(),
        "message": pl.String(),
        **REMEDY_SCHEMA,
    }
)
_NO_ISSUES = ISSUE_SCHEMA.to_frame()


class Area(StrEnum):
    """The part of a load in which an error fails it, as the API names it."""

    PARSING = "PARSING_CSV"
    PREPROCESSOR = "CALLING_PREPROCESSOR"
    VALIDATING = "VALIDATING_DATA"
    TRANSFORMING = "TRANSFORMING_DATA"
    UPLOADING = "UPLOADING_DATA"

    def error(self, code: str, title: str, advice: str) -> "IssueKind":
        return IssueKind(code, title, advice, self)


@dataclass(frozen=True)
class IssueKind:
    """A kind of issue, with its title and advice. One with an `area` is an error, and one without a warning."""

    code: str
    title: str
    advice: str
    area: Area | None = None

    @property
    def severity(self) -> str:
        return ERROR if self.area else WARNING


class Remedy(NamedTuple):
    """The source setting that would mend an issue. Without a value, a person must choose one."""

    setting: str  # its key in a set-up file, such as `dateOrder`
    value: str | None = None


class StopLoad(Exception):
    """An error that ends the load whatever `onRowError` says. The runner records it as the step's issue."""

    def __init__(
        self,
        kind: IssueKind,
        message: str,
        *,
        row: int | None = None,
        column: str | None = None,
        remedy: Remedy | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.row = row
        self.column = column
        self.remedy = remedy


class Report:
    """Collects the issues of one step on one chunk. A message leaves out the row and column: `located` adds them."""

    def __init__(self, trail: Trail | None = None) -> None:
        self.trail = trail  # only while a row is traced
        self._single: list[tuple[Any, ...]] = []
        self._frames: list[pl.DataFrame] = []

    def add(
        self,
        kind: IssueKind,
        message: str,
        *,
        row: int | None = None,
        column: str | None = None,
        name: str | None = None,
        value: str | None = None,
        remedy: Remedy | None = None,
    ) -> None:
        """Adds one issue. Without a row it is general, and is kept once however many chunks report it."""
        setting = remedy or (None, None)
        self._single.append((row, kind.severity, kind.code, column, name or column, value, message, *setting))

    def add_rows(
        self,
        kind: IssueKind,
        rows: pl.Series,
        message: pl.Series | str,
        *,
        column: str | None = None,
        name: str | None = None,
        value: pl.Series | None = None,
        remedies: pl.DataFrame | None = None,
    ) -> None:
        """Adds one issue for each of `rows`."""
        if rows.is_empty():
            return
        remedy = (None, None) if remedies is None else remedies.get_columns()
        fields = (rows, kind.severity, kind.code, column, name or column, value, message, *remedy)
        self._frames.append(
            pl.select(
                pl.lit(given).cast(dtype).alias(key)
                for given, (key, dtype) in zip(fields, ISSUE_SCHEMA.items(), strict=True)
            )
        )

    def add_cells(
        self,
        kind: IssueKind,
        table: Table,
        name: str,
        where: pl.Series,
        message: pl.Series | str,
        remedies: pl.DataFrame | None = None,
    ) -> None:
        """Adds one issue for each selected cell of a column. `remedies` and a series of messages cover every row."""
        if not where.any():
            return
        column = table[name]
        self.add_rows(
            kind,
            table.rows.filter(where),
            message if isinstance(message, str) else message.filter(where),
            column=column.header or name,
            name=name,
            value=column.shown().filter(where),
            remedies=None if remedies is None else remedies.filter(where),
        )

    def extend(self, issues: pl.DataFrame) -> None:
        self._frames.append(issues)

    def without_rows(self, rows: pl.Series) -> "Report":
        issues = self.frame()
        report = Report()
        report.extend(issues.filter(~is_one_of(issues["row"], rows)))
        return report

    def frame(self) -> pl.DataFrame:
        """All the issues: the general ones first, then by row."""
        if not self:
            return _NO_ISSUES
        single = pl.DataFrame(self._single, schema=ISSUE_SCHEMA, orient="row")
        return pl.concat([single, *self._frames]).sort("row", maintain_order=True)

    def __bool__(self) -> bool:
        return bool(self._single or self._frames)


def quoted(text: pl.Series) -> pl.Series:
    """Each cell as a message shows it: `quote` for a whole column."""
    if text.is_empty():
        return text
    cut = (text.str.slice(0, QUOTED_LENGTH) + "…").zip_with(text.str.len_chars() > QUOTED_LENGTH, text)
    return '"' + cut + '"'


def with_place(issue: Mapping[str, Any]) -> str:
    """`located` for an issue's fields. It has a `sheet` where it was read from a load's results."""
    return located(issue["message"], issue["row"], issue["column"], issue.get("sheet"))


def located(message: str, row: int | None, column: str | None, sheet: str | None = None) -> str:
    """A row issue's message with its place in front. A general issue's message names its own subject."""
    if row is None:
        return message
    place = f"Row {in_sheet(shown_row(row), sheet)}"
    return f"{place}, {quote(column)}: {message}" if column else f"{place}: {message}"
