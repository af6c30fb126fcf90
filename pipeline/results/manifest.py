"""The manifest of a load's step results. docs/reference/storage.md describes the format."""

from dataclasses import dataclass, field
from typing import Any

FORMAT = 1
PARTS = ("text", "kind", "marks")
ROW_COLUMN = "row"


@dataclass
class ColumnEntry:
    name: str
    header: str | None
    aliases: list[str]
    base: str | None


@dataclass
class IssueFile:
    file: str
    errors: int
    warnings: int
    # How many there are of each code, by column.
    counts: dict[str, dict[str, int]]


@dataclass
class ChunkEntry:
    file: str | None = None
    # For each column, each part's field in `file` or its one value. A part left out is that of the column's base.
    stored: dict[str, dict[str, str | int]] = field(default_factory=dict)
    changed: dict[str, int] = field(default_factory=dict)
    rows_changed: int = 0
    issues: IssueFile | None = None


@dataclass
class Span:
    first_row: int
    last_row: int
    height: int

    def overlaps(self, first_row: int, last_row: int) -> bool:
        return self.first_row <= last_row and self.last_row >= first_row


@dataclass
class StepEntry:
    name: str
    # The step that brought in these rows, and so fixed their chunks.
    origin: int
    seconds: float = 0
    columns: list[ColumnEntry] = field(default_factory=list)
    chunks: list[ChunkEntry] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    general: IssueFile | None = None

    def issue_files(self) -> list[IssueFile]:
        return [found for found in (self.general, *(chunk.issues for chunk in self.chunks)) if found]

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "errors": sum(found.errors for found in self.issue_files()),
            "warnings": sum(found.warnings for found in self.issue_files()),
            "seconds": round(self.seconds, 3),
            "rowsChanged": sum(chunk.rows_changed for chunk in self.chunks),
        }

    @classmethod
    def load(cls, data: dict[str, Any]) -> "StepEntry":
        def issue_file(found: dict[str, Any] | None) -> IssueFile | None:
            return IssueFile(**found) if found else None

        return cls(
            name=data["name"],
            origin=data["origin"],
            seconds=data["seconds"],
            columns=[ColumnEntry(**column) for column in data["columns"]],
            chunks=[ChunkEntry(**chunk | {"issues": issue_file(chunk["issues"])}) for chunk in data["chunks"]],
            spans=[Span(**span) for span in data["spans"]],
            general=issue_file(data["general"]),
        )
