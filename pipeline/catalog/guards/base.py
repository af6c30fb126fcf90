"""What a guard is given, and what it gives."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, ClassVar, Protocol

import polars as pl

from pipeline.catalog.change_set import Bucket
from pipeline.catalog.change_writer import ChangeWriter
from pipeline.catalog.stored import as_text
from pipeline.context.context import Context
from pipeline.context.records import Catalog
from pipeline.core.issues import IssueKind
from pipeline.core.memory import Fact, Memory
from pipeline.core.names import quote
from pipeline.core.table import Table
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.results.issue_list import IssueList
from pipeline.results.reader import Results

EXAMPLES = 3


@dataclass(frozen=True, kw_only=True)
class Hold:
    """One reason to wait. `subject` and `values` are what a review needs to offer the answer."""

    guard: str
    title: str
    finding: str
    advice: str
    examples: list[str] = field(default_factory=list)
    subject: str = ""
    values: list[str] = field(default_factory=list)

    @property
    def reason(self) -> str:
        examples = f"For example: {'; '.join(self.examples)}." if self.examples else ""
        return " ".join(filter(None, [self.finding, examples, self.advice]))


class LoaderHistory(Protocol):
    """What is known of the loads before this one. Only those that are in the catalog count."""

    loader_id: int
    loader_names: dict[int, str]

    def last_ids(self) -> pl.Series | None:
        """The ids in this loader's last file."""

    def last_absent(self) -> pl.DataFrame | None:
        """What this loader's last file lacked, as in ABSENT_SCHEMA."""

    @property
    def other_memories(self) -> Mapping[str, Memory]:
        """The other loaders' memories, by their names."""

    def newer_file(self, ids: pl.Series | None) -> str | None:
        """In words, this loader's latest file that came after this load's. With `ids`, one that has any of them."""


@dataclass
class GuardedLoad:
    """What guards know of the process that is being compared, besides its buckets."""

    context: Context
    results: Results
    catalog: Catalog
    history: LoaderHistory
    changes: ChangeWriter
    # By the header that each comes from, the properties that it stores. Of a slug, one for each type of its rows.
    properties: Mapping[str, list[PropertyDefinition]]
    # The file's ids, and those of the last file that it lacks. None without those files.
    ids: pl.Series | None
    missing: pl.Series | None
    # How many entities the loader has stated so far.
    stated: int = 0

    def issues(self, kind: IssueKind) -> list[dict[str, Any]]:
        return [issue for frame in IssueList(self.results, code=kind.code).frames() for issue in frame.to_dicts()]

    @property
    def headers(self) -> list[str]:
        return [column.name for column in self.results.steps[self.results.steps[-1].origin].columns]

    def file_column(self, header: str) -> Iterator[Table]:
        """The chunks of one of the file's columns, as they came in. There are none if a rule made it."""
        if header in self.headers:
            yield from self.results.tables(self.results.steps[-1].origin, [header])


class Guard:
    """One reason to hold a load. It is made for a comparison, watches each bucket, and is then asked for holds."""

    key: ClassVar[str]
    title: ClassVar[str]

    def __init__(self, load: GuardedLoad) -> None:
        self.load = load
        self.context = load.context
        self.found = GuardFindings()

    def watch(self, bucket: Bucket) -> None:
        pass

    def holds(self) -> Iterator[Hold]:
        raise NotImplementedError

    def facts(self) -> Iterator[Fact]:
        """What the loader remembers once the load is applied, so that it is not asked again."""
        return iter(())

    def hold(self, finding: str, advice: str, **details: Any) -> Hold:
        return Hold(guard=self.key, title=self.title, finding=finding, advice=advice, **details)


class GuardFindings:
    """What a guard has found: how many cases of each subject, and the first few in words."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, list[str]] = defaultdict(list)

    def add(self, subject: str, count: int, examples: Iterable[str]) -> None:
        """Only the examples that are still needed are taken, so a generator need not word the others."""
        if count:
            self.counts[subject] += count
            self.examples[subject] += islice(examples, EXAMPLES - len(self.examples[subject]))

    def add_edits(self, edits: pl.DataFrame) -> None:
        """Count replaced values, with their slugs as the subjects."""
        for slug, count in edits["slug"].value_counts().iter_rows():
            self.add(slug, count, _edits_in_words(edits, slug))

    def add_names(self, renamed: pl.DataFrame) -> None:
        self.add("", renamed.height, _before_and_after(renamed["id", "before_name", "after_name"].head(EXAMPLES)))


def _edits_in_words(edits: pl.DataFrame, slug: str) -> Iterator[str]:
    first = edits.filter(slug=slug).sort("index").head(EXAMPLES)
    yield from _before_and_after(first.select("id", before=as_text(pl.col("before")), after=as_text(pl.col("after"))))


def _before_and_after(changes: pl.DataFrame) -> Iterator[str]:
    for record, before, after in changes.iter_rows():
        yield f"{record}: {quote(before)} → {'empty' if after is None else quote(after)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
