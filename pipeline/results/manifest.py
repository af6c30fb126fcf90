"""The manifest of a load's step results. docs/reference/storage.md describes the format."""

from dataclasses import dataclass, field
from typing import Any

from pipeline.core.files import Manifest

PARTS = ("text", "kind", "marks")
# A fourth part, which few columns have. In place of its field, NO_LINKS says that a step took them all away.
LINKS, NO_LINKS = "links", 0
ROW_COLUMN = "row"


@dataclass
class ColumnEntry:
    """A column's names, as in `Column`."""

    name: str
    header: str | None
    aliases: list[str]
    base: str | None


@dataclass
class IssueFile:
    """A file of issues, with its counts."""

    file: str
    errors: int
    warnings: int
    # How many there are of each code, by column.
    counts: dict[str, dict[str, int]]
    # The codes that are no problems of the load, since a later step mends or reports each such cell.
    interim: list[str] = field(default_factory=list)

    @property
    def lasting_warnings(self) -> int:
        return self.warnings - sum(sum(self.counts[code].values()) for code in self.interim)


@dataclass
class ChunkEntry:
    """What one step stored for one chunk: only the parts of columns that it changed."""

    file: str | None = None
    # For each column, each part's field in `file` or its one value. A part left out is that of the column's base.
    stored: dict[str, dict[str, str | int]] = field(default_factory=dict)
    changed: dict[str, int] = field(default_factory=dict)
    rows_changed: int = 0
    issues: IssueFile | None = None


@dataclass
class Span:
    """The rows of one chunk."""

    first_row: int
    last_row: int
    height: int

    def overlaps(self, first_row: int, last_row: int) -> bool:
        return self.first_row <= last_row and self.last_row >= first_row


@dataclass
class StepEntry:
    """All that is known of one step without opening a file."""

    name: str
    # The step that brought in these rows, and so fixed their chunks.
    origin: int
    seconds: float = 0
    columns: list[ColumnEntry] = field(default_factory=list)
    chunks: list[ChunkEntry] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    general: IssueFile | None = None
    # Of Parse, where it read several sheets as one table.
    sheets: list[str] = field(default_factory=list)
    # Of Parse: the columns in which some cell is a link.
    linked: list[str] = field(default_factory=list)

    def issue_files(self) -> list[IssueFile]:
        return [found for found in (self.general, *(chunk.issues for chunk in self.chunks)) if found]

    def file_names(self) -> set[str]:
        return {*(found.file for found in self.issue_files()), *(chunk.file for chunk in self.chunks if chunk.file)}

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "errors": sum(found.errors for found in self.issue_files()),
            "warnings": sum(found.lasting_warnings for found in self.issue_files()),
            "seconds": round(self.seconds, 3),
            "rowsChanged": sum(chunk.rows_changed for chunk in self.chunks),
        }


class StepsManifest(Manifest):
    """The steps so far, and what the whole file showed about its notation."""

    format: int = 1
    steps: list[StepEntry]
    evidence: dict[str, Any]
